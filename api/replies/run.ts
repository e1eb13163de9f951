import { DiskFullError } from '../db/errors.ts';
import type { Part } from '../domain/parts.ts';
import type { Swipe } from '../domain/records.ts';
import { packParts } from '../domain/swipe-content.ts';
import { LIMITS } from '../lib/limits.ts';
import type { DeltaListener } from '../providers/model.ts';
import type { ReplyLease } from './leases.ts';
import { ReplyBuffer } from './reply-buffer.ts';
import { SIZE_LIMIT_RESULT, type ReplyResult } from './result.ts';
import type { ReplyStep } from './steps.ts';

/** Receives a reply's content while it is generated. */
export interface ReplyOutput {
  signal: AbortSignal;
  onDelta: DeltaListener;
  /** `partIndex` defaults to the end of the reply. Returns undefined if the run has lost its lease. */
  saveStep(step: Omit<ReplyStep, 'partIndex'> & { partIndex?: number }): Promise<Swipe | undefined>;
}

export type ReplyProducer = (output: ReplyOutput) => Promise<ReplyResult>;

/** A reply that this instance is running. */
export class ReplyRun {
  readonly lease: ReplyLease;
  buffer: ReplyBuffer;
  /** The result to store if this instance aborted the provider request. */
  abortResult: ReplyResult | undefined;
  /**
   * True once no more text can be written: the reply was ended elsewhere, deleted, or stopped on a full disk.
   */
  isLeaseLost = false;
  readonly #controller = new AbortController();
  readonly #failureListeners: ((error: unknown) => void)[] = [];
  #bytes: number;
  #onSettled: (() => void) | undefined;

  constructor(lease: ReplyLease, parts: Part[]) {
    this.lease = lease;
    this.buffer = new ReplyBuffer(parts);
    this.#bytes = packParts(parts).bytes;
  }

  /** Resets the buffer to follow `parts`, which `saveStep` has stored. */
  resumeFrom(parts: Part[]): void {
    this.buffer = new ReplyBuffer(parts);
    this.#bytes = packParts(parts).bytes;
    if (this.#bytes > LIMITS.messageBytes) this.abort(SIZE_LIMIT_RESULT);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  addDelta(type: 'text' | 'reasoning', delta: string): void {
    this.#bytes += Buffer.byteLength(delta);
    if (this.#bytes > LIMITS.messageBytes) this.abort(SIZE_LIMIT_RESULT);
    else this.buffer.addDelta(type === 'reasoning', delta);
  }

  abort(result: ReplyResult): void {
    this.abortResult ??= result;
    this.#controller.abort();
  }

  markLeaseLost(): void {
    this.isLeaseLost = true;
    this.abort({ status: 'STOPPED' });
    this.#onSettled?.();
  }

  confirmWrite(): void {
    this.buffer.confirmWrite();
    if (this.buffer.isStored) this.#onSettled?.();
  }

  /**
   * Reports a failed write that will be retried. A stopped run does not wait for disk space: it discards its
   * unstored text, which no subscriber has received, and proceeds to store its result.
   */
  reportWriteFailure(error: unknown): void {
    if (error instanceof DiskFullError && this.abortResult?.status === 'STOPPED' && !this.isLeaseLost)
      this.markLeaseLost();
    else for (const listener of this.#failureListeners.splice(0)) listener(error);
  }

  /** Rejects with the next write error that prevents the run from ending. */
  rejectOnWriteFailure(): Promise<never> {
    return new Promise((_resolve, reject) => this.#failureListeners.push(reject));
  }

  /** Resolves when all buffered text is stored or the lease is lost. */
  async waitUntilStored(): Promise<void> {
    if (!this.buffer.isStored && !this.isLeaseLost)
      await new Promise<void>((resolve) => (this.#onSettled = resolve));
  }
}
