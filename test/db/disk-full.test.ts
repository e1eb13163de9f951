import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../support/api.ts';
import { apiErrorMatching, createChatClient, getStreamedText } from '../support/chat.ts';
import { createDataDir, createTempDirectory, hasPostgres } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { addUser } from '../support/users.ts';

const DISK_FULL = apiErrorMatching('INTERNAL', /disk is full/);

/** Incompressible text of `byteCount` bytes. */
const createText = (byteCount: number) => randomBytes(byteCount).toString('base64').slice(0, byteCount);

async function startReply(server: TestServer, text: string) {
  const chat = createChatClient(() => server);
  const request = server.model.hold('reply');
  const { id: swipeId } = await chat.send('reply');
  const feed = chat.subscribeToReply(swipeId);
  const provider = (await request).text(text);
  await waitUntil(() => getStreamedText(feed) === text);
  return { swipeId, feed, provider };
}

function fillDisk(path: string) {
  expect(() => {
    for (const block = Buffer.alloc(2 ** 20); ;) fs.appendFileSync(path, block);
  }).toThrow(/ENOSPC/);
}

test('on a full disk, users can stop replies, sign in and delete to free space', async ({ skip }) => {
  const dataDir = createTempDirectory();
  const mount = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=160m,mode=700', 'tmpfs', dataDir]);
  skip(mount.status !== 0, 'Mounting a tmpfs requires root on Linux.');
  onTestFinished(() => void spawnSync('umount', ['-l', dataDir]));
  fs.cpSync(await createDataDir(), dataDir, { recursive: true });
  const server = await startTestServer({ settings: { DATA_DIR: dataDir } });
  onTestFinished(() => server.stop());
  const chat = createChatClient(() => server);
  const user = await addUser(server);
  const [keptId, deletedId] = [await chat.create(), await chat.create()];
  const messageIds = [];
  for (let index = 0; index < 30; index++)
    messageIds.push(...(await chat.append(deletedId, [createText(400_000)])));
  const streamedText = createText(100_000);
  const { swipeId, feed, provider } = await startReply(server, streamedText);
  const interruptedReply = await startReply(server, streamedText);

  fillDisk(join(dataDir, 'filler'));
  provider.text(createText(500_000)).finish();
  await waitUntil(() => /disk is full.*held back/.test(server.output));
  const newText = createText(900_000);
  await expect(chat.append(keptId, [newText])).rejects.toMatchObject(DISK_FULL);

  const { swipe } = await server.api.mutate('stopReply', { swipeId }, 'swipe { status text }');
  expect(swipe).toEqual({ status: 'STOPPED', text: streamedText });
  expect(getStreamedText(await feed.done)).toBe(streamedText);
  expect(server.output).not.toContain('crashed');

  await server.restart();
  expect(await chat.getSwipe(interruptedReply.swipeId)).toMatchObject({
    status: 'INTERRUPTED',
    text: streamedText,
  });
  expect((await user.trySignIn()).status).toBe(200);
  await expect(chat.append(keptId, [newText])).rejects.toMatchObject(DISK_FULL);

  await server.api.mutate('deleteMessage', { messageId: messageIds[0] });
  for (const name of ['deleteConversation', 'purgeConversation'])
    await server.api.mutate(name, { conversationId: deletedId });
  await waitUntil(() => chat.append(keptId, [newText]).catch(() => false));
  expect(await chat.getTexts(keptId)).toEqual([newText]);
}, 240_000);

test.skipIf(!hasPostgres)('stopReply fails instead of hanging when the result cannot be stored', async () => {
  const server = await startTestServer({ database: 'postgres' });
  onTestFinished(() => server.stop());
  const { swipeId, feed, provider } = await startReply(server, 'shown');
  const client = new pg.Client(server.settings.DATABASE_URL);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`
    CREATE FUNCTION raise_disk_full() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
    CREATE TRIGGER disk_full BEFORE INSERT ON chunks EXECUTE FUNCTION raise_disk_full();
    CREATE TRIGGER disk_full BEFORE UPDATE ON swipes EXECUTE FUNCTION raise_disk_full()`);
  provider.text(' not shown');
  await waitUntil(() => /disk is full.*held back/.test(server.output));

  await expect(server.api.mutate('stopReply', { swipeId })).rejects.toMatchObject(DISK_FULL);
  await client.query('DROP FUNCTION raise_disk_full CASCADE');
  expect((await feed.done).events.at(-1).swipe).toEqual({ status: 'STOPPED', text: 'shown' });
});
