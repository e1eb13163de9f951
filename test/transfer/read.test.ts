import { readdirSync, rmdirSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { FilePart } from '../../api/domain/parts.ts';
import { ImportParseError } from '../../api/transfer/formats/parse-error.ts';
import { createTempDirectory } from '../support/databases.ts';
import {
  chatGpt,
  createChatGptChat,
  createChatGptNode,
  createUserLine,
  createZip,
  FILES,
  sillyTavernLines,
  toJsonl,
} from './fixtures.ts';
import { getActiveTexts, parseUpload } from './parse-upload.ts';

const createChat = (id: string, text = 'a "quoted" \\ {word}: [1]') =>
  createChatGptChat(id, null, [createChatGptNode('a', null, 'user', text)]);
const getSourceIds = ({ trees }: Awaited<ReturnType<typeof parseUpload>>) =>
  trees.map(({ sourceId }) => sourceId);

describe.each(Object.entries(FILES))('%s', (format, file) => {
  test('is read the same with a byte-order mark, CRLF and blank lines, in any chunks, and zipped', async () => {
    const { conversations, trees, problems } = await parseUpload(file);
    expect(conversations.map((conversation) => conversation.format)).toEqual([format]);
    const reformattedResult = await parseUpload(`\uFEFF${file.replaceAll('\n', '\r\n\r\n')}\r\n`, 3);
    expect([reformattedResult.trees, reformattedResult.problems.length]).toEqual([trees, problems.length]);
    expect(
      (await parseUpload(await createZip({ 'chats/Tern - today.jsonl': file, '__MACOSX/._x': '\0' }))).trees,
    ).toEqual(trees);
  });
});

describe('malformed input', () => {
  test('a line is reported by its number, and the other lines are parsed', async () => {
    const lines = [
      toJsonl([createUserLine('one', 1)]),
      '{"mes":"cut',
      '',
      '{"shopping":1}',
      toJsonl([createUserLine('two', 2)]),
    ];
    const { trees, problems } = await parseUpload(lines.join('\n'));
    expect(trees.map(getActiveTexts)).toEqual([['one', 'two']]);
    expect(problems).toEqual([
      { location: 'line 2', message: expect.stringContaining('not valid JSON') },
      { location: 'line 4', message: expect.stringContaining('not a chat') },
    ]);
  });

  test('with any one byte of a conversation deleted, the adjacent array items are parsed', async () => {
    const [before, middle, after] = ['1', '2', '3'].map((id) => JSON.stringify(createChat(id)));
    for (let index = 0; index < middle!.length; index++) {
      const result = await parseUpload(
        `[${before},${middle!.slice(0, index)}${middle!.slice(index + 1)},${after}]`,
        50,
      );
      const ids = getSourceIds(result);
      expect([ids[0], ids.at(-1), ids.length + result.problems.length >= 3], `byte ${index}`).toEqual([
        '1',
        '3',
        true,
      ]);
    }
  });

  test('a truncated file yields its complete conversations', async () => {
    const result = await parseUpload(
      JSON.stringify({ conversations: [createChat('1'), createChat('2')] }).slice(0, -20),
    );
    expect(getSourceIds(result)).toEqual(['1']);
    expect(result.problems).toEqual([
      { location: expect.stringContaining('item 2'), message: 'The file is truncated at this position.' },
    ]);
  });

  test('only U+0000 and lone surrogates are replaced', async () => {
    const { trees } = await parseUpload(String.raw`{"mes":"a\u0000 \ud83d \ud83d\ude00 \\u0000"}`);
    expect(getActiveTexts(trees[0]!)).toEqual(['a\uFFFD \uFFFD 😀 \\u0000']);
  });

  test('an encoding other than UTF-8 is reported', async () => {
    expect((await parseUpload(Buffer.from('{"mes":"café"}', 'latin1'))).problems[0]!.message).toContain(
      'UTF-8',
    );
    await expect(parseUpload(Buffer.from('\uFEFF{"mes":"a"}', 'utf16le'))).rejects.toThrow('UTF-8');
  });
});

describe('zip', () => {
  test.each([false, true])('shards are parsed in order with their files, nested: %s', async (nested) => {
    const shards = {
      'conversations-010.json': JSON.stringify([createChat('late')]),
      'conversations-002.json': JSON.stringify([chatGpt]),
      'user.json': '{}',
    };
    const assets = {
      'user-1/file_00aa.dat': 'pixels',
      'conversation_asset_file_names.json': '{"file_00aa.dat":"bird.png"}',
    };
    const result = await parseUpload(
      await createZip(
        nested
          ? { 'a.zip': await createZip(shards), 'b.zip': await createZip(assets) }
          : { ...shards, ...assets },
      ),
    );
    expect([getSourceIds(result), result.problems]).toEqual([['g1', 'late'], []]);
    const part = result.trees[0]!.messages[0]!.swipes[0]!.parts[1] as FilePart;
    expect(part).toMatchObject({ name: 'bird.png', mediaType: 'image/png' });
    expect(String(await buffer(Readable.from(result.conversations[0]!.attachments.readBytes(part))))).toBe(
      'pixels',
    );
  });

  test('an entry with a wrong checksum is reported, and the next is parsed', async () => {
    const archive = await createZip(
      { 'a.jsonl': toJsonl(sillyTavernLines), 'b.json': JSON.stringify(createChat('b')) },
      { compress: false },
    );
    archive.write('South', archive.indexOf('north'));
    const result = await parseUpload(archive);
    expect([getSourceIds(result), result.problems]).toEqual([
      ['b'],
      [{ location: 'a.jsonl', message: expect.stringContaining('checksum') }],
    ]);
  });

  test('an archive whose declared size exceeds the limit is rejected', async () => {
    const archive = await createZip(
      Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`${i}.json`, '[]'])),
    );
    for (let index = 0; (index = archive.indexOf('PK\x01\x02', index + 1)) > 0;)
      archive.writeUInt32LE(0xf000_0000, index + 24);
    await expect(parseUpload(archive)).rejects.toThrow('when unpacked');
  });
});

test('the spool leaves no file, and a failure to write it is not a problem in the upload', async () => {
  const spoolDirectory = createTempDirectory();
  vi.stubEnv('TMPDIR', spoolDirectory);
  onTestFinished(() => void vi.unstubAllEnvs());
  const text = 'a'.repeat(2 ** 21);
  const archive = await createZip({ 'chat.jsonl': toJsonl([createUserLine(text, 0)]) });
  expect(getActiveTexts((await parseUpload(archive)).trees[0]!)).toEqual([text]);
  expect(readdirSync(spoolDirectory)).toEqual([]);
  rmdirSync(spoolDirectory);
  await expect(parseUpload(archive)).rejects.toMatchObject({
    code: 'INTERNAL',
    message: expect.stringContaining('temporary directory (ENOENT)'),
  });
});

describe('mutated files never crash a reader', () => {
  const parsesSafely = (content: string | Buffer) =>
    parseUpload(content, 97).then(
      ({ trees }) =>
        trees.every(({ messages }) =>
          messages.every(({ parent, swipes, selected }, i) => (parent ?? -1) < i && swipes[selected]),
        ),
      (error) => (error instanceof ImportParseError ? true : Promise.reject(error)),
    );

  test('with bytes changed, deleted or repeated', async () => {
    const files = [
      ...Object.values(FILES).map((file) => Buffer.from(file)),
      await createZip({ 'conversations.json': FILES.CHATGPT }),
    ];
    const edit = fc.tuple(fc.nat(), fc.integer({ min: -40, max: 40 }), fc.uint8Array({ maxLength: 2 }));
    const edits = fc.array(edit, { minLength: 1, maxLength: 4 });
    const property = fc.property(fc.constantFrom(...files), edits, async (file, changes) => {
      const mutatedBytes = changes.reduce((bytes, [position, skip, insert]) => {
        const index = position % (bytes.length + 1);
        return Buffer.concat([bytes.subarray(0, index), insert, bytes.subarray(index + skip)]);
      }, file as Buffer);
      expect(await parsesSafely(mutatedBytes)).toBe(true);
    });
    await fc.assert(property, { seed: 5, numRuns: 600 });
  });

  test('with any one value of another type', async () => {
    const replacements = [null, -1, 'constructor', true, [], [null, [1]], { toString: 0, valueOf: 0 }];
    for (const file of Object.values(FILES)) {
      const records = file.startsWith('{"') ? file.split('\n') : [file.replace(/^Exporting.*/, '')];
      for (let target = 0, isReached = true; isReached; target++) {
        for (const value of replacements) {
          let valueCount = 0;
          const lines = records.map((record) =>
            JSON.parse(record, (_key, item) => (valueCount++ === target ? value : item)),
          );
          isReached = valueCount > target;
          expect(await parsesSafely(toJsonl(lines))).toBe(true);
        }
      }
    }
  });
});
