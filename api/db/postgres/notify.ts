import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { Logger } from '../../lib/log.ts';
import { runStatement } from '../connection.ts';
import type { ConnectionPool } from '../pool.ts';
import { SignalHub } from '../signals.ts';
import { sql, type Sql } from '../sql.ts';
import { acquireSharedDatabaseLock } from './presence.ts';

const CHANNEL = 'threadkeep';
/** A NOTIFY payload must be under 8,000 bytes, including the sender's id. */
const MAX_TOPIC_BYTES = 7900;
const HEARTBEAT_INTERVAL_MS = 5000;
const RECONNECT_DELAY_MS = 500;

/**
 * Sends signals between instances with LISTEN/NOTIFY. A payload is the sender's id and the topics, one per
 * line.
 */
export class NotifyHub extends SignalHub {
  readonly #id = randomUUID();
  readonly #pool: ConnectionPool;
  readonly #config: pg.ClientConfig;
  readonly #pendingTopics = new Set<string>();
  #isSending = false;
  #isClosed = false;
  #listener: pg.Client | undefined;

  constructor(pool: ConnectionPool, listenConfig: pg.ClientConfig, logger: Logger) {
    super(logger);
    this.#pool = pool;
    this.#config = { ...listenConfig, query_timeout: HEARTBEAT_INTERVAL_MS, pipeline: true };
  }

  override buildNotifyStatement(topics: Iterable<string>): Sql {
    const payloads: string[] = [];
    let remainingBytes = 0;
    for (const topic of topics) {
      const size = Buffer.byteLength(topic) + 1;
      if (size > remainingBytes) {
        payloads.push(this.#id);
        remainingBytes = MAX_TOPIC_BYTES;
      }
      payloads[payloads.length - 1] += `\n${topic}`;
      remainingBytes -= size;
    }
    return sql`SELECT pg_notify(${CHANNEL}, payload) FROM unnest(${payloads}::text[]) AS payload`;
  }

  override notifyOtherInstances(topics: string[]): void {
    for (const topic of topics) this.#pendingTopics.add(topic);
    if (!this.#isSending) void this.#sendPendingTopics();
  }

  /** Sends one statement at a time. Topics that arrive meanwhile are batched into the next. */
  async #sendPendingTopics(): Promise<void> {
    this.#isSending = true;
    while (this.#pendingTopics.size > 0 && !this.#isClosed) {
      const topics = [...this.#pendingTopics];
      this.#pendingTopics.clear();
      try {
        await runStatement(this.#pool, this.buildNotifyStatement(topics));
      } catch {
        for (const topic of topics) this.#pendingTopics.add(topic);
        await sleep(RECONNECT_DELAY_MS, undefined, { ref: false });
      }
    }
    this.#isSending = false;
  }

  /** Rejects if the connection fails. After a successful call, it reconnects automatically. */
  async connect(): Promise<void> {
    const client = (this.#listener = new pg.Client(this.#config));
    // Every error is followed by 'end'.
    client.on('error', () => void client.end());
    client.on('notification', ({ payload = '' }) => {
      const [sender, ...topics] = payload.split('\n');
      if (sender !== this.#id) this.wake(topics);
    });
    try {
      await client.connect();
      await acquireSharedDatabaseLock(client);
      await client.query(`LISTEN ${CHANNEL}`);
    } catch (error) {
      void client.end();
      throw error;
    }

    // Detects a half-open connection, which an idle listener would never notice.
    const heartbeat = setInterval(
      () => void client.query('SELECT').catch(() => client.end()),
      HEARTBEAT_INTERVAL_MS,
    );
    client.once('end', () => {
      clearInterval(heartbeat);
      if (!this.#isClosed) void this.#reconnect();
    });
    this.wakeAll();
  }

  async #reconnect(): Promise<void> {
    this.logger.warn('The connection that listens to other instances was lost. Reconnecting.');
    while (!this.#isClosed) {
      try {
        await this.connect();
        return this.logger.info('Listening to other instances again.');
      } catch {
        await sleep(RECONNECT_DELAY_MS, undefined, { ref: false });
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#listener?.end();
  }
}
