import type { Database } from '../db/database.ts';
import { getEventsTopic } from '../events/log.ts';
import type { Logger } from '../lib/log.ts';
import type { SecretCipher } from '../lib/secret-cipher.ts';
import { buildPayload } from './payload.ts';
import {
  claimAttempt,
  listEnabledWebhooks,
  listOverdueWebhooks,
  recordAttempt,
  type Attempt,
} from './queue.ts';
import { toFailedResult, type DeliveryResult, type WebhookSender } from './sender.ts';

interface Worker {
  stopListening: () => void;
  timer?: NodeJS.Timeout;
  isRunning?: boolean;
  hasPendingWork?: boolean;
}

/**
 * Sends deliveries. Each webhook has its own worker, so a slow receiver delays no other webhook.
 * Every instance runs all workers, and a database lease allows one request at a time for each webhook.
 */
export class WebhookDispatcher {
  readonly #db: Database;
  readonly #logger: Logger;
  readonly #cipher: SecretCipher;
  readonly #sender: WebhookSender;
  readonly #workers = new Map<string, Worker>();
  readonly #activeRuns = new Set<Promise<void>>();
  #isWebhookListStale = true;

  constructor(db: Database, logger: Logger, cipher: SecretCipher, sender: WebhookSender) {
    this.#db = db;
    this.#logger = logger;
    this.#cipher = cipher;
    this.#sender = sender;
  }

  /** Makes the next `syncWorkers` call reload the enabled webhooks. */
  invalidateWebhookList(): void {
    this.#isWebhookListStale = true;
  }

  /**
   * Keeps one worker for each enabled webhook, and wakes those with work that no local signal or timer
   * covers.
   */
  async syncWorkers(): Promise<void> {
    if (this.#isWebhookListStale) await this.#reloadWorkers();
    if (this.#workers.size > 0)
      for (const { id } of await listOverdueWebhooks(this.#db)) this.#wakeWorker(id);
  }

  async #reloadWorkers(): Promise<void> {
    this.#isWebhookListStale = false;
    const webhooks = await listEnabledWebhooks(this.#db).catch((error: unknown) => {
      this.#isWebhookListStale = true;
      throw error;
    });
    const ids = new Set(webhooks.map(({ id }) => id));
    for (const id of this.#workers.keys()) if (!ids.has(id)) this.#removeWorker(id);
    for (const { id, ownerId } of webhooks.filter(({ id }) => !this.#workers.has(id))) {
      const stopListening = this.#db.signals.listen(getEventsTopic(ownerId), () => this.#wakeWorker(id));
      this.#workers.set(id, { stopListening });
    }
  }

  #removeWorker(id: string): void {
    const worker = this.#workers.get(id)!;
    worker.stopListening();
    clearTimeout(worker.timer);
    this.#workers.delete(id);
  }

  #wakeWorker(id: string): void {
    const worker = this.#workers.get(id);
    if (!worker) return;
    worker.hasPendingWork = true;
    if (worker.isRunning) return;
    const run = this.#runWorker(id, worker).finally(() => this.#activeRuns.delete(run));
    this.#activeRuns.add(run);
  }

  async #runWorker(id: string, worker: Worker): Promise<void> {
    worker.isRunning = true;
    try {
      while (worker.hasPendingWork && this.#workers.get(id) === worker) {
        worker.hasPendingWork = false;
        clearTimeout(worker.timer);
        const next = await claimAttempt(this.#db, id);
        if ('runId' in next) {
          await recordAttempt(this.#db, next, await this.#sendAttempt(next));
          worker.hasPendingWork = true;
        } else if (next.waitMs !== null) {
          worker.timer = setTimeout(() => this.#wakeWorker(id), next.waitMs).unref();
        }
      }
    } catch (err) {
      this.#logger.warn({ err, webhookId: id }, 'A webhook worker failed and will be retried');
    }
    worker.isRunning = false;
  }

  async #sendAttempt({ id, url, encryptedSecret, ownerId, event }: Attempt): Promise<DeliveryResult> {
    try {
      const secret = this.#cipher.decrypt(encryptedSecret, "The webhook's secret");
      return await this.#sender.send({
        id,
        url,
        secret,
        body: await buildPayload(this.#db, ownerId, event),
      });
    } catch (error) {
      return toFailedResult(error);
    }
  }

  async stop(): Promise<void> {
    for (const id of this.#workers.keys()) this.#removeWorker(id);
    this.#sender.close();
    await Promise.all(this.#activeRuns);
  }
}
