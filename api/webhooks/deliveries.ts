// Queries and redelivery for a webhook's delivery log.
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { WebhookDelivery } from '../generated/client.ts';
import type { DeliveryStatus } from '../generated/enums.ts';
import { decodeIdCursor, encodeCursor } from '../lib/cursors.ts';
import { createNotFoundError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import { resolvePageSize, toForwardPage, type ForwardPageArgs, type Page } from '../lib/paging.ts';
import type { Viewer } from '../lib/viewer.ts';
import type { WebhookEvent } from './payload.ts';
import { WEBHOOKS_TOPIC, type Webhook } from './webhooks.ts';

export type Delivery = Omit<WebhookDelivery, 'event'> & { event: WebhookEvent };

export function encodeDeliveryCursor({ id }: Delivery): string {
  return encodeCursor('delivery', id);
}

export async function listDeliveries(
  db: Database,
  webhook: Webhook,
  args: ForwardPageArgs & { status?: DeliveryStatus | null },
): Promise<Page<Delivery>> {
  const { first, after, status } = args;
  const deliveries = await db.prisma.webhookDelivery.findMany({
    where: {
      webhookId: webhook.id,
      status: status ?? undefined,
      id: after == null ? undefined : { lt: decodeIdCursor('delivery', after) },
    },
    orderBy: { id: 'desc' },
    take: resolvePageSize(first) + 1,
  });
  return toForwardPage(deliveries as Delivery[], args);
}

export async function findDelivery(db: Database, { userId }: Viewer, id: string): Promise<Delivery | null> {
  if (getEntityType(id) !== 'WebhookDelivery') return null;
  const delivery = await db.prisma.webhookDelivery.findFirst({ where: { id, webhook: { ownerId: userId } } });
  return delivery as Delivery | null;
}

/**
 * Queues delivery `id` with a new series of retries. It is sent at once, or when a paused webhook resumes.
 */
export async function redeliverWebhookEvent(db: Database, { userId }: Viewer, id: string): Promise<Delivery> {
  if (getEntityType(id) !== 'WebhookDelivery') throw createNotFoundError('delivery', id);
  return db.transaction(async (tx) => {
    const [delivery] = await tx.query<Delivery>(sql`
      UPDATE webhook_deliveries d SET status = 'PENDING', retry_offset = d.attempts, next_attempt_at = d.created_at
      FROM webhooks w WHERE d.id = ${id} AND w.id = d.webhook_id AND w.owner_id = ${userId}
      RETURNING d.id, d.webhook_id, d.event, d.status, d.attempts, d.retry_offset, d.next_attempt_at,
        d.last_attempt_at, d.response_status, d.error, d.created_at`);
    if (!delivery) throw createNotFoundError('delivery', id);
    tx.signal(WEBHOOKS_TOPIC);
    return delivery;
  });
}
