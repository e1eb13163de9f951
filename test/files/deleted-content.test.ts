import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Data } from '../support/api.ts';
import { createChatClient } from '../support/chat.ts';
import { databaseKinds } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

describe.each(databaseKinds)('deleted content on %s', (database) => {
  let server: TestServer;
  const chat = createChatClient(() => server);
  const mutate = (name: string, input: object, selection?: string) =>
    server.api.mutate(name, input, selection);
  const getTitle = async (id: string) => (await chat.getNode(id, 'Conversation', 'title')).title;
  const getFileStatus = async (id: string) => (await server.api.fetch(`/files/${id}`)).status;

  beforeAll(async () => {
    server = await startTestServer({ database });
  });
  afterAll(() => server.stop());

  async function attachFile(conversationId: string, text = 'See the file') {
    const response = await server.api.fetch('/files?name=secret.txt', { method: 'POST', body: 'content' });
    const fileId: string = ((await response.json()) as Data).id;
    const messages = [{ role: 'USER', text, parts: [{ fileId }] }];
    const input = { conversationId, messages, idempotencyKey: fileId };
    const [{ id: messageId }] = (await mutate('appendMessages', input, 'messages { id }')).messages;
    return { fileId, messageId, input };
  }

  async function forkAt(messageId: string) {
    return (await mutate('forkConversation', { messageId }, 'conversation { id }')).conversation.id;
  }

  async function deleteAndPurge(conversationId: string) {
    await mutate('deleteConversation', { conversationId });
    await mutate('purgeConversation', { conversationId });
  }

  test('deleteMessage replaces a derived title, emits an event, and later shares use the new title', async () => {
    const conversationId = await chat.create();
    const [messageId] = await chat.append(conversationId, ['My password is hunter2', 'Noted', 'Harmless']);
    const feed = chat.subscribeToEvents(await chat.getEventCursor(), conversationId);
    await mutate('deleteMessage', { messageId });
    const { share } = await mutate('shareConversation', { conversationId }, 'share { title }');
    expect(share.title).toBe('Harmless');
    await expect
      .poll(() => feed.events.map(({ kind }) => kind), { timeout: 30_000 })
      .toContain('CONVERSATION_UPDATED');
    feed.stop();
  });

  test('deleteBranch clears a derived title, and the next message sets it', async () => {
    const conversationId = await chat.create();
    const [messageId] = await chat.append(conversationId, ['Secret', ...Array(600).fill('Filler')]);
    await mutate('deleteBranch', { messageId });
    expect(await getTitle(conversationId)).toBe('New conversation');
    await chat.append(conversationId, ['Restart']);
    expect(await getTitle(conversationId)).toBe('Restart');
  });

  test('deleteSwipe replaces a title derived from the original of an edited message', async () => {
    const conversationId = await chat.create();
    const [messageId] = await chat.append(conversationId, ['Secret '.repeat(30)]);
    const swipeId = (await chat.getMessage(messageId!)).selectedSwipe.id;
    await mutate('editMessage', { messageId, text: 'Redacted' });
    await mutate('deleteSwipe', { swipeId });
    expect(await getTitle(conversationId)).toBe('Redacted');
  });

  test("a title is replaced in a fork, and when it is a file's name", async () => {
    const { messageId } = await attachFile(await chat.create(), '');
    const forkId = await forkAt(messageId);
    expect(await getTitle(forkId)).toBe('secret.txt');
    await mutate('deleteMessage', { messageId: (await chat.getPage(forkId)).nodes[0].id });
    expect(await getTitle(forkId)).toBe('New conversation');
  });

  test('a custom title survives deletion of a message with the same text', async () => {
    const [created, renamed] = [await chat.create({ title: 'Groceries' }), await chat.create()];
    await mutate('updateConversation', { conversationId: renamed, title: 'Groceries' });
    for (const conversationId of [created, renamed]) {
      const [messageId] = await chat.append(conversationId, ['Groceries', 'Milk']);
      await mutate('deleteMessage', { messageId });
      expect(await getTitle(conversationId)).toBe('Groceries');
    }
  });

  test.each(['deleteMessage', 'deleteBranch'])('%s makes its file inaccessible immediately', async (name) => {
    const conversationId = await chat.create();
    const [retained, deleted] = [await attachFile(conversationId), await attachFile(conversationId)];
    await mutate(name, { messageId: deleted.messageId });
    expect(await getFileStatus(retained.fileId)).toBe(200);
    expect(await getFileStatus(deleted.fileId)).toBe(404);
    await expect(chat.send('Read it', { fileIds: [deleted.fileId] })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    expect(await mutate('appendMessages', deleted.input, 'messages { id }')).toEqual({ messages: [] });
  });

  test('a file stays accessible while another swipe has it', async () => {
    const { fileId, messageId } = await attachFile(await chat.create());
    const swipeId = (await chat.getMessage(messageId)).selectedSwipe.id;
    await mutate('editMessage', { messageId, text: 'Edited' });
    await mutate('deleteSwipe', { swipeId });
    expect(await getFileStatus(fileId)).toBe(200);
  });

  test('a file is inaccessible while its conversation is in the trash, and after a purge', async () => {
    const conversationId = await chat.create();
    const { fileId } = await attachFile(conversationId);
    await mutate('deleteConversation', { conversationId });
    expect(await getFileStatus(fileId)).toBe(404);
    await server.restart('SIGTERM'); // Startup runs the file cleanup job.
    await mutate('restoreConversation', { conversationId });
    expect(await getFileStatus(fileId)).toBe(200);
    await deleteAndPurge(conversationId);
    expect(await getFileStatus(fileId)).toBe(404);
  });

  test('deleting a temporary conversation makes its file inaccessible immediately', async () => {
    const conversationId = await chat.create({ temporary: true });
    const { fileId } = await attachFile(conversationId);
    await mutate('deleteConversation', { conversationId });
    expect(await getFileStatus(fileId)).toBe(404);
  });

  test('a fork retains only the files of the messages that it copied', async () => {
    const conversationId = await chat.create();
    const [copied, later] = [await attachFile(conversationId), await attachFile(conversationId)];
    await forkAt(copied.messageId);
    await deleteAndPurge(conversationId);
    expect([await getFileStatus(copied.fileId), await getFileStatus(later.fileId)]).toEqual([200, 404]);
  });
});
