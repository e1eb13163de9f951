import { afterAll, expect, test } from 'vitest';
import { createId } from '../../api/lib/ids.ts';
import { redeliverWebhookEvent } from '../../api/webhooks/deliveries.ts';
import { claimAttempt, MAX_ATTEMPTS, recordAttempt, type Attempt } from '../../api/webhooks/queue.ts';
import { openTestDatabase } from '../support/databases.ts';

const db = await openTestDatabase();
afterAll(() => db.close());

test('redelivery keeps the attempt count, and restarts the backoff and the retry limit', async () => {
  const [userId, webhookId, id] = [createId('User'), createId('Webhook'), createId('WebhookDelivery')];
  await db.prisma.user.create({ data: { id: userId, name: 'A', email: 'a@example.com' } });
  await db.prisma.webhook.create({
    data: { id: webhookId, ownerId: userId, url: 'https://example.com', encryptedSecret: '', position: 0 },
  });
  await db.prisma.webhookDelivery.create({
    data: { id, webhookId, event: {}, status: 'FAILED', attempts: MAX_ATTEMPTS },
  });

  const queuedDelivery = await redeliverWebhookEvent(db, { userId, scopes: [], quotas: {} }, id);
  expect(queuedDelivery).toMatchObject({ status: 'PENDING', attempts: MAX_ATTEMPTS });
  await recordAttempt(db, (await claimAttempt(db, webhookId)) as Attempt, { error: 'Timeout' });

  const retriedDelivery = await db.prisma.webhookDelivery.findUniqueOrThrow({ where: { id } });
  expect(retriedDelivery).toMatchObject({ status: 'PENDING', attempts: MAX_ATTEMPTS + 1 });
  expect(Number(retriedDelivery.nextAttemptAt) - Number(retriedDelivery.lastAttemptAt)).toBeLessThan(2000);
});
