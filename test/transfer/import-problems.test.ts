import { once } from 'node:events';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { readTables } from '../../api/backup/catalog.ts';
import { buildExclusionCondition } from '../../api/backup/exclusions.ts';
import { readRows } from '../../api/backup/rows.ts';
import { getFileIds } from '../../api/domain/parts.ts';
import {
  deleteConversation,
  purgeConversation,
  purgeConversationBatch,
  updateConversation,
} from '../../api/history/index.ts';
import { createId } from '../../api/lib/ids.ts';
import { acquireParser, releaseParser } from '../../api/transfer/read/process/parser-process.ts';
import { databaseKinds } from '../support/databases.ts';
import { createChatGptChat, createChatGptNode, createZip, toJsonl } from './fixtures.ts';
import { openImportHarness, type HarnessUser, type ImportHarness } from './import-harness.ts';

function createChat(id: string, fileIds: string[]) {
  const images = fileIds.map((fileId) => ({
    content_type: 'image_asset_pointer',
    asset_pointer: `sediment://${fileId}`,
  }));
  const content = { content_type: 'multimodal_text', parts: [`Text of ${id}`, ...images] };
  return createChatGptChat(id, 'a', [createChatGptNode('a', null, 'user', content)]);
}

describe.each(databaseKinds)('import problems on %s', (kind) => {
  let harness: ImportHarness;
  let user: HarnessUser;
  beforeAll(async () => void (harness = await openImportHarness(kind)));
  beforeEach(async () => void (user = await harness.createUser()));
  afterAll(() => harness.db.close());

  /** Imports a conversation with a corrupt attachment and a missing one, then an unknown record. */
  async function importWithProblems() {
    const archive = await createZip(
      {
        'conversations.json': toJsonl([createChat('private', ['file_01', 'file_02']), { unknown: true }]),
        'file_01-private.png': 'original pixels',
      },
      { compress: false },
    );
    archive.write('modified', archive.indexOf('original pixels'));
    const report = await user.import(archive);
    expect(report.problems.map(({ location }) => location)).toEqual([
      expect.stringContaining('“Chat private”, file_01-private.png'),
      expect.stringContaining('“Chat private”'),
      expect.not.stringContaining('private'),
    ]);
    return report;
  }

  const readBackupRows = (id: string, tableName = 'import_problems') =>
    harness.db.transaction(async (tx) => {
      const tables = await readTables(tx);
      const table = tables.find(({ name }) => name === tableName)!;
      const batches = await Array.fromAsync(readRows(tx, table, buildExclusionCondition(table, tables)));
      return batches.flat().filter((row) => row.includes(id));
    });

  test('a purge deletes the problems of its conversation, and the upload is not retained', async () => {
    const { id, ids, fileId, problems } = await importWithProblems();
    expect(await harness.files.find(user.viewer.userId, fileId)).toBeUndefined();
    await deleteConversation(harness.db, user.viewer, ids[0]!);
    await purgeConversation(harness.db, user.viewer, ids[0]!);
    expect((await user.getReport(id)).problems).toEqual([problems[2]]);
    while (await purgeConversationBatch(harness.db));
    expect(await harness.db.prisma.importProblem.count({ where: { importId: id } })).toBe(1);
  });

  test('a backup omits only the problems of a temporary conversation', async () => {
    const { id, ids } = await importWithProblems();
    expect(await readBackupRows(id)).toHaveLength(3);
    await updateConversation(harness.db, user.viewer, ids[0]!, { temporary: true });
    const rows = await readBackupRows(id);
    expect(rows).toHaveLength(1);
    expect(rows.join()).not.toContain('private');
  });

  test('a backup omits a share whose conversationId is null, unlike a problem', async () => {
    const { ids } = await importWithProblems();
    const ownerId = user.viewer.userId;
    await harness.db.prisma.share.createMany({
      data: [ids[0]!, null].map((conversationId) => ({
        id: createId('Share'),
        ownerId,
        conversationId,
        title: 'Shared',
      })),
    });
    expect(await readBackupRows(ownerId, 'shares')).toEqual([expect.arrayContaining([ids[0]])]);
  });

  test('a resumed import links a warning to the conversation that an earlier run stored', async () => {
    const { id } = await user.startImport(JSON.stringify(createChat('private', ['file_01'])));
    const controller = new AbortController();
    const transaction = harness.db.transaction.bind(harness.db);
    const spy = vi.spyOn(harness.db, 'transaction').mockImplementation(async (work) => {
      const result = await transaction(work);
      if ((await user.getReport(id)).added > 0) controller.abort();
      return result;
    });
    await harness.runImport(controller.signal);
    spy.mockRestore();
    expect(await user.getReport(id)).toMatchObject({ status: 'RUNNING', added: 1, problems: [] });
    await harness.runImport();
    expect(await harness.db.prisma.importProblem.findMany({ where: { importId: id } })).toMatchObject([
      { conversationId: (await user.getReport(id)).ids[0] },
    ]);
  });

  test('an unreadable nested archive is reported, and the other entries are imported', async () => {
    const innerArchive = await createZip({ 'notes.txt': 'original' }, { compress: false });
    const entries = {
      'truncated.zip': 'PK',
      'checksum.zip': innerArchive,
      'chat.json': JSON.stringify(createChat('g1', [])),
    };
    const archive = await createZip(entries, { compress: false });
    archive.write('modified', archive.indexOf('original'));
    expect(await user.import(archive)).toMatchObject({
      status: 'DONE',
      added: 1,
      problems: [{ location: 'truncated.zip' }, { location: 'checksum.zip' }],
    });
  });

  test('a parser crash between attachments stores nothing, and a second import stores every file', async () => {
    const archive = await createZip({
      'conversations.json': JSON.stringify([createChat('g1', ['file_01', 'file_02'])]),
      'file_01.png': 'first',
      'file_02.png': 'second',
    });
    const { id, fileId } = await user.startImport(archive);
    // The import reuses this idle process.
    const parser = acquireParser();
    releaseParser(parser);
    const saveFile = harness.files.save.bind(harness.files);
    vi.spyOn(harness.files, 'save').mockImplementationOnce(async (ownerId, upload) => {
      const file = await saveFile(ownerId, upload);
      parser.kill('SIGKILL');
      await once(parser, 'exit');
      return file;
    });
    await harness.runImport();
    expect(await user.getReport(id)).toMatchObject({
      status: 'FAILED',
      error: expect.stringContaining('needs more memory'),
      added: 0,
      problems: [],
    });
    expect(await harness.files.find(user.viewer.userId, fileId)).toBeDefined();

    const { ids, added } = await user.import(archive);
    expect(added).toBe(1);
    expect(getFileIds((await user.readPath(ids[0]!))[0]!.selectedSwipe.parts)).toHaveLength(2);
  });
});
