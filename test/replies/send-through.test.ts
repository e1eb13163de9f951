import { afterAll, beforeAll, expect, test } from 'vitest';
import { apiErrorMatching, createChatClient } from '../support/chat.ts';
import { startTestServer, type TestServer } from '../support/server.ts';

let server: TestServer;
const chat = createChatClient(() => server);

beforeAll(async () => void (server = await startTestServer()));
afterAll(() => server.stop());

/** `through` is the first message of the inactive branch. */
async function createBranches() {
  const conversationId = await chat.create();
  const ids = await chat.append(conversationId, ['a', 'b', 'old', 'old reply']);
  await chat.waitUntilEnded((await chat.start('branchMessage', { messageId: ids[2], text: 'new' })).id);
  return { conversationId, through: ids[2] };
}

test('sendMessage continues the branch of `through`, once for each idempotency key', async () => {
  const { conversationId, through } = await createBranches();
  const input = { conversationId, idempotencyKey: crypto.randomUUID() };
  const sentReply = await chat.send('next', { ...input, through });
  await chat.waitUntilEnded(sentReply.id);
  expect(server.model.requests.at(-1)!.body.messages).toHaveLength(5);
  expect(await chat.send('next', input)).toEqual(sentReply);
  expect(await chat.getTexts(conversationId)).toEqual([
    'a',
    'b',
    'old',
    'old reply',
    'next',
    'You said: next',
  ]);
});

test('a rejected sendMessage leaves the active branch selected', async () => {
  const { conversationId, through } = await createBranches();
  await expect(chat.send('next', { conversationId, through, temporary: true })).rejects.toMatchObject(
    apiErrorMatching('BAD_USER_INPUT', /not temporary/),
  );
  for (const otherId of [await chat.create(), undefined]) {
    await expect(chat.send('next', { conversationId: otherId, through })).rejects.toMatchObject(
      apiErrorMatching('BAD_USER_INPUT', /^through must be/),
    );
  }
  expect(await chat.getTexts(conversationId)).toEqual(['a', 'b', 'new', 'You said: new']);
});
