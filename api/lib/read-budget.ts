// Bounds the memory of reads. An operation reserves bytes before it loads them, and holds them until
// its response is delivered. All operations of one caller share a pool, and wait while it is full.
import { ApiError } from './errors.ts';
import { LIMITS } from './limits.ts';

export interface ReadBudget {
  /** For content of known size. Resolves when it may be loaded, or rejects with LIMIT_EXCEEDED. */
  reserve(byteCount: number): Promise<void>;
  /** For content of unknown size. Holds `estimatedBytes` during `load`, and the measured size afterwards. */
  read<Result>(
    estimatedBytes: number,
    load: () => Promise<Result>,
    measure: (result: Result) => number,
  ): Promise<Result>;
}

/** For callers that bound their own reads, such as background jobs. */
export const UNLIMITED_BUDGET: ReadBudget = {
  reserve: () => Promise.resolve(),
  read: (_estimatedBytes, load) => load(),
};

/** Longer than the WebSocket heartbeat timeout, so a disconnected device does not fail its user's other requests. */
export const POOL_WAIT_TIMEOUT_MS = 60_000;
/** An imported message can exceed `LIMITS.operationBytes` by itself, and must remain readable. */
const LARGEST_READ_MULTIPLIER = 3;

interface Pool {
  /** In order of first reservation. */
  running: Set<OperationBudget>;
  heldBytes: number;
  /** The part of `heldBytes` that belongs to finished operations. */
  undeliveredBytes: number;
  isAdmissionScheduled: boolean;
}

interface Reservation {
  byteCount: number;
  isEstimate: boolean;
  resolve(): void;
  reject(error: ApiError): void;
}

const pools = new Map<string, Pool>();

function createPool(): Pool {
  return { running: new Set(), heldBytes: 0, undeliveredBytes: 0, isAdmissionScheduled: false };
}

/** The budget of one query, mutation or subscription event. Call `finish`, then `release`. */
export class OperationBudget implements ReadBudget {
  /** Once set, every further reservation rejects with it. */
  error: ApiError | undefined;
  readonly #callerId: string;
  readonly #queue: Reservation[] = [];
  #pool: Pool | undefined;
  #timer: NodeJS.Timeout | undefined;
  #state: 'running' | 'finished' | 'released' = 'running';
  /** Content that is loaded, or reserved by its known size. */
  #contentBytes = 0;
  #largestReadBytes = 0;
  /** Estimates of the reads in progress. */
  #estimatedBytes = 0;
  #heldBytes = 0;

  constructor(callerId: string) {
    this.#callerId = callerId;
  }

  get maxBytes(): number {
    return Math.max(LIMITS.operationBytes, LARGEST_READ_MULTIPLIER * this.#largestReadBytes);
  }

  /** False if `finish` and `release` have nothing to do. */
  get isInPool(): boolean {
    return this.#pool !== undefined;
  }

  async reserve(byteCount: number): Promise<void> {
    this.#largestReadBytes = Math.max(this.#largestReadBytes, byteCount);
    this.#addContent(byteCount);
    await this.#acquire(byteCount, false);
    if (this.error) throw this.error;
  }

  async read<Result>(
    estimatedBytes: number,
    load: () => Promise<Result>,
    measure: (result: Result) => number,
  ): Promise<Result> {
    await this.#acquire(estimatedBytes, true);
    try {
      const result = await load();
      this.charge(measure(result));
      return result;
    } finally {
      this.#estimatedBytes -= estimatedBytes;
      this.#hold(-estimatedBytes);
    }
  }

  /** Counts bytes without waiting for the pool. Throws if the operation has exceeded its limit. */
  charge(byteCount: number): void {
    this.#addContent(byteCount);
    if (this.error) throw this.error;
    this.#hold(byteCount);
  }

  /** A response repeats the content that was read, so only the difference is reserved. */
  async reserveResponse(byteCount: number): Promise<void> {
    const extraBytes = byteCount - this.#contentBytes;
    if (extraBytes <= 0) return;
    this.#addContent(extraBytes);
    await this.#acquire(extraBytes, false);
  }

  /** The operation has its result. Its bytes stay held until `release`. */
  finish(): void {
    if (this.#state !== 'running') return;
    this.#state = 'finished';
    if (!this.#pool) return;
    this.#pool.running.delete(this);
    this.#pool.undeliveredBytes += this.#heldBytes;
    this.#updatePool(this.#pool);
  }

  release(): void {
    this.finish();
    this.#hold(-this.#heldBytes);
    this.#state = 'released';
    if (this.#queue.length > 0) this.#fail('The operation ended before this read started.');
  }

  #addContent(byteCount: number): void {
    this.#contentBytes += byteCount;
    if (this.#contentBytes <= this.maxBytes || this.error) return;
    this.#fail(
      `The operation reads or returns more than ${this.maxBytes.toLocaleString('en')} bytes. Request smaller pages or fewer fields.`,
    );
  }

  #fail(message: string): void {
    const error = (this.error ??= new ApiError('LIMIT_EXCEEDED', message));
    clearTimeout(this.#timer);
    for (const reservation of this.#queue.splice(0)) reservation.reject(error);
  }

  #joinPool(): Pool {
    if (!this.#pool) {
      this.#pool = pools.getOrInsertComputed(this.#callerId, createPool);
      this.#pool.running.add(this);
    }
    return this.#pool;
  }

  #hold(byteCount: number): void {
    if (byteCount === 0 || this.#state === 'released' || (this.#state === 'finished' && !this.#pool)) return;
    const pool = this.#joinPool();
    this.#heldBytes += byteCount;
    pool.heldBytes += byteCount;
    if (this.#state === 'finished') pool.undeliveredBytes += byteCount;
    if (byteCount < 0) this.#updatePool(pool);
  }

  #acquire(byteCount: number, isEstimate: boolean): Promise<void> | undefined {
    if (this.#state !== 'running') this.#fail('The operation ended before this read started.');
    if (this.error) return Promise.reject(this.error);
    if (this.#queue.length === 0 && this.#tryAcquire(byteCount, isEstimate)) return undefined;
    if (this.#queue.length === 0) this.#timer = setTimeout(() => this.#failByTimeout(), POOL_WAIT_TIMEOUT_MS);
    return new Promise((resolve, reject) => this.#queue.push({ byteCount, isEstimate, resolve, reject }));
  }

  #failByTimeout(): void {
    this.#fail(
      `Your other requests held the limit of ${LIMITS.pendingResponseBytes.toLocaleString('en')} bytes for ${POOL_WAIT_TIMEOUT_MS / 1000} s. Read their responses, or send fewer at once.`,
    );
  }

  /** The oldest running operation may overfill the pool. Otherwise operations could wait for each other. */
  #tryAcquire(byteCount: number, isEstimate: boolean): boolean {
    const pool = this.#joinPool();
    const capacity = LIMITS.pendingResponseBytes;
    const isAdmitted =
      pool.heldBytes + byteCount <= capacity ||
      (pool.running.values().next().value === this &&
        pool.undeliveredBytes < capacity &&
        (this.#estimatedBytes === 0 || this.#estimatedBytes + byteCount <= capacity));
    if (!isAdmitted) return false;
    if (isEstimate) this.#estimatedBytes += byteCount;
    this.#hold(byteCount);
    return true;
  }

  #admitQueued(): void {
    const blockedIndex = this.#queue.findIndex((each) => !this.#tryAcquire(each.byteCount, each.isEstimate));
    const admittedReservations = this.#queue.splice(0, blockedIndex < 0 ? Infinity : blockedIndex);
    if (this.#queue.length === 0) clearTimeout(this.#timer);
    else if (admittedReservations.length > 0) this.#timer?.refresh();
    for (const reservation of admittedReservations) reservation.resolve();
  }

  /** Admits once per turn of the event loop, so that the admitted lookups share a batch. */
  #updatePool(pool: Pool): void {
    if (pool.running.size === 0) {
      if (pool.heldBytes === 0 && pools.get(this.#callerId) === pool) pools.delete(this.#callerId);
    } else if (!pool.isAdmissionScheduled) {
      pool.isAdmissionScheduled = true;
      setImmediate(() => {
        pool.isAdmissionScheduled = false;
        for (const budget of pool.running) if (budget.#queue.length > 0) budget.#admitQueued();
      });
    }
  }
}
