// The background jobs and their intervals.
import type { Accounts } from '../accounts/accounts.ts';
import { deleteExpiredSignIns } from '../accounts/sign-ins.ts';
import { purgeDeletedCharacters } from '../characters/characters.ts';
import type { Database } from '../db/database.ts';
import type { UserLimits } from '../domain/user-limits.ts';
import { indexNextBatch, type EmbeddingServices } from '../embeddings/indexer.ts';
import { expireEvents } from '../events/log.ts';
import type { FileService } from '../files/files.ts';
import {
  countConversationBatch,
  DELETION_PURGE_JOB,
  expireTemporaryConversation,
  indexTitleBatch,
  PURGE_JOB,
  purgeConversationBatch,
  purgeExpiredDeletionBatch,
} from '../history/index.ts';
import { expireIdempotencyKeys } from '../idempotency/idempotency.ts';
import type { Logger } from '../lib/log.ts';
import { mergeStorageChanges } from '../quotas/totals.ts';
import { COUNTER_SYNC_INTERVAL_MS } from '../rate-limit/counters.ts';
import type { RateLimiter } from '../rate-limit/rate-limiter.ts';
import { LEASE_RENEWAL_INTERVAL_MS } from '../replies/leases.ts';
import type { ReplyRunner } from '../replies/runner.ts';
import { SearchIndexer } from '../search/indexer.ts';
import { purgeShareBatch } from '../shares/shares.ts';
import type { ToolRegistry } from '../tools/registry.ts';
import { IMPORT_JOB, runNextImport } from '../transfer/import/importer.ts';
import type { WebhookDispatcher } from '../webhooks/dispatcher.ts';
import { releaseAllLeases } from '../webhooks/queue.ts';
import { WEBHOOKS_TOPIC } from '../webhooks/webhooks.ts';
import { purgeUserBatch, USER_PURGE_JOB } from './purge-users.ts';
import type { JobScheduler } from './scheduler.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const WEBHOOK_JOB = 'dispatch webhooks';

interface JobServices extends EmbeddingServices {
  config: { eventRetentionMs: number; temporaryIdleMs: number; userLimits: UserLimits };
  logger: Logger;
  db: Database;
  accounts: Accounts;
  files: FileService;
  rateLimiter: RateLimiter;
  replies: ReplyRunner;
  scheduler: JobScheduler;
  tools: ToolRegistry;
  webhookDispatcher: WebhookDispatcher;
}

/** The only job that `threadkeep import` needs. */
export function scheduleImportJob({ config, logger, db, files, scheduler }: JobServices): void {
  scheduler.schedule(IMPORT_JOB, 5 * SECOND, (stopSignal) =>
    runNextImport({ db, files, logger, quotas: config.userLimits }, stopSignal),
  );
}

export async function scheduleWebhookJob({
  db,
  scheduler,
  webhookDispatcher,
}: Pick<JobServices, 'db' | 'scheduler' | 'webhookDispatcher'>): Promise<void> {
  if (db.embedded) await releaseAllLeases(db);
  db.signals.listen(WEBHOOKS_TOPIC, () => {
    webhookDispatcher.invalidateWebhookList();
    scheduler.runNow(WEBHOOK_JOB);
  });
  scheduler.schedule(WEBHOOK_JOB, 10 * SECOND, () => webhookDispatcher.syncWorkers());
}

/** Starts every job. Only `threadkeep serve` calls this. */
export async function scheduleServerJobs(services: JobServices): Promise<void> {
  const { config, db, accounts, files, rateLimiter, replies, scheduler, tools } = services;
  const indexer = new SearchIndexer(services);

  scheduler.schedule('renew leases', LEASE_RENEWAL_INTERVAL_MS, () => replies.renewLeases());
  scheduler.schedule('end abandoned replies', 2 * SECOND, () => replies.endAbandonedReplies());
  scheduler.schedule('check open credentials', 30 * SECOND, () =>
    accounts.credentialWatcher.runPeriodicChecks(),
  );
  scheduler.schedule('sync rate-limit counters', COUNTER_SYNC_INTERVAL_MS, () => rateLimiter.counters.sync());
  scheduler.schedule('check MCP servers', 10 * SECOND, () => tools.refreshServers());
  scheduler.schedule('index for search', SECOND, (stopSignal) => indexer.runJob(stopSignal));
  scheduler.schedule('build search directories', SECOND, () => indexer.buildNextDirectoryPages());
  scheduler.schedule('index titles', 5 * SECOND, () => indexTitleBatch(db));
  scheduler.schedule('count conversations', 5 * SECOND, () => countConversationBatch(db));
  scheduler.schedule('merge storage changes', SECOND, () => mergeStorageChanges(db));
  if (services.embedder)
    scheduler.schedule('embed passages', SECOND, (stopSignal) => indexNextBatch(services, stopSignal));
  scheduleImportJob(services);
  await scheduleWebhookJob(services);

  scheduler.schedule(USER_PURGE_JOB, 10 * SECOND, () => purgeUserBatch(db, files));
  scheduler.schedule(PURGE_JOB, 10 * SECOND, () => purgeConversationBatch(db));
  scheduler.schedule(DELETION_PURGE_JOB, MINUTE, () => purgeExpiredDeletionBatch(db));
  scheduler.schedule('purge shares', 10 * SECOND, () => purgeShareBatch(db));
  scheduler.schedule('purge characters', 10 * MINUTE, () => purgeDeletedCharacters(db));
  scheduler.schedule('purge files', 10 * MINUTE, (stopSignal) => files.removeUnusedFiles(stopSignal));

  scheduler.schedule('expire temporary conversations', Math.min(MINUTE, config.temporaryIdleMs / 4), () =>
    expireTemporaryConversation(db, config.temporaryIdleMs),
  );
  scheduler.schedule('expire events', MINUTE, () => expireEvents(db, config.eventRetentionMs));
  scheduler.schedule('expire idempotency keys', 10 * MINUTE, () => expireIdempotencyKeys(db));
  scheduler.schedule('expire sign-ins', 60 * MINUTE, () => deleteExpiredSignIns(db));
}
