import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { expireEvents } from '../../api/events/log.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { deleteConversation, purgeConversationBatch } from '../../api/history/conversations/trash.ts';
import { appendMessages } from '../../api/history/messages/append.ts';
import { JobScheduler } from '../../api/jobs/scheduler.ts';
import { createId } from '../../api/lib/ids.ts';
import { LIMITS } from '../../api/lib/limits.ts';
import { SCOPES, type Viewer } from '../../api/lib/viewer.ts';
import { findDelivery, listDeliveries, redeliverWebhookEvent } from '../../api/webhooks/deliveries.ts';
import {
  claimAttempt,
  MAX_ATTEMPTS,
  MAX_LOGGED_DELIVERIES,
  MAX_PENDING_DELIVERIES,
  recordAttempt,
  type Attempt,
} from '../../api/webhooks/queue.ts';
import { scheduleWebhookJob } from '../../api/jobs/schedule.ts';
import { createWebhookServices } from '../../api/webhooks/services.ts';
import type { Webhook } from '../../api/webhooks/webhooks.ts';
import { waitUntil } from '../support/api.ts';
import { databaseKinds, openTestDatabase, silentLogger as logger } from '../support/databases.ts';
import { startReceiver, type Received } from '../support/receiver.ts';

const config = { appSecret: 's'.repeat(32), webhookAllowedTargets: ['127.0.0.1'] };
const getMessageIds = (requests: Received[]) => requests.map(({ event }) => event.data.messageId);

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  beforeAll(async () => void (db = await openTestDatabase(kind)));
  afterAll(() => db.close());

  async function startInstance() {
    const scheduler = new JobScheduler(logger);
    const { webhooks, webhookDispatcher: dispatcher } = createWebhookServices(config, db, logger);
    await scheduleWebhookJob({ db, scheduler, webhookDispatcher: dispatcher });
    const stopServices = () => scheduler.stop().then(() => dispatcher.stop());
    onTestFinished(stopServices);
    return { webhooks, dispatcher, stop: stopServices };
  }

  async function createUser(): Promise<Viewer> {
    const { id } = await db.prisma.user.create({
      data: { id: createId('User'), name: 'A', email: `${randomUUID()}@example.com` },
    });
    onTestFinished(() => db.prisma.webhook.deleteMany({ where: { ownerId: id } }).then(() => {}));
    return { userId: id, scopes: SCOPES, quotas: {} };
  }

  /** Starts a dispatcher and a receiver, and creates a user with a MESSAGE_ADDED webhook. */
  async function createFixture(answer?: Parameters<typeof startReceiver>[0]) {
    const [instance, viewer, receiver] = await Promise.all([
      startInstance(),
      createUser(),
      startReceiver(answer),
    ]);
    const { webhook, secret } = await instance.webhooks.create(viewer, {
      url: receiver.url,
      kinds: ['MESSAGE_ADDED'],
    });
    const { id: conversationId } = await createConversation(db, viewer, {});
    async function addMessages(count: number) {
      const messages = Array.from({ length: count }, () => ({ role: 'USER' as const, text: 'hello' }));
      return (await appendMessages(db, viewer, { conversationId, messages })).map(({ id }) => id);
    }
    return { ...instance, viewer, receiver, webhook, secret, addMessages };
  }

  const readDeliveryLog = async (webhook: Webhook, status?: 'PENDING' | 'DELIVERED' | 'FAILED') =>
    (await listDeliveries(db, webhook, { first: 200, status })).items;

  test('two dispatchers deliver each event once, in order', async () => {
    const { receiver, webhook, addMessages } = await createFixture();
    await startInstance();
    const ids = [...(await addMessages(15)), ...(await addMessages(15))];
    await waitUntil(async () => (await readDeliveryLog(webhook, 'DELIVERED')).length === 30);
    expect(getMessageIds(receiver.requests)).toEqual(ids);
  });

  test('a rejected event is retried under its id, and does not block later events', async () => {
    const { receiver, addMessages } = await createFixture(() => (receiver.requests.length === 1 ? 500 : 204));
    const ids = await addMessages(2);
    await waitUntil(() => receiver.requests.length === 3);
    const [first, ...later] = receiver.requests;
    const retry = later.find(({ body }) => body === first!.body);
    expect(retry?.headers['webhook-id']).toBe(first!.headers['webhook-id']);
    expect(new Set(getMessageIds(later))).toEqual(new Set(ids));
  });

  test('events wait in the event log while a receiver is unavailable, and are delivered when it recovers', async () => {
    const { webhooks, viewer, receiver, webhook, addMessages } = await createFixture(() => 503);
    const ids = await addMessages(MAX_PENDING_DELIVERIES + 5);
    await waitUntil(
      async () =>
        (await readDeliveryLog(webhook)).filter(({ attempts }) => attempts > 0).length >=
        MAX_PENDING_DELIVERIES,
    );
    expect(await readDeliveryLog(webhook)).toHaveLength(MAX_PENDING_DELIVERIES);
    receiver.answer = () => 204;
    await webhooks.update(viewer, webhook.id, {});
    await waitUntil(async () => (await readDeliveryLog(webhook, 'DELIVERED')).length === ids.length);
    expect(new Set(getMessageIds(receiver.requests))).toEqual(new Set(ids));
  });

  test('an unresponsive receiver delays no other webhook, and a restart sends its event again', async () => {
    const { webhooks, viewer, receiver: unresponsive, addMessages, stop } = await createFixture(() => {});
    const healthyReceiver = await startReceiver();
    await webhooks.create(viewer, { url: healthyReceiver.url, kinds: ['MESSAGE_ADDED'] });
    const ids = await addMessages(3);
    await waitUntil(() => healthyReceiver.requests.length === 3 && unresponsive.requests.length > 0);
    expect(unresponsive.requests).toHaveLength(1);
    await stop();
    unresponsive.answer = () => 204;
    await startInstance();
    await waitUntil(() => unresponsive.requests.length === 4);
    expect(new Set(getMessageIds(unresponsive.requests.slice(1)))).toEqual(new Set(ids));
  });

  test("an expired lease is taken over, and its holder's late result is ignored", async () => {
    const { webhook, addMessages, stop } = await createFixture();
    await stop();
    await addMessages(1);
    const staleAttempt = (await claimAttempt(db, webhook.id)) as Attempt;
    expect(await claimAttempt(db, webhook.id)).toEqual({ waitMs: null });
    await db.query(
      sql`UPDATE webhooks SET lease_until = now() - interval '1 second' WHERE id = ${webhook.id}`,
    );
    await startInstance();
    await waitUntil(async () => (await readDeliveryLog(webhook, 'DELIVERED')).length);
    await recordAttempt(db, staleAttempt, { error: 'late' });
    expect(await readDeliveryLog(webhook)).toMatchObject([{ id: staleAttempt.id, status: 'DELIVERED' }]);
  });

  test('successes do not evict a failed delivery from the log, and it can be redelivered', async () => {
    const { viewer, receiver, webhook, addMessages, stop } = await createFixture();
    await stop();
    await addMessages(2);
    const failedAttempt = (await claimAttempt(db, webhook.id)) as Attempt;
    await recordAttempt(db, { ...failedAttempt, attempts: MAX_ATTEMPTS - 1 }, { error: 'rejected' });
    const deliveredFields = { webhookId: webhook.id, event: {}, status: 'DELIVERED' as const };
    const data = Array.from({ length: MAX_LOGGED_DELIVERIES + 5 }, () => ({
      ...deliveredFields,
      id: createId('WebhookDelivery'),
    }));
    await db.prisma.webhookDelivery.createMany({ data });
    await recordAttempt(db, (await claimAttempt(db, webhook.id)) as Attempt, { responseStatus: 200 });
    expect(await db.prisma.webhookDelivery.count({ where: { webhookId: webhook.id } })).toBe(
      MAX_LOGGED_DELIVERIES + 1,
    );
    expect(await readDeliveryLog(webhook, 'FAILED')).toMatchObject([
      { id: failedAttempt.id, nextAttemptAt: null },
    ]);

    await startInstance();
    await redeliverWebhookEvent(db, viewer, failedAttempt.id);
    expect((await waitUntil(() => receiver.requests[0])).headers['webhook-id']).toBe(failedAttempt.id);
  });

  test('410 pauses a webhook, and events that expire meanwhile are reported', async () => {
    const { webhooks, viewer, receiver, webhook, addMessages } = await createFixture(() => 410);
    await addMessages(3);
    await waitUntil(async () => !(await webhooks.find(viewer, webhook.id))!.enabled);
    while (await expireEvents(db, -60_000));
    const [retainedId] = await addMessages(1);
    receiver.answer = () => 204;
    await webhooks.update(viewer, webhook.id, { enabled: true });
    await waitUntil(() => receiver.requests.length === 4);
    expect(receiver.requests.slice(1).map(({ event }) => event)).toMatchObject([
      receiver.requests[0]!.event,
      { type: 'events.expired', data: { count: expect.toSatisfy((count) => count >= 2) } },
      { type: 'message.added', data: { messageId: retainedId } },
    ]);
  });

  test('events of a temporary conversation are never sent, even after its purge', async () => {
    const { webhooks, viewer, receiver, webhook, stop } = await createFixture();
    await stop();
    await webhooks.update(viewer, webhook.id, { kinds: null });
    const { id } = await createConversation(db, viewer, { temporary: true });
    await appendMessages(db, viewer, { conversationId: id, messages: [{ role: 'USER', text: 'private' }] });
    await deleteConversation(db, viewer, id);
    while (await purgeConversationBatch(db));
    const lastConversation = await createConversation(db, viewer, {});
    await startInstance();
    await waitUntil(() => receiver.requests.at(-1)?.event.data.conversationId === lastConversation.id);
    expect(receiver.requests.filter(({ body }) => body.includes(id))).toEqual([]);
  });

  test("a disabled user's webhooks stop", async () => {
    const { viewer, webhook, addMessages, stop } = await createFixture();
    await stop();
    await addMessages(1);
    const setDisabled = (disabled: boolean) =>
      db.prisma.user.update({ where: { id: viewer.userId }, data: { disabled } });
    await setDisabled(true);
    expect(await claimAttempt(db, webhook.id)).toEqual({ waitMs: null });
    await setDisabled(false);
    expect(await claimAttempt(db, webhook.id)).toMatchObject({ event: { kind: 'MESSAGE_ADDED' } });
  });

  test('a webhook, its secret and its events are private to its owner', async () => {
    const { webhooks, receiver, webhook, secret, addMessages } = await createFixture();
    const otherFixture = await createFixture();
    await otherFixture.addMessages(1);
    const ids = await addMessages(1);
    const delivery = await waitUntil(async () => (await readDeliveryLog(webhook, 'DELIVERED'))[0]);
    expect(getMessageIds(receiver.requests)).toEqual(ids);
    const { encryptedSecret } = await db.prisma.webhook.findUniqueOrThrow({ where: { id: webhook.id } });
    expect(encryptedSecret).not.toContain(secret.slice('whsec_'.length));
    expect([
      await webhooks.find(otherFixture.viewer, webhook.id),
      await findDelivery(db, otherFixture.viewer, delivery.id),
    ]).toEqual([null, null]);
    for (const attempt of [
      () => webhooks.update(otherFixture.viewer, webhook.id, { enabled: false }),
      () => webhooks.rotateSecret(otherFixture.viewer, webhook.id),
      () => webhooks.delete(otherFixture.viewer, webhook.id),
      () => redeliverWebhookEvent(db, otherFixture.viewer, delivery.id),
    ]) {
      await expect(attempt()).rejects.toMatchObject({ code: 'NOT_FOUND' });
    }
  });

  test('concurrent requests cannot exceed the webhook limit', async () => {
    const { webhooks, viewer, receiver } = await createFixture();
    await Promise.allSettled(
      Array.from({ length: LIMITS.webhooksPerUser + 3 }, () => webhooks.create(viewer, receiver)),
    );
    expect(await webhooks.list(viewer)).toHaveLength(LIMITS.webhooksPerUser);
  });
});
