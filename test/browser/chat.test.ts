import type { WebSocketRoute } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import {
  expectTextVisible,
  getButton,
  getComposer,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';
import { OWNER } from '../support/server.ts';

describe.skipIf(isChromiumMissing)('chatting', () => {
  const app = setUpBrowser();

  test('set up, send, reload in mid-reply, reroll, restart: the chosen swipe is still selected', async () => {
    const page = await app.open(`/setup#token=${app.server.setupToken}`, { signedIn: false });
    await page.getByLabel('Name').fill(OWNER.name);
    await page.getByLabel('Email').fill(OWNER.email);
    await page.getByLabel('Password').fill(OWNER.password);
    await expectTextVisible(page, 'Used only to sign in');
    await getButton(page, 'Create account').click();

    const pendingReply = app.server.model.hold('Count');
    await sendFromComposer(page, 'Count');
    const reply = (await pendingReply).text('one ', 'two');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Count', 'one two']);
    await page.reload();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Count', 'one two']);
    reply.text(' three').finish();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Count', 'one two three']);

    await getButton(page, 'Reroll').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Count', 'You said: Count']);
    await page.getByText('2/2').waitFor();
    await page.getByRole('article').last().press('ArrowLeft');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Count', 'one two three']);

    await app.server.restart();
    await page.goto('/');
    await page.getByText('1/2').waitFor();
    expect(await getMessageTexts(page)).toEqual(['Count', 'one two three']);
  });

  test('two tabs stay synchronized across a restart in mid-reply', async () => {
    const { id, path } = await app.seed([]);
    const tabs = [await app.open(path), await app.open(path)] as const;
    const expectInBothTabs = (texts: string[]) =>
      Promise.all(tabs.map((tab) => expect.poll(() => getMessageTexts(tab)).toEqual(texts)));

    const pendingReply = app.server.model.hold('Before');
    await sendFromComposer(tabs[0], 'Before');
    (await pendingReply).text('Half a');
    await expectInBothTabs(['Before', 'Half a']);

    await app.server.kill();
    await expectTextVisible(tabs[1], 'Reconnecting…');
    await app.server.start();
    await app.server.api.mutate('updateConversation', { conversationId: id, title: 'Renamed meanwhile' });
    for (const tab of tabs) await tab.getByRole('heading', { name: 'Renamed meanwhile' }).waitFor();

    const continuationCall = app.server.model.hold(/./);
    await getButton(tabs[1], 'Continue').click();
    (await continuationCall).text(' thought').finish();
    await expectInBothTabs(['Before', 'Half a thought']);
    expect(await tabs[0].getByText('In sync').count()).toBe(1);
  });

  test('the rename dialog saves only the fields that were edited in it', async () => {
    const { api } = app.server;
    const { id, path } = await app.seed(['Hello'], { title: 'Initial', tags: ['one, two'] });
    const page = await app.open(path);
    await getButton(page.getByRole('main'), 'Actions for Initial').click();
    await page.getByRole('menuitem', { name: 'Rename or tag' }).click();
    await api.mutate('updateConversation', { conversationId: id, title: 'Generated' });
    await page.locator('h1', { hasText: 'Generated' }).waitFor();
    await getButton(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    const { conversation } = await api.query('query ($id: ID!) { conversation(id: $id) { title tags } }', {
      id,
    });
    expect(conversation).toEqual({ title: 'Generated', tags: ['one, two'] });
  });

  test('a reply resumes over a new socket with no text lost or repeated', async () => {
    const { path } = await app.seed([]);
    const page = await app.open('/healthz');
    const sockets: WebSocketRoute[] = [];
    await page.routeWebSocket('**/graphql', (socket) => sockets.push(socket) && socket.connectToServer());
    await page.goto(path);
    const pendingReply = app.server.model.hold('Spell');
    await sendFromComposer(page, 'Spell');
    const reply = (await pendingReply).text('a');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Spell', 'a']);
    reply.text('b');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Spell', 'ab']);

    await sockets[0]!.close({ code: 1001 });
    reply.text('c');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Spell', 'abc']);
    expect(sockets).toHaveLength(2);
    reply.finish();
  });

  test('a send whose response is lost is stored once, even when retried after a reload', async () => {
    const { id, path } = await app.seed([]);
    const page = await app.open(path);
    await page.route('**/graphql', async (route) => {
      if (!route.request().postData()?.includes('SendMessage')) return route.fallback();
      await route.fetch();
      await route.abort();
    });
    await sendFromComposer(page, 'Only once');
    await page.getByText('The server could not be reached.').waitFor();
    await page.unroute('**/graphql');

    await page.reload();
    expect(await getComposer(page).inputValue()).toBe('Only once');
    await getButton(page, 'Send').click();
    await expect.poll(() => getComposer(page).inputValue()).toBe('');
    const { conversation } = await app.server.api.query(
      'query ($id: ID!) { conversation(id: $id) { messageCount } }',
      { id },
    );
    expect(conversation.messageCount).toBe(2);
  });

  test('a draft persists after session expiry, and Enter does not send during composition', async () => {
    const page = await app.open((await app.seed(['Hello', 'Hi'])).path);
    await getComposer(page).fill('你好');
    await getComposer(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await page.context().clearCookies();
    await page.keyboard.press('Enter');

    await page.getByLabel('Email').fill(OWNER.email);
    await page.getByLabel('Password').fill('not the password');
    await page.keyboard.press('Enter');
    await expectTextVisible(page, 'The email or the password is wrong.');
    await page.getByLabel('Password').fill(OWNER.password);
    await getButton(page, 'Sign in').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Hello', 'Hi']);
    await getComposer(page).press('Enter');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Hello', 'Hi', '你好', 'You said: 你好']);
  });

  test('a rejected send shows the error and keeps the draft', async () => {
    const page = await app.open(
      (await app.seed([], { systemPrompt: 'Be thorough. '.repeat(300), contextTokenBudget: 256 })).path,
    );
    await sendFromComposer(page, 'Keep me');
    await page.getByRole('alert').getByText('leaves no room').waitFor();
    await page.reload();
    expect(await getComposer(page).inputValue()).toBe('Keep me');
  });

  test('switching conversations during a reply keeps text and drafts separate, and reuses the socket', async () => {
    await app.seed(['Elsewhere', 'Quiet'], { title: 'The other one' });
    const page = await app.open((await app.seed([], { title: 'The busy one' })).path);
    await page.getByText('In sync').waitFor();
    let newSockets = 0;
    page.on('websocket', () => newSockets++);

    const pendingReply = app.server.model.hold('Go on');
    await sendFromComposer(page, 'Go on');
    const reply = (await pendingReply).text('First');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Go on', 'First']);
    await getComposer(page).fill('Unsent');
    await page.getByRole('link', { name: 'The other one' }).click();
    reply.text(' second');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Elsewhere', 'Quiet']);
    expect(await getComposer(page).inputValue()).toBe('');

    await page.getByRole('link', { name: 'The busy one' }).click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Go on', 'First second']);
    expect(await getComposer(page).inputValue()).toBe('Unsent');
    await getButton(page, 'Stop').click();
    await page.getByText('Stopped.').waitFor();
    expect(newSockets).toBe(0);
  });

  test('a new version keeps later messages, and a new branch has none', async () => {
    const page = await app.open((await app.seed(['Tea?', 'Yes', 'Milk?', 'No'])).path);
    const firstMessage = page.getByRole('article').first();
    async function editMessage(text: string, choice: RegExp) {
      await getButton(firstMessage, 'Edit message').click();
      await firstMessage.getByRole('textbox').fill(text);
      await firstMessage.getByRole('button', { name: choice }).click();
    }
    await editMessage('Coffee?', /^Save as another version/);
    await expect.poll(() => getMessageTexts(page)).toEqual(['Coffee?', 'Yes', 'Milk?', 'No']);
    await editMessage('Cocoa?', /^Save as another version/);
    await firstMessage.getByText('3/3').waitFor();
    await getButton(firstMessage, 'Previous version').dblclick();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Tea?', 'Yes', 'Milk?', 'No']);
    await getButton(firstMessage, 'Next version').click();
    await firstMessage.getByText('Coffee?').waitFor();
    // The click precedes the response that lists the sibling branches.
    let release!: () => void;
    const pressPromise = new Promise<void>((resolve) => (release = resolve));
    await page.route('**/graphql', async (route) => {
      if (route.request().postData()?.includes('query Branches')) await pressPromise;
      await route.fallback();
    });
    await editMessage('Juice?', /^Branch from here/);
    await expect.poll(() => getMessageTexts(page)).toEqual(['Juice?', 'You said: Juice?']);
    await getButton(page, 'Previous branch').click();
    release();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Coffee?', 'Yes', 'Milk?', 'No']);
  });

  test('a conversation can be tagged, pinned, deleted and restored', async () => {
    const page = await app.open((await app.seed(['Keep', 'me'], { title: 'Keepsake' })).path);
    const sidebar = page.getByRole('navigation');
    async function chooseMenuItem(item: string) {
      await getButton(page.getByRole('main'), 'Actions for Keepsake').click();
      await page.getByRole('menuitem', { name: item }).click();
    }
    await chooseMenuItem('Pin');
    await sidebar.getByRole('heading', { name: 'Pinned' }).waitFor();
    await chooseMenuItem('Rename or tag');
    await expectTextVisible(page, 'Separate them with commas');
    await page.getByRole('dialog').getByLabel('Tags').fill('travel');
    await getButton(page, 'Save').click();
    await getButton(sidebar, 'travel').click();
    await expect.poll(() => sidebar.getByRole('listitem').allTextContents()).toEqual(['Keepsake']);

    await chooseMenuItem('Move to the bin');
    await sidebar.getByRole('link', { name: 'Keepsake' }).waitFor({ state: 'detached' });
    await sidebar.getByRole('link', { name: 'Bin' }).click();
    await expectTextVisible(page, 'Restore');
    await getButton(page, 'Restore').click();
    await sidebar.getByRole('link', { name: 'Keepsake' }).click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Keep', 'me']);
  });

  test('a provider, model and settings chosen in the page reach the model, from a temporary conversation', async () => {
    const page = await app.open('/settings/providers');
    await getButton(page, 'Add a provider').click();
    await page.getByLabel('Service').selectOption('Another OpenAI-compatible server');
    await page.getByRole('dialog').getByLabel('Name').fill('second');
    await page.getByLabel('Address').fill(app.server.model.url);
    await expectTextVisible(page, 'Stored encrypted');
    await page.getByLabel('API key').fill('a-key');
    await getButton(page, 'Save').click();
    await page.getByText('key stored').waitFor();

    await page.getByRole('link', { name: 'New conversation' }).first().click();
    await getComposer(page).fill('Off the record');
    await page.getByRole('combobox', { name: 'Model' }).click();
    await page.getByLabel('Find a model').fill('second/oth');
    await page.getByRole('option', { name: 'other second' }).click();
    await getButton(page, 'Start a temporary conversation').click();
    await expectTextVisible(page, 'It stays out of your list');
    await getButton(page, 'Conversation settings').click();
    await page.getByLabel('System prompt').fill('Be brief.');
    await page.getByLabel('Temperature').fill('0.3');
    await getButton(page, 'Save').click();
    await getButton(page, 'Send').click();

    await expect.poll(() => getMessageTexts(page)).toEqual(['Off the record', 'You said: Off the record']);
    const { body, headers } = app.server.model.requests.find(({ prompt }) => prompt === 'Off the record')!;
    expect(headers.authorization).toBe('Bearer a-key');
    expect(body).toMatchObject({
      model: 'other',
      temperature: 0.3,
      messages: [{ content: 'Be brief.' }, {}],
    });
    expect(await page.getByRole('link', { name: 'Off the record' }).count()).toBe(0);
  });

  test('a fork is a copy, and deleting from it leaves the original unchanged', async () => {
    const { path } = await app.seed(['One', 'Two', 'Three'], { title: 'Original' });
    const page = await app.open(path);
    await getButton(page.getByRole('main'), 'Actions for Original').click();
    await page.getByRole('menuitem', { name: 'Fork to a new conversation' }).click();
    await page.getByText('This is the new copy.').waitFor();
    await getButton(page.getByRole('article').nth(1), 'More actions').click();
    await page.getByRole('menuitem', { name: 'Delete message' }).click();
    await expectTextVisible(page, 'will be deleted');
    await getButton(page, 'Delete').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['One', 'Three']);
    await page.goBack();
    await expect.poll(() => getMessageTexts(page)).toEqual(['One', 'Two', 'Three']);
  });

  test('a failed load does not look like an empty conversation', async () => {
    const { path } = await app.seed(['Still', 'here']);
    const page = await app.open('/new');
    await page.route('**/graphql', (route) =>
      route.request().postData()?.includes('HistoryPage') ? route.abort() : route.fallback(),
    );
    await page.goto(path);
    await page.getByText('In sync').waitFor();
    await expectTextVisible(page, 'This could not be loaded');
    await page.unroute('**/graphql');
    await getButton(page, 'Try again').click();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Still', 'here']);
  });

  test('an expired event cursor makes the page refetch all data', async () => {
    const { id, path } = await app.seed(['Old']);
    const page = await app.open('/new');
    let expire: (() => void) | undefined;
    await page.routeWebSocket('**/graphql', (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((data) => {
        const { id, payload } = JSON.parse(String(data));
        if (expire || payload?.operationName !== 'Events') return server.send(data);
        const errors = [{ message: 'Expired', extensions: { code: 'CURSOR_EXPIRED' } }];
        expire = () => socket.send(JSON.stringify({ id, type: 'error', payload: errors }));
      });
    });
    await page.goto(path);
    await expect.poll(() => expire && getMessageTexts(page)).toEqual(['Old']);
    const appendMessage = (text: string) =>
      app.server.api.mutate('appendMessages', { conversationId: id, messages: [{ role: 'USER', text }] });

    await appendMessage('Missed');
    expire!();
    await expect.poll(() => getMessageTexts(page)).toEqual(['Old', 'Missed']);
    await appendMessage('Live');
    await expect.poll(() => getMessageTexts(page)).toEqual(['Old', 'Missed', 'Live']);
  });
});
