import { setTimeout as sleep } from 'node:timers/promises';
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database } from '../db/database.ts';
import { empty, sql } from '../db/sql.ts';
import type { TextChunk } from '../domain/swipe-content.ts';
import type { Logger } from '../lib/log.ts';
import type { ReplyLease } from './leases.ts';
import type { ReplyRun } from './run.ts';

const RETRY_DELAY_MS = 200;
const MAX_BATCH_DELAY_MS = 6;

type LeasedChunk = { lease: ReplyLease; chunk: TextChunk };

const CHUNK_COLUMNS: Columns<LeasedChunk> = {
  swipe_id: ['uuid', ({ lease }) => lease.swipeId],
  run_id: ['uuid', ({ lease }) => lease.runId],
  part: ['int', ({ chunk }) => chunk.part],
  start: ['int', ({ chunk }) => chunk.start],
  reasoning: ['boolean', ({ chunk }) => chunk.reasoning],
  text: ['text', ({ chunk }) => chunk.text],
};

/**
 * Stores the chunks of runs that hold their lease, and returns the ids of the other runs. The row lock
 * prevents the lease's deletion until the commit. A lease that is being deleted is skipped, so that a frozen
 * instance cannot block every reply. Only a retry (`isRetry`) pays for `ON CONFLICT`.
 */
async function insertChunks(db: Database, chunks: LeasedChunk[], isRetry: boolean): Promise<Set<string>> {
  const rejectedRows = await db.urgentQuery<{ runId: string }>(sql`
    WITH offered AS MATERIALIZED (
      SELECT given.*, (
        SELECT conversation_id FROM leases WHERE swipe_id = given.swipe_id AND run_id = given.run_id
        ${db.embedded ? empty : sql`FOR KEY SHARE SKIP LOCKED`}) AS conversation_id
      FROM ${buildRowTable('given', CHUNK_COLUMNS, chunks)}
    ), stored AS (
      INSERT INTO chunks (swipe_id, part, start, conversation_id, reasoning, text)
      SELECT swipe_id, part, start, conversation_id, reasoning, text FROM offered WHERE conversation_id IS NOT NULL
      ${isRetry ? sql`ON CONFLICT DO NOTHING` : empty})
    SELECT run_id FROM offered WHERE conversation_id IS NULL`);
  return new Set(rejectedRows.map(({ runId }) => runId));
}

/** Group commit: the text that all running replies buffer during one write is stored by the next. */
export class ChunkWriter {
  readonly #db: Database;
  readonly #logger: Logger;
  readonly #publish: (runs: ReplyRun[]) => void;
  readonly #pendingRuns = new Set<ReplyRun>();
  #isWriting = false;
  #isFailing = false;

  constructor(db: Database, logger: Logger, publish: (runs: ReplyRun[]) => void) {
    this.#db = db;
    this.#logger = logger;
    this.#publish = publish;
  }

  schedule(run: ReplyRun): void {
    this.#pendingRuns.add(run);
    if (this.#isWriting) return;
    this.#isWriting = true;
    // Deferred, so that the batch includes all text received in this event loop iteration.
    setImmediate(() => void this.#drainQueue());
  }

  async #drainQueue(): Promise<void> {
    while (this.#pendingRuns.size > 0) {
      const runs = [...this.#pendingRuns].filter((run) => !run.isLeaseLost && !run.buffer.isStored);
      this.#pendingRuns.clear();
      if (runs.length > 0) await this.#writeBatch(runs);
      // Under load, a short delay makes batches several times larger and frees the database for other
      // queries.
      if (runs.length > 2) await sleep(Math.min(runs.length - 2, MAX_BATCH_DELAY_MS));
    }
    this.#isWriting = false;
  }

  async #writeBatch(runs: ReplyRun[]): Promise<void> {
    const isRetry = runs.some(({ buffer }) => buffer.hasUnconfirmedWrite);
    const chunks = runs.flatMap(({ lease, buffer }) =>
      buffer.beginWrite().map((chunk) => ({ lease, chunk })),
    );
    const rejectedRunIds = await insertChunks(this.#db, chunks, isRetry).catch((err: unknown) => {
      if (!this.#isFailing)
        this.#logger.error({ err }, 'Replies cannot be stored, and are held back until they can');
      for (const run of runs) run.reportWriteFailure(err);
    });
    this.#isFailing = !rejectedRunIds;
    const storedRuns: ReplyRun[] = [];
    for (const run of runs) {
      // If the lease is permanently lost, the next renewal detects it and the retries stop.
      if (!rejectedRunIds || rejectedRunIds.has(run.lease.runId))
        setTimeout(() => this.schedule(run), RETRY_DELAY_MS).unref();
      else storedRuns.push(run);
    }
    for (const run of storedRuns) run.confirmWrite();
    this.#publish(storedRuns);
  }
}
