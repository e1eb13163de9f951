import { buffer } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { beginCheckpoint, editSummary, finishCheckpoint } from '../../api/compaction/checkpoints.ts';
import type { ContextRow } from '../../api/context/records.ts';
import { sql } from '../../api/db/sql.ts';
import type { Part } from '../../api/domain/parts.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { deleteConversation } from '../../api/history/conversations/trash.ts';
import { addBranch, selectBranch } from '../../api/history/messages/branches.ts';
import { deleteMessage } from '../../api/history/messages/deletion.ts';
import { addMessages } from '../../api/history/messages/messages.ts';
import { addSwipe, selectSwipe, type SwipeDraft } from '../../api/history/messages/swipes.ts';
import {
  withLockedConversation,
  withLockedMessage,
} from '../../api/history/storage/conversation-transaction.ts';
import type { Json } from '../../api/lib/json.ts';
import { exportById } from '../../api/transfer/export.ts';
import { exportAccount } from '../../api/transfer/export-account.ts';
import {
  checkpointSchema,
  conversationLineSchema,
  messageLineSchema,
  swipeSchema,
} from '../../api/transfer/formats/threadkeep-lines.ts';
import type { Data } from '../support/api.ts';
import { createZip, FILES, openAi, sillyTavernLines, toJsonl } from './fixtures.ts';
import { openImportHarness, type HarnessUser, type ImportHarness } from './import-harness.ts';

let harness: ImportHarness;
let user: HarnessUser;
beforeAll(async () => void (harness = await openImportHarness('embedded')));
beforeEach(async () => void (user = await harness.createUser()));
afterAll(() => harness.db.close());

const importConversation = async (content: string) => (await user.import(content)).ids[0]!;
const parseLines = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a SillyTavern chat round-trips unchanged', async () => {
  expect(parseLines(await user.export(await importConversation(FILES.SILLYTAVERN), 'SILLYTAVERN'))).toEqual(
    sillyTavernLines,
  );
});

test('after another swipe is selected, its line has that swipe’s details and the other keeps its own', async () => {
  const id = await importConversation(FILES.SILLYTAVERN);
  await selectSwipe(harness.db, user.viewer, (await user.readPath(id))[3]!.swipes[0]!.id);
  expect(parseLines(await user.export(id, 'SILLYTAVERN'))[4]).toMatchObject({
    mes: 'Left.',
    swipe_id: 0,
    extra: { model: 'm1' },
    swipe_info: [{}, {}, { extra: { plugin: { depth: 7 } } }],
  });
});

test('any conversation gets the header and fields that SillyTavern needs', async () => {
  expect(
    parseLines(await user.export(await importConversation(FILES.LIBRECHAT), 'SILLYTAVERN')),
  ).toMatchObject([
    { user_name: 'Ana', chat_metadata: { system_prompt: 'You are a pilot.' } },
    { name: 'Ana', is_user: true, is_system: false, mes: 'High tide?', extra: {} },
    {
      is_system: true,
      extra: { tool_invocations: [{ name: 'tides', parameters: '{"day":1}', result: '6:10' }] },
    },
    { is_user: false, mes: 'Ten past six.', extra: { model: 'm', reasoning: 'Check.' } },
  ]);
});

test('OpenAI messages round-trip unchanged', async () => {
  expect(JSON.parse(await user.export(await importConversation(FILES.OPENAI), 'OPENAI'))).toEqual(openAi);
});

test('Markdown escapes the title and closes an unterminated code block', async () => {
  const id = await importConversation(
    toJsonl([
      {
        title: '<b>/\n"x"',
        messages: [
          { role: 'user', content: '```js\ncut' },
          { role: 'assistant', content: 'Fine.' },
        ],
      },
    ]),
  );
  expect(await user.export(id, 'MARKDOWN')).toMatch(
    /^# \\<b\\>\/ "x"\n\n## User\n\n.* UTC\*\n\n```js\ncut\n```\n\n## Assistant\n[^]*Fine\.\n$/,
  );
  expect((await exportById(harness, user.viewer, id, 'MARKDOWN')).fileName).toBe('b x.md');
});

test('one swipe is exported alone, and only by its owner', async () => {
  const { id } = (await user.readPath(await importConversation(FILES.SILLYTAVERN)))[3]!.swipes[0]!;
  expect(JSON.parse(await user.export(id, 'OPENAI')).messages).toEqual([
    { role: 'assistant', name: 'Tern', content: 'Left.' },
  ]);
  await expect((await harness.createUser()).export(id, 'OPENAI')).rejects.toMatchObject({
    code: 'NOT_FOUND',
  });
});

test('an export stream fails if its conversation is deleted', async () => {
  const id = await importConversation(FILES.CLAUDE);
  const { body } = await exportById(harness, user.viewer, id, 'THREADKEEP');
  await deleteConversation(harness.db, user.viewer, id);
  await expect(buffer(body)).rejects.toThrow('deleted');
});

/**
 * Returns the observable state without ids. Selecting each branch reveals the preferred children below it.
 */
async function takeSnapshot(owner: HarnessUser, id: string) {
  const blank = { id: 0, conversationId: 0, messageId: 0, number: 0 };
  const conversation = {
    ...(await owner.getConversation(id)),
    id: 0,
    ownerId: 0,
    leafId: 0,
    nextPosition: 0,
  };
  const tree = await owner.readTree(id);
  const names = new Map<string | null, string>([[null, '']]);
  for (const message of tree) names.set(message.id, `${names.get(message.parentId)}/${message.branchIndex}`);
  tree.sort((a, b) => names.get(a.id)!.localeCompare(names.get(b.id)!));

  const checkpoints = await harness.db.query<Data>(sql`
    SELECT m.id AS at, summary, kept_ids::text[], has_gap, edited, model, c.created_at, (
      SELECT json_agg(json_build_array(key, coalesce(s.index::text, value)))
      FROM jsonb_each_text(original_states) LEFT JOIN swipes s ON s.id::text = value) AS departures
    FROM checkpoints c JOIN messages m USING (conversation_id, segment_id, position)
    WHERE conversation_id = ${id} ORDER BY c.id`);
  const summaries = checkpoints.map(({ at, keptIds, departures, ...rest }) => ({
    ...rest,
    at: names.get(at),
    kept: keptIds.map((kept: string) => names.get(kept)),
    departures: Object.fromEntries(
      (departures ?? []).map(([key, originalState]: string[]) => [names.get(key!), originalState]),
    ),
  }));
  summaries.sort((a, b) => a.at!.localeCompare(b.at!));

  const leafNames = [names.get((await owner.readPath(id)).at(-1)?.id ?? null)];
  const messages = [];
  for (const {
    id: messageId,
    role,
    name,
    source,
    pinned,
    hidden,
    metadata,
    createdAt,
    branchCount,
    selectedSwipe,
    swipes,
  } of tree) {
    const copies = [];
    for (const swipe of swipes) {
      const parts = swipe.parts.map(async (part) =>
        part.type === 'file'
          ? {
              ...part,
              fileId: await buffer(
                harness.files.read(await harness.files.get(owner.viewer.userId, part.fileId)),
              ),
            }
          : part,
      );
      copies.push({ ...swipe, ...blank, parts: await Promise.all(parts) });
    }
    messages.push([
      names.get(messageId),
      role,
      name,
      source,
      pinned,
      hidden,
      metadata,
      createdAt,
      branchCount,
      selectedSwipe.index,
      copies,
    ]);
    if (branchCount === 1) continue;
    await selectBranch(harness.db, owner.viewer, messageId);
    leafNames.push(names.get((await owner.readPath(id)).at(-1)!.id));
  }
  return { conversation, messages, ends: leafNames, summaries };
}

function createCheckpoint(messageId: string, keptIds: string[]) {
  return withLockedMessage(harness.db, user.viewer, messageId, async (conversationTx, message) => {
    const lastRow = message as unknown as ContextRow;
    const id = await beginCheckpoint(conversationTx, lastRow, 'p/m');
    await finishCheckpoint(
      conversationTx,
      { id, summary: `To ${lastRow.position}`, keptIds, hasGap: true },
      lastRow,
    );
    return id;
  });
}

test('an edited summary round-trips, and becomes active again when its swipe is reselected', async () => {
  const id = await importConversation(FILES.SILLYTAVERN);
  const path = await user.readPath(id);
  const { id: last, swipes, selectedSwipe } = path[3]!;
  await editSummary(harness.db, user.viewer, await createCheckpoint(last, [path[1]!.id]), 'In my words');
  await selectSwipe(harness.db, user.viewer, swipes[0]!.id);

  const otherUser = await harness.createUser();
  const copy = (await otherUser.import(await user.export(id, 'THREADKEEP'))).ids[0]!;
  const summary = { summary: 'In my words', edited: true, at: '/0/0/0/0', kept: ['/0/0'] };
  expect((await takeSnapshot(otherUser, copy)).summaries).toMatchObject([
    { ...summary, departures: { '/0/0/0/0': String(selectedSwipe.index) } },
  ]);
  await selectSwipe(
    harness.db,
    otherUser.viewer,
    (await otherUser.readPath(copy))[3]!.swipes[selectedSwipe.index]!.id,
  );
  expect((await takeSnapshot(otherUser, copy)).summaries[0]!.departures).toEqual({});
});

test('an account export imports losslessly into another account, and adds nothing to its own', async () => {
  const { ids } = await user.import(await createZip({ ...FILES, twin: FILES.OPENAI }));
  const archive = await buffer((await exportAccount(harness, user.viewer, 'THREADKEEP')).body);
  expect(await user.import(archive)).toMatchObject({ unchanged: 9, ids });
  const otherUser = await harness.createUser();
  const copy = await otherUser.import(archive);
  expect(copy).toMatchObject({ added: 9, problems: [] });
  for (const [index, id] of ids.entries())
    expect(await takeSnapshot(otherUser, copy.ids[index]!)).toEqual(await takeSnapshot(user, id));
});

test('export then import is lossless after any sequence of operations', async () => {
  const text = fc.string({ unit: 'binary', minLength: 1, maxLength: 8 });
  const json = fc.jsonValue({ maxDepth: 1 }) as fc.Arbitrary<Json>;
  const part: fc.Arbitrary<Part> = fc.oneof(
    fc.record({ type: fc.constantFrom('text', 'reasoning'), text }),
    fc.record(
      { type: fc.constant('tool'), callId: text, name: text, input: json, output: json },
      { requiredKeys: ['type', 'callId', 'name', 'input'] },
    ),
  );
  const swipe: fc.Arbitrary<SwipeDraft> = fc.record({
    parts: fc.array(part, { maxLength: 3 }),
    status: fc.constantFrom('COMPLETE', 'STOPPED', 'INTERRUPTED', 'FAILED'),
    finishReason: fc.constantFrom(null, 'LENGTH'),
    label: fc.option(text),
    model: fc.option(text),
    error: fc.option(text),
    metadata: json,
    inputTokens: fc.nat(),
    outputTokens: fc.nat(),
    cachedInputTokens: fc.nat(),
    durationMs: fc.nat(),
  });
  const step = fc.record({
    action: fc.constantFrom(
      'append',
      'append',
      'branch',
      'branch',
      'branch',
      'swipe',
      'select',
      'select',
      'delete',
      'summarise',
      'summarise',
    ),
    pick: fc.nat(),
    draft: fc.record({
      role: fc.constantFrom('USER', 'ASSISTANT', 'SYSTEM'),
      source: fc.constantFrom('TEXT', 'VOICE'),
      name: fc.option(text),
      metadata: json,
      swipe,
    }),
  });
  const settings = fc.record({
    title: fc.option(text),
    systemPrompt: text,
    tags: fc.array(text, { maxLength: 2 }),
    pinned: fc.boolean(),
    metadata: json,
    sampling: fc.constant({ seed: 3 }),
  });
  const { db } = harness;
  const otherUser = await harness.createUser();

  await fc.assert(
    fc.property(settings, fc.array(step, { maxLength: 16, size: 'max' }), async (input, steps) => {
      const { id } = await createConversation(db, user.viewer, input);
      for (const { action, pick, draft } of steps) {
        const tree = await user.readTree(id);
        const target = tree[pick % tree.length]?.id;
        if (!target || action === 'append')
          await withLockedConversation(db, user.viewer, id, (conversationTx) =>
            addMessages(conversationTx, [draft]),
          );
        else if (action === 'branch')
          await withLockedMessage(db, user.viewer, target, (conversationTx, message) =>
            addBranch(conversationTx, message, [draft, draft]),
          );
        else if (action === 'swipe')
          await withLockedMessage(db, user.viewer, target, (conversationTx, message) =>
            addSwipe(conversationTx, message, draft.swipe, { select: pick > 99 }),
          );
        else if (action === 'summarise') await createCheckpoint(target, [target]);
        else await (action === 'select' ? selectBranch : deleteMessage)(db, user.viewer, target);
      }
      const { ids, problems } = await otherUser.import(await user.export(id, 'THREADKEEP'));
      expect(problems).toEqual([]);
      expect(await takeSnapshot(otherUser, ids[0]!)).toEqual(await takeSnapshot(user, id));
    }),
    { seed: 11, numRuns: 25 },
  );
});

test('every history column is in the format or is explicitly excluded', async () => {
  const excludedColumns = {
    conversations: [
      'ownerId',
      'state',
      'temporary',
      'deletedAt',
      'leafId',
      'nextPosition',
      'messageCount',
      'bytes',
      'characterId',
      'lorebookIds',
      'endUserId',
      'countedBytes',
      'uncountedUserId',
      'indexedTitleHash',
      'unindexedOwnerId',
    ],
    messages: [
      'conversationId',
      'segmentId',
      'position',
      'selectedSwipeId',
      'swipeCount',
      'nextSwipeNumber',
      'branchCount',
    ],
    swipes: [
      'id',
      'conversationId',
      'messageId',
      'number',
      'index',
      'text',
      'layout',
      'bytes',
      'tokens',
      'prunedTokens',
      // Set only while a reply awaits approval, and an imported reply never resumes.
      'samplingOverrides',
      'requestTools',
    ],
    checkpoints: ['id', 'conversationId', 'segmentId', 'position'],
  };
  const lines = {
    conversations: conversationLineSchema,
    messages: messageLineSchema,
    swipes: swipeSchema,
    checkpoints: checkpointSchema,
  };
  for (const [table, line] of Object.entries(lines)) {
    const columns = await harness.db.query<{ name: string }>(sql`
      SELECT column_name::text AS name FROM information_schema.columns WHERE table_name = ${table}`);
    const names = columns.map(({ name }) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
    const toExportKey = (name: string) => (name === 'originalStates' ? 'departures' : name);
    expect(names.filter((name) => !(toExportKey(name) in line.shape)).sort()).toEqual(
      excludedColumns[table as keyof typeof lines].sort(),
    );
  }
});
