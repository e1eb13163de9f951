import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { constants, createDeflate } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { loadAttachments } from '../../api/files/attachments.ts';
import { FileService } from '../../api/files/files.ts';
import { loadFileParts } from '../../api/history/storage/attachments.ts';
import { createId } from '../../api/lib/ids.ts';
import type { Model } from '../../api/providers/model.ts';
import type { Data } from '../support/api.ts';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import { createTempDirectory, openTestDatabase } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

const LATIN1 = Buffer.from('café', 'latin1');

/** A one-page PDF of under 1 MB whose content stream decompresses to 768 MiB. */
async function createOversizedPdf() {
  const blocks = Readable.from(Array(768).fill(Buffer.alloc(2 ** 20, ' ')));
  const stream = await buffer(blocks.pipe(createDeflate({ strategy: constants.Z_RLE })));
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >> endobj',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >> endobj',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 400 200] /Contents 4 0 R >> endobj',
    `<< /Filter /FlateDecode /Length ${stream.length} >>\nstream`,
  ].map((object, index) => `${index + 1} 0 obj ${object}\n`);
  const trailer = '\nendstream endobj\ntrailer << /Root 1 0 R >>\n%%EOF\n';
  return Buffer.concat([Buffer.from(`%PDF-1.4\n${objects.join('')}`), stream, Buffer.from(trailer)]);
}

const oversizedPdf = await createOversizedPdf();

describe('through the API', () => {
  let server: TestServer;
  const chat = createChatClient(() => server);

  beforeAll(async () => {
    server = await startTestServer();
  });
  afterAll(() => server.stop());

  async function uploadFile(name: string, content: Buffer): Promise<string> {
    const response = await server.api.fetch(`/files?name=${name}`, {
      method: 'POST',
      body: new Uint8Array(content),
    });
    return ((await response.json()) as Data).id;
  }

  test.each([
    ['latin1.txt', LATIN1],
    ['utf16.csv', Buffer.from('\uFEFFa,b', 'utf16le')],
    ['gbk.json', Buffer.from('22c4e3bac322', 'hex')],
    ['late-error.py', Buffer.concat([Buffer.alloc(10_000, '#'), LATIN1])],
  ])('sendMessage and appendMessages reject %s and store nothing', async (name, content) => {
    const [conversationId, fileId] = [await chat.create(), await uploadFile(name, content)];
    const expected = apiErrorMatching('BAD_USER_INPUT', new RegExp(`${name}.*not valid UTF-8`));
    await expect(chat.send('Read it', { conversationId, fileIds: [fileId] })).rejects.toMatchObject(expected);
    const messages = [{ role: 'USER', text: '', parts: [{ fileId }] }];
    await expect(server.api.mutate('appendMessages', { conversationId, messages })).rejects.toMatchObject(
      expected,
    );
    expect(await chat.getTexts(conversationId)).toEqual([]);
  });

  test('the OpenAI endpoint rejects a text file that is not UTF-8', async () => {
    const file = { filename: 'a.txt', file_data: `data:text/plain;base64,${LATIN1.toString('base64')}` };
    const messages = [{ role: 'user', content: [{ type: 'file', file }] }];
    const response = await server.api.post('/v1/chat/completions', { model: 'default', messages });
    expect(response.status).toBe(400);
    expect(await response.text()).toContain('not valid UTF-8');
  });

  test.each(['main.ts', 'main.go', 'Makefile'])('%s reaches the model as text', async (name) => {
    const fileIds = [await uploadFile(name, Buffer.from('// 你好, café'))];
    await chat.waitUntilEnded((await chat.send('Read it', { fileIds })).id);
    expect(JSON.stringify(server.model.requests.at(-1)!.body)).toContain('// 你好, café');
  });

  test.runIf(process.platform === 'linux')(
    "a PDF over the memory limit does not raise the server's peak memory",
    async () => {
      const getPeakMib = () =>
        Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.process.pid}/status`, 'utf8'))![1]) / 1024;
      const fileIds = [await uploadFile('oversized.pdf', oversizedPdf)];
      const initialPeakMib = getPeakMib();
      await expect(chat.send('Read it', { fileIds })).rejects.toMatchObject(
        apiErrorMatching('BAD_USER_INPUT', /oversized\.pdf.*more than 512 MiB of memory/),
      );
      expect(getPeakMib() - initialPeakMib).toBeLessThan(128);
    },
  );
});

test('an unreadable file in the history becomes a note, and a failed PDF is parsed only once', async () => {
  const db = await openTestDatabase();
  try {
    const files = new FileService(db, createTempDirectory('files'));
    const ownerId = createId('User');
    const text = await files.save(ownerId, { name: 'imported.txt', bytes: [LATIN1] });
    const pdf = await files.save(ownerId, { name: 'imported.pdf', bytes: [oversizedPdf] });
    const parts = await loadFileParts(db, ownerId, [text.id, pdf.id]);
    const model = { acceptsMediaType: (_mediaType) => true } as Model;
    const readSpy = vi.spyOn(files, 'read');
    for (let attempt = 0; attempt < 2; attempt++) {
      expect(await loadAttachments({ db, files }, ownerId, model, parts)).toEqual([
        { type: 'text', text: expect.stringContaining('not valid UTF-8') },
        { type: 'text', text: expect.stringContaining('512 MiB of memory') },
      ]);
    }
    expect(readSpy.mock.calls.filter(([{ id }]) => id === pdf.id)).toHaveLength(1);
  } finally {
    await db.close();
  }
});
