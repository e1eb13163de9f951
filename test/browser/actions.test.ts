import type { Locator, Page } from 'playwright-core';
import { afterAll, describe, expect, test } from 'vitest';
import { buildNotes } from '../context/fixture.ts';
import {
  expectTextVisible,
  getButton,
  getComposer,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';
import { createChatClient } from '../support/chat.ts';
import { scriptToolCalls, startMcpServers } from '../tools/support.ts';

const mcp = await startMcpServers({ local: undefined });
afterAll(() => mcp.close());

async function chooseMenuItem(page: Page, scope: Locator, name: string) {
  await scope.getByRole('button', { name: /^(More actions|Actions for)/ }).click();
  await page.getByRole('menuitem', { name }).click();
}

/** Sends the two clicks of a double click, and runs `between` before the second, as a fast server would. */
async function doubleClick(page: Page, control: Locator, between: () => Promise<unknown>) {
  await control.click();
  await between();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** Counts the requests of `operationName`, and blocks them until `release` is called. */
async function blockOperation(page: Page, operationName: string) {
  const { promise, resolve } = Promise.withResolvers<void>();
  const operation = { requestCount: 0, release: resolve };
  await page.route('/graphql', async (route) => {
    if (route.request().postDataJSON().operationName === operationName) {
      operation.requestCount++;
      await promise;
    }
    await route.fallback();
  });
  return operation;
}

describe.skipIf(isChromiumMissing)('actions in a conversation', () => {
  const app = setUpBrowser({ settings: { MCP_CONFIG: mcp.file } });
  const chat = createChatClient(() => app.server);
  const mutate = (name: string, input: object) => app.server.api.mutate(name, input);
  const getLastRow = (page: Page) => page.getByRole('article').last();

  test('deleting a temporary conversation asks first and offers no undo', async () => {
    const { id, path } = await app.seed(['Question', 'Answer'], { temporary: true });
    const page = await app.open(path);
    await chooseMenuItem(page, page.locator('.page-header'), 'Delete for good');
    await expectTextVisible(page, 'A temporary conversation does not go to the bin.');
    expect(await chat.getTexts(id)).toEqual(['Question', 'Answer']);
    await getButton(page, 'Delete').click();
    await page.waitForURL('/new');
    expect(await getButton(page, 'Undo').count()).toBe(0);
    expect(await chat.getNode(id, 'Conversation', 'id')).toBeNull();
  });

  test('`/` opens a new conversation after the last one was deleted, in this tab or elsewhere', async () => {
    const [first, second] = [await app.seed(['One', 'Two']), await app.seed(['Three', 'Four'])];
    const page = await app.open(first.path);
    await chooseMenuItem(page, page.locator('.page-header'), 'Move to the bin');
    await page.waitForURL('/new');
    await page.goto('/');
    await page.waitForURL('/new');

    await page.goto(second.path);
    await page.getByRole('heading', { name: 'Three' }).waitFor();
    await page.goto('/bin');
    await mutate('deleteConversation', { conversationId: second.id });
    await page.goto('/');
    await page.waitForURL('/new');
    await page.goto(second.path);
    await page.getByText('This conversation is not here').waitFor();
    expect(new URL(page.url()).pathname).toBe(second.path);
  });

  test('"Delete this version" deletes the version that was shown when it was chosen', async () => {
    const { path, messageIds } = await app.seed(['Question', 'Keep']);
    const messageId = messageIds[1]!;
    const keptSwipeId = (await chat.getMessage(messageId)).selectedSwipe.id;
    await mutate('editMessage', { messageId, text: 'Discard' });
    const page = await app.open(path);
    await chooseMenuItem(page, getLastRow(page), 'Delete this version');
    await mutate('selectSwipe', { swipeId: keptSwipeId });
    await expect.poll(() => getMessageTexts(page)).toEqual(['Question', 'Keep']);
    await getButton(page, 'Delete').click();
    await expect.poll(() => chat.getMessage(messageId)).toMatchObject({ swipeCount: 1 });
    expect((await chat.getMessage(messageId)).text).toBe('Keep');
  });

  async function openEditedSummary() {
    const conversation = await app.seed(buildNotes(0, 30), { contextTokenBudget: 2000 });
    await mutate('compactConversation', { conversationId: conversation.id });
    const { context } = await chat.getNode(conversation.id, 'Conversation', 'context { checkpoint { id } }');
    await mutate('editSummary', { checkpointId: context.checkpoint.id, summary: 'Edited by the user.' });
    const page = await app.open(`${conversation.path}?message=${conversation.messageIds[1]}`);
    await page.getByRole('button', { name: /^Context: / }).waitFor();
    return { ...conversation, page, row: page.getByRole('article').filter({ hasText: 'note-1-end' }) };
  }

  test.each([
    ['Hide from the model', 'Hide from the model'],
    ['Delete message', 'Delete'],
    ['Continue', 'Continue'],
  ])('"%s" warns about an edited summary, whose text stays available', async (item, submitLabel) => {
    const { id, page, row } = await openEditedSummary();
    await chooseMenuItem(page, row, item);
    await expectTextVisible(page, 'A summary that you edited covers this message');
    const { context } = await chat.getNode(id, 'Conversation', 'context { summary }');
    expect(context.summary).toBe('Edited by the user.');
    await getButton(page.getByRole('dialog'), submitLabel).click();

    await getButton(page.locator('.notices'), 'Read it').click();
    await expectTextVisible(page, 'Edited summary, not in use');
    const summary = page.getByRole('group', { name: 'Edited summary, not in use' });
    expect(await summary.textContent()).toBe('Edited by the user.');
    await getButton(page, 'Delete this summary').click();
    await getButton(page, 'Delete').click();
    await summary.waitFor({ state: 'detached' });
    await expect.poll(() => page.getByText('Edited by the user.').count()).toBe(0);
  });

  test('a reroll that invalidates an edited summary is reported', async () => {
    const { page, row } = await openEditedSummary();
    await getButton(row, 'Reroll').click();
    await expect
      .poll(() => page.locator('.notices').textContent())
      .toContain('The summary that you edited is no longer given to the model.');
  });

  test('a message continues the branch on screen', async () => {
    const { id, path, messageIds } = await app.seed(['a', 'b', 'old', 'old reply']);
    await chat.waitUntilEnded(
      (await chat.start('branchMessage', { messageId: messageIds[2], text: 'new' })).id,
    );
    const page = await app.open(`${path}?message=${messageIds[2]}`);
    await page.getByText('old reply').waitFor();
    await sendFromComposer(page, 'next');
    await page.getByText('You said: next').waitFor();
    const expected = ['a', 'b', 'old', 'old reply', 'next', 'You said: next'];
    await expect.poll(() => getMessageTexts(page)).toEqual(expected);
    await expect.poll(() => chat.getTexts(id)).toEqual(expected);
    expect(await page.locator('.history-branch-notice').count()).toBe(0);
  });

  test('a failed reroll is explained, in the middle of the history and after a reload', async () => {
    const { path } = await app.seed(['Fail early', 'First answer', 'Fail late', 'Second answer']);
    app.server.model.on(/^Fail/, (reply) => reply.fail(400, `Rejected: ${reply.prompt}`));
    const page = await app.open(path);
    await getButton(page.getByRole('article').nth(1), 'Reroll').click();
    await expectTextVisible(page, 'Rejected: Fail early');
    await getButton(getLastRow(page), 'Reroll').click();
    await page.getByText('Rejected: Fail late').waitFor();
    await page.reload();
    await page.getByText(/The last reroll produced no text.*Rejected: Fail late/).waitFor();

    app.server.model.on('Fail late', (reply) => reply.text('Recovered'));
    await getButton(getLastRow(page), 'Try again').click();
    await page.getByText('Recovered').waitFor();
    expect(await page.locator('.ending').count()).toBe(0);
  });

  test('an empty, reasoning-only or filtered reply is explained', async () => {
    app.server.model.on('Empty', (reply) => reply.finish());
    app.server.model.on('Reasoning', (reply) => reply.reasoning('Thinking').text('\n'));
    app.server.model.on('Filtered', (reply) => reply.text('Partial').finish('content_filter'));
    const page = await app.open((await app.seed([])).path);
    for (const [index, prompt] of ['Empty', 'Reasoning', 'Filtered'].entries()) {
      await sendFromComposer(page, prompt);
      await page.locator('.ending').nth(index).waitFor();
    }
    expect(await page.locator('.ending .grow').allInnerTexts()).toEqual([
      'The model returned no answer.',
      'The model returned no answer.',
      'The reply failed. openai refused to answer: content_filter',
    ]);
  });

  test('a double click on Reroll acts once', async () => {
    const { path, messageIds } = await app.seed(['Question', 'Answer']);
    const page = await app.open(path);
    const reroll = await blockOperation(page, 'RerollMessage');
    await getButton(page, 'Reroll').dblclick();
    await getButton(page, 'Reroll').press('Enter');
    reroll.release();
    await page.getByText('You said: Question').waitFor();
    expect(reroll.requestCount).toBe(1);
    expect((await chat.getMessage(messageIds[1]!)).swipeCount).toBe(2);
  });

  test('a double click on Continue acts once', async () => {
    app.server.model.on('Truncate', (reply) => reply.text('Start').finish('length'));
    const page = await app.open((await app.seed([])).path);
    await sendFromComposer(page, 'Truncate');
    const continuation = await blockOperation(page, 'ContinueReply');
    await getButton(page, 'Continue').dblclick();
    await getButton(page, 'Continue').press('Enter');
    continuation.release();
    await page.getByText(/^Start.+/).waitFor();
    expect(continuation.requestCount).toBe(1);
  });

  test('a double click on "Start a temporary conversation" creates one', async () => {
    const page = await app.open('/new');
    const creation = await blockOperation(page, 'CreateConversation');
    await getButton(page, 'Start a temporary conversation').dblclick();
    await getButton(page, 'Start a temporary conversation').press('Enter');
    creation.release();
    await page.getByText('A temporary conversation').waitFor();
    expect(creation.requestCount).toBe(1);
  });

  test('the second click on Send does not stop the reply', async () => {
    const page = await app.open((await app.seed([])).path);
    const stop = await blockOperation(page, 'StopReply');
    stop.release();
    const pendingReply = app.server.model.hold('Long');
    await getComposer(page).fill('Long');
    await doubleClick(page, getButton(page, 'Send'), () => getButton(page, 'Stop').waitFor());
    (await pendingReply).text('Complete').finish();
    await getButton(page, 'Send').waitFor();
    expect(stop.requestCount).toBe(0);
  });

  test('"Always allow" approves the other calls of that tool in the reply, and no other tool', async () => {
    scriptToolCalls(app.server.model, 'Tools', 'remote__send', 'remote__add', 'remote__send', 'remote__send');
    await expect.poll(() => app.server.api.query('{ tools { name } }')).not.toEqual({ tools: [] });
    const page = await app.open('/new');
    const getStatuses = () => page.locator('.tool-call .chip').allTextContents();
    const calls = page.locator('.tool-call');
    await sendFromComposer(page, 'Tools');
    await getButton(calls.nth(3), 'Deny').click();
    await page.keyboard.press('Enter');
    await expect.poll(getStatuses).toContain('Denied');
    await getButton(calls.nth(2), 'Always allow').click();
    await expect.poll(getStatuses).toEqual(['Queued', 'Needs approval', 'Queued', 'Denied']);
    const { tools } = await app.server.api.query('{ tools { name alwaysAllowed } }');
    expect(tools.filter(({ alwaysAllowed }: { alwaysAllowed: boolean }) => alwaysAllowed)).toEqual([
      { name: 'remote__send', alwaysAllowed: true },
    ]);
  });
});
