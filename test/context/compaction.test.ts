import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { waitUntil, type Data } from '../support/api.ts';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import type { ModelCall, Script } from '../support/model-server.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { buildNotes, findNoteNumbers, createRange, createFixtureFactory } from './fixture.ts';

let server: TestServer;
const chat = createChatClient(() => server);
const createFixture = createFixtureFactory(() => server);
const mutate = (name: string, input: object, selection?: string) => server.api.mutate(name, input, selection);
const getSummarisedNotes = (requests: ModelCall[]) =>
  requests.flatMap(({ prompt }) => findNoteNumbers(prompt));
const holdReply: Script = (reply) => reply.closed;

/** Creates 60 notes, of which one checkpoint covers about the first 40. */
async function createCompactedFixture() {
  const fixture = await createFixture(60);
  await fixture.compact();
  return { ...fixture, summary: async () => (await fixture.context()).summary };
}

beforeAll(async () => void (server = await startTestServer()));
afterAll(() => server.stop());

test('manual compaction reads each message once, and costs about what was estimated', async () => {
  const fixture = await createFixture(500);
  const estimate = (await fixture.context()).compactionEstimate;
  expect(await fixture.runAndWaitForCompaction(fixture.compact)).toContain('CHECKPOINT_CHANGED');
  const context = await fixture.context();
  const summarisedNotes = getSummarisedNotes(fixture.summaries());
  expect([...summarisedNotes, ...findNoteNumbers(JSON.stringify(context.items))]).toEqual(
    createRange(0, 500),
  );
  expect(context).toMatchObject({ truncated: false, summary: `Summary ${fixture.summaries().length}.` });
  expect(fixture.summaries()[1]!.prompt).toContain('Summary 1.');
  expect(estimate.messages).toBe(summarisedNotes.length);
  expect(Math.abs(estimate.requests - fixture.summaries().length)).toBeLessThanOrEqual(2);
  expect((await fixture.send('go')).sent[0]).toContain(context.summary);
});

test('a reply starts compaction without waiting for it, and it covers two budgets of history', async () => {
  const fixture = await createFixture(600);
  let releaseReply!: () => void;
  const releasePromise = new Promise<void>((resolve) => (releaseReply = resolve));
  fixture.setSummaryScript((reply) => releasePromise.then(() => reply.text('A summary.')));
  await fixture.runAndWaitForCompaction(async () => {
    for (const text of ['one', 'two']) expect((await fixture.send(text)).swipe.status).toBe('COMPLETE');
    await waitUntil(() => fixture.summaries().length > 0);
    expect((await fixture.context()).compaction.running).toBe(true);
    releaseReply();
  });
  const summarisedNotes = getSummarisedNotes(fixture.summaries());
  expect(summarisedNotes).toEqual(createRange(summarisedNotes[0]!, summarisedNotes.at(-1)! + 1));
  expect(600 - summarisedNotes[0]!).toBeLessThanOrEqual(8000 / 50);
  expect(await fixture.context()).toMatchObject({ truncated: true, checkpoint: { hasGap: true } });

  await fixture.compact();
  expect(await fixture.context()).toMatchObject({ truncated: false, checkpoint: { hasGap: false } });
});

test("filling a gap keeps the user's edit of the summary after it", async () => {
  const fixture = await createFixture(400);
  await fixture.runAndWaitForCompaction(() => fixture.send('one'));
  const { checkpoint } = await fixture.context();
  expect(checkpoint.hasGap).toBe(true);
  await mutate('editSummary', { checkpointId: checkpoint.id, summary: 'In my words.' });
  await chat.append(fixture.id, buildNotes(400, 550));
  fixture.setSummaryScript((reply) =>
    reply.text(reply.prompt.includes('my words') ? 'With my words.' : 'Without.'),
  );
  await fixture.compact();
  expect(await fixture.context()).toMatchObject({ summary: 'With my words.', checkpoint: { hasGap: false } });
});

test('a conversation that keeps growing is never truncated', async () => {
  const fixture = await createFixture(0, { contextTokenBudget: 2000 });
  for (const text of buildNotes(0, 30)) {
    await fixture.send(text);
    await waitUntil(async () => !(await fixture.context()).compaction.running);
    expect((await fixture.context()).truncated).toBe(false);
  }
  expect(fixture.summaries().length).toBeOneOf([2, 3, 4]);
});

describe('a checkpoint', () => {
  test('is invalidated by a swipe or by hiding, and is valid again when that is reverted', async () => {
    const fixture = await createCompactedFixture();
    const messageId = fixture.ids[5]!;
    const originalSwipeId = (await chat.getMessage(messageId)).selectedSwipe.id;
    await mutate('editMessage', { messageId: fixture.ids[59], text: 'above it' });
    await mutate('updateMessage', { messageId, pinned: true });
    expect(await fixture.summary()).toBe('Summary 1.');
    await mutate('editMessage', { messageId, text: 'changed' });
    await mutate('updateMessage', { messageId: fixture.ids[6], hidden: true });
    await mutate('selectSwipe', { swipeId: originalSwipeId });
    expect(await fixture.summary()).toBeNull();
    await mutate('updateMessage', { messageId: fixture.ids[6], hidden: false });
    expect(await fixture.summary()).toBe('Summary 1.');
  });

  test('is not used by a reroll or a branch at a covered message, and is used again with its branch', async () => {
    const fixture = await createCompactedFixture();
    const reroll = await fixture.runMutation('rerollMessage', {
      messageId: fixture.ids[5],
      background: true,
    });
    expect(reroll.sent).toEqual(buildNotes(0, 5));
    const branch = await fixture.runMutation('branchMessage', { messageId: fixture.ids[4], text: 'instead' });
    expect(branch.sent).toEqual([...buildNotes(0, 4), 'instead']);
    await mutate('editMessage', { messageId: branch.firstId, text: 'on the other branch' });
    await chat.append(fixture.id, buildNotes(0, 2));
    expect(await fixture.summary()).toBeNull();
    await mutate('selectBranch', { messageId: fixture.ids[4] });
    expect(await fixture.summary()).toBe('Summary 1.');
  });

  test('is retired by a change in a segment that its own branched from', async () => {
    const fixture = await createFixture(10);
    await fixture.runMutation('branchMessage', { messageId: fixture.ids[6], text: 'instead' });
    await chat.append(fixture.id, buildNotes(10, 60));
    await fixture.compact();
    await mutate('deleteMessage', { messageId: fixture.ids[8] });
    expect((await fixture.context()).summary).toBe('Summary 1.');
    await mutate('deleteMessage', { messageId: fixture.ids[2] });
    expect((await fixture.context()).summary).toBeNull();
  });

  test('is retired when a covered reply is continued', async () => {
    const fixture = await createCompactedFixture();
    await fixture.runMutation('continueReply', {
      swipeId: (await chat.getMessage(fixture.ids[5]!)).selectedSwipe.id,
    });
    expect(await fixture.summary()).toBeNull();
  });

  test('is not stored if a message changed while it was being written', async () => {
    const fixture = await createFixture(60);
    fixture.setSummaryScript(async (reply) => {
      if (fixture.summaries().length === 1)
        await mutate('editMessage', { messageId: fixture.ids[0], text: 'changed' });
      reply.text(reply.prompt.includes('changed') ? 'After.' : 'Before.');
    });
    await fixture.compact();
    expect((await fixture.context()).summary).toBe('After.');
  });

  test('keeps a message with a file by reference', async () => {
    const fixture = await createFixture(0);
    const upload = await server.api.fetch('/files?name=plan.txt', {
      method: 'POST',
      body: 'the secret plan',
    });
    await fixture.send('Read this.', { fileIds: [((await upload.json()) as Data).id] });
    await chat.append(fixture.id, buildNotes(0, 60));
    await fixture.compact();
    expect((await fixture.send('go')).sent.join()).toMatch(/Summary 1\.[^]*the secret plan/);
  });

  test('can be edited, and starts a new conversation', async () => {
    const fixture = await createCompactedFixture();
    const { checkpoint, items } = await fixture.context();
    await mutate('editSummary', { checkpointId: checkpoint.id, summary: 'In my words.' });
    expect(await fixture.context()).toMatchObject({ summary: 'In my words.', checkpoint: { edited: true } });
    const { conversation } = await mutate(
      'startFromSummary',
      { conversationId: fixture.id },
      'conversation { id contextTokenBudget }',
    );
    expect(conversation.contextTokenBudget).toBe(4000);
    expect(await chat.getTexts(conversation.id)).toEqual([
      expect.stringContaining('In my words.'),
      ...items.map(({ text }: Data) => text),
    ]);
    await expect(mutate('editSummary', { checkpointId: checkpoint.id, summary: ' ' })).rejects.toMatchObject(
      apiErrorMatching('BAD_USER_INPUT'),
    );
    await expect(mutate('undoCheckpoint', { checkpointId: 'nonsense' })).rejects.toMatchObject(
      apiErrorMatching('NOT_FOUND'),
    );
  });

  test('that was undone is not recreated immediately', async () => {
    const fixture = await createCompactedFixture();
    await mutate('undoCheckpoint', { checkpointId: (await fixture.context()).checkpoint.id });
    for (const text of ['one', 'two']) await fixture.send(text);
    expect([await fixture.summary(), fixture.summaries().length]).toEqual([null, 1]);
    await chat.append(fixture.id, buildNotes(60, 80));
    await fixture.runAndWaitForCompaction(() => fixture.send('three'));
    expect(await fixture.summary()).not.toBeNull();
  });
});

test.each<[string, Script]>([
  ['empty', (reply) => reply.text(' ')],
  ['truncated', (reply) => reply.text('It began').finish('length')],
  ['no shorter', (reply) => reply.text(reply.prompt, reply.prompt)],
  ['far too long', (reply) => reply.reasoning('hm'.repeat(2 ** 21 + 1)).closed],
  ['rejected', (reply) => reply.fail(401, 'It was rejected.')],
])('a summary that is %s is not used, and is not retried immediately', async (reason, script) => {
  const fixture = await createFixture(70);
  fixture.setSummaryScript(script);
  await fixture.runAndWaitForCompaction(() => fixture.send('one'));
  await fixture.send('two');
  expect(await fixture.context()).toMatchObject({
    summary: null,
    compaction: { running: false, error: expect.stringContaining(reason) },
  });
  expect(fixture.summaries()).toHaveLength(1);
  await expect(fixture.compact()).rejects.toMatchObject(
    apiErrorMatching('PROVIDER_ERROR', new RegExp(reason)),
  );
});

test('an overflow while summarising is retried with smaller batches', async () => {
  const fixture = await createFixture(150);
  fixture.setSummaryScript((reply) =>
    reply.prompt.length > 8000
      ? reply.fail(400, { error: { code: 'context_length_exceeded' } })
      : reply.text('Short.'),
  );
  await fixture.compact();
  expect(await fixture.context()).toMatchObject({ summary: 'Short.', truncated: false });
});

test('a small batch that overflows is retried once, at the minimum size', async () => {
  const fixture = await createFixture(17, { contextTokenBudget: 1000 });
  const setMaxNoteCount = (count: number) =>
    fixture.setSummaryScript((reply) =>
      findNoteNumbers(reply.prompt).length > count
        ? reply.fail(400, { error: { code: 'context_length_exceeded' } })
        : reply.text('Short.'),
    );
  setMaxNoteCount(0);
  await expect(fixture.compact()).rejects.toMatchObject(apiErrorMatching('PROVIDER_ERROR'));
  expect(fixture.summaries()).toHaveLength(2);
  setMaxNoteCount(9);
  await fixture.compact();
  expect(await fixture.context()).toMatchObject({ summary: 'Short.', truncated: false });
});

test('stopping a compaction closes its request', async () => {
  const fixture = await createFixture(60);
  fixture.setSummaryScript(holdReply);
  const compactionPromise = fixture.compact().catch((error) => error);
  const request = await waitUntil(() => fixture.summaries()[0]);
  await mutate('stopCompaction', { conversationId: fixture.id });
  expect(await compactionPromise).toMatchObject(apiErrorMatching('CONFLICT', /stopped/));
  expect(await request.closed).toBe(true);
  expect((await fixture.context()).compaction).toEqual({ running: false, error: null });
});
