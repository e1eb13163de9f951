// The configured embedding model, behind a circuit breaker: after a failure, no reply waits for the model until a
// background probe has succeeded.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Database } from '../db/database.ts';
import type { Conversation } from '../domain/records.ts';
import { MIN_UUID } from '../lib/ids.ts';
import type { Logger } from '../lib/log.ts';
import { countTokens } from '../lib/tokenizer/tokenizer.ts';
import type { Quotas } from '../lib/viewer.ts';
import { resolveOpenAiModel } from '../providers/openai-model.ts';
import type { Providers } from '../providers/providers.ts';
import { isWithinTokenQuotas, MIN_TOKEN_REQUEST } from '../quotas/quotas.ts';
import { recordAuxiliaryUsage } from '../usage/record.ts';
import { REFERENCE_TEXTS } from './relevance.ts';
import { InputRejectedError, REQUEST_TIMEOUT_MS, requestEmbeddings } from './request.ts';

export interface EmbeddingSettings {
  /** `provider/model`. */
  model: string;
  dimensions?: number;
  /** The longest time that a reply waits for the model. */
  timeoutMs: number;
}

/** Vectors are comparable only within one space. */
export interface VectorSpace {
  /** A hash of the model's id and `dimensions`. */
  id: string;
  dimensions: number;
  referenceVectors: Float32Array[];
}

interface EmbedderServices {
  db: Database;
  logger: Logger;
  providers: Providers;
  quotas: Quotas;
}

type BilledConversation = Pick<Conversation, 'id' | 'ownerId' | 'endUserId'>;

const ANONYMOUS_CONVERSATION = { id: MIN_UUID, ownerId: MIN_UUID, endUserId: null };
const BACKOFF = { minMs: 1000, maxMs: 5 * 60 * 1000 };
/** Indexing stops at this share of each token quota, so that it cannot use up the tokens for replies. */
const INDEXING_QUOTA_SHARE = 0.5;
const MAX_CACHED_QUERIES = 256;

export class Embedder {
  readonly #services: EmbedderServices;
  readonly #settings: EmbeddingSettings;
  /** Every step, retry and reroll of a reply has the same query. */
  readonly #queryVectors = new LRUCache<string, Float32Array>({ max: MAX_CACHED_QUERIES });
  #space: VectorSpace | null = null;
  #backoffMs = 0;
  #lastFailureTime = 0;

  constructor(services: EmbedderServices, settings: EmbeddingSettings) {
    this.#services = services;
    this.#settings = settings;
  }

  /** Null while the model is unavailable. */
  get space(): VectorSpace | null {
    return this.#space;
  }

  /** Embeds the reference texts, if the model is unavailable and its backoff has ended. */
  async probeModel(stopSignal?: AbortSignal): Promise<void> {
    if (this.#space || Date.now() < this.#lastFailureTime + this.#backoffMs) return;
    const { model, timeoutMs } = this.#settings;
    const startTime = performance.now();
    try {
      // `timeoutMs` does not abort the probe, because a local server may first have to load the model.
      const referenceVectors = await this.#requestVectors(
        ANONYMOUS_CONVERSATION,
        REFERENCE_TEXTS,
        stopSignal,
      );
      if (performance.now() - startTime > timeoutMs)
        throw new Error(`${model} took longer than EMBEDDING_TIMEOUT_SECONDS (${timeoutMs / 1000}).`);
      const dimensions = referenceVectors[0]!.length;
      this.#space = {
        id: hash('sha256', `${model} ${dimensions}`).slice(0, 12),
        dimensions,
        referenceVectors,
      };
    } catch (error) {
      if (!stopSignal?.aborted) this.#markUnavailable(error);
    }
  }

  /** Returns null if the token quota is used up, or if the model fails or exceeds `timeoutMs`. */
  async embedQuery(
    space: VectorSpace,
    conversation: BilledConversation,
    text: string,
  ): Promise<Float32Array | null> {
    const { db, quotas } = this.#services;
    const key = hash('sha256', `${space.id} ${conversation.id} ${text}`);
    const cachedVector = this.#queryVectors.get(key);
    if (cachedVector) return cachedVector;
    if (!(await isWithinTokenQuotas(db, quotas, conversation, MIN_TOKEN_REQUEST))) return null;
    try {
      const signal = AbortSignal.timeout(this.#settings.timeoutMs);
      const [vector] = await this.#requestVectors(conversation, [text], signal, space);
      this.#queryVectors.set(key, vector);
      return vector!;
    } catch (error) {
      // One user's text must not make the model unavailable to the others.
      const isCausedByText = error instanceof InputRejectedError && !error.isServerError;
      if (this.#space && !isCausedByText) this.#markUnavailable(error);
      return null;
    }
  }

  /** Returns null if `texts` exceed the indexing share of a token quota, or if the model fails. */
  async embedPassages(
    space: VectorSpace,
    conversation: BilledConversation,
    texts: string[],
    stopSignal?: AbortSignal,
  ): Promise<Float32Array[] | null> {
    const { db, quotas } = this.#services;
    const request = { tokens: await countTokens(texts.join('\n')), share: INDEXING_QUOTA_SHARE };
    if (!(await isWithinTokenQuotas(db, quotas, conversation, request))) return null;
    const embedBatch = async (batch: string[]): Promise<Float32Array[]> => {
      try {
        return await this.#requestVectors(conversation, batch, stopSignal, space);
      } catch (error) {
        if (!(error instanceof InputRejectedError)) throw error;
      }
      const middle = batch.length >> 1;
      if (middle > 0)
        return [...(await embedBatch(batch.slice(0, middle))), ...(await embedBatch(batch.slice(middle)))];
      // This throws if the model rejects every text. Otherwise the text gets a zero vector, which matches nothing.
      await this.#requestVectors(ANONYMOUS_CONVERSATION, REFERENCE_TEXTS.slice(0, 1), stopSignal);
      return [new Float32Array(space.dimensions)];
    };
    return embedBatch(texts).catch((error: unknown) => {
      if (this.#space && !stopSignal?.aborted) this.#markUnavailable(error);
      return null;
    });
  }

  /** Records the request's usage. Throws if a vector is not in `space`. */
  async #requestVectors(
    conversation: BilledConversation,
    input: string[],
    signal?: AbortSignal,
    space?: VectorSpace,
  ): Promise<Float32Array[]> {
    const { db, providers } = this.#services;
    const { model, dimensions } = this.#settings;
    const { endpoint, model: name } = await resolveOpenAiModel(providers, 'EMBEDDING_MODEL', model);
    const { vectors, usage } = await requestEmbeddings(
      endpoint,
      { model: name, input, dimensions },
      AbortSignal.any([AbortSignal.timeout(REQUEST_TIMEOUT_MS), ...(signal ? [signal] : [])]),
    );
    await recordAuxiliaryUsage(db, conversation, model, usage);
    const expectedLength = space?.dimensions ?? vectors[0]!.length;
    const otherVector = vectors.find(({ length }) => length !== expectedLength);
    if (otherVector)
      throw new Error(`${model} returned ${otherVector.length} dimensions; expected ${expectedLength}.`);
    return vectors;
  }

  /** The backoff doubles unless the previous failure is old, so a model that only passes probes delays few replies. */
  #markUnavailable(err: unknown): void {
    const isRepeated = Date.now() - this.#lastFailureTime < 2 * BACKOFF.maxMs;
    this.#backoffMs = isRepeated ? Math.min(2 * this.#backoffMs, BACKOFF.maxMs) : BACKOFF.minMs;
    this.#lastFailureTime = Date.now();
    this.#space = null;
    this.#services.logger.warn(
      { err, retryAfterMs: this.#backoffMs },
      'The embedding model failed. Recall is lexical until it recovers',
    );
  }
}
