import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../db/sql.ts';
import type { FileServices } from '../files/files.ts';
import { ROW_OVERHEAD_BYTES, SEARCH_BATCH_BYTES } from '../history/index.ts';
import { MAX_UUID } from '../lib/ids.ts';
import { readTerms, storeBlock, type IndexedSwipe } from './blocks.ts';
import { buildDirectoryPages } from './directories.ts';
import { findNextOwner, listPlannedSwipes, planBlock } from './plan.ts';
import { MAX_SLOTS } from './postings.ts';

/**
 * Every swipe costs at least `ROW_OVERHEAD_BYTES`, so a block of this size has at most `MAX_SLOTS` swipes.
 */
const MAX_BLOCK_BYTES = MAX_SLOTS * ROW_OVERHEAD_BYTES;
const DELAY_MS_PER_REPLY = 1;
const MAX_REPLIES_COUNTED = 200;

/** Indexes the backlog and rebuilds blocks that contain deleted text, round-robin across users. */
export class SearchIndexer {
  readonly #services: FileServices;
  readonly #blockBytes: number;
  #lastOwnerId = MAX_UUID;
  /** True if a block of the current round over all users left work for its user. */
  #hasLeftWork = false;

  constructor(services: FileServices, blockBytes = MAX_BLOCK_BYTES) {
    this.#services = services;
    this.#blockBytes = blockBytes;
  }

  /**
   * Builds one block, and returns true if the next should follow at once. After a round that left no work, new writes
   * accumulate until the next call, because many tiny blocks would each be merged several times.
   */
  async runJob(signal: AbortSignal): Promise<boolean> {
    if (!(await this.buildNextBlock(signal))) return false;
    if (await findNextOwner(this.#services.db, this.#lastOwnerId)) return true;
    const hasLeftWork = this.#hasLeftWork;
    this.#hasLeftWork = false;
    return hasLeftWork;
  }

  /** Builds one block. Returns false if there was no work or `signal` was aborted. */
  async buildNextBlock(signal?: AbortSignal): Promise<boolean> {
    const { db } = this.#services;
    const ownerId = await this.#selectNextOwner();
    if (!ownerId) return false;
    const plan = await planBlock(db, ownerId, this.#blockBytes);
    this.#hasLeftWork ||= plan.leavesWork;
    const swipes: IndexedSwipe[] = [];
    for (const swipeIds of await listPlannedSwipes(db, plan, SEARCH_BATCH_BYTES)) {
      if (signal?.aborted) return false;
      swipes.push(...(await readTerms(this.#services, swipeIds)));
      await this.#throttle();
    }
    await storeBlock(db, plan, swipes);
    return true;
  }

  /** Builds a few pages of a directory. Returns false if there was no work. */
  async buildNextDirectoryPages(): Promise<boolean> {
    const hasWork = await buildDirectoryPages(this.#services.db, this.#blockBytes / 2);
    if (hasWork) await this.#throttle();
    return hasWork;
  }

  async #selectNextOwner(): Promise<string | undefined> {
    const startedFromBeginning = this.#lastOwnerId === MAX_UUID;
    const ownerId = await findNextOwner(this.#services.db, this.#lastOwnerId);
    this.#lastOwnerId = ownerId ?? MAX_UUID;
    return ownerId ?? (startedFromBeginning ? undefined : this.#selectNextOwner());
  }

  /**
   * Sleeps in proportion to the number of running replies. The delay is capped so that a busy server still
   * indexes.
   */
  async #throttle(): Promise<void> {
    const [running] = await this.#services.db.query<{ count: number }>(
      sql`SELECT count(*) FROM (SELECT FROM leases LIMIT ${MAX_REPLIES_COUNTED}) counted`,
    );
    if (running!.count > 0) await sleep(running!.count * DELAY_MS_PER_REPLY);
  }
}
