import type { Database } from '../db/database.ts';
import type { ModelPrice } from '../generated/client.ts';
import { createInputError, quoteValue } from '../lib/errors.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import { requireScope, type Viewer } from '../lib/viewer.ts';

export type { ModelPrice };

/** Prices are per million tokens, in a single currency of the administrator's choice. */
type PriceInput = Pick<ModelPrice, 'model' | 'input' | 'output'> & Partial<ModelPrice>;

const MAX_PRICE = 1e9;
/** Multiplies `input` if `cacheWrite` is null. Anthropic charges this for its default cache lifetime. */
export const DEFAULT_CACHE_WRITE_FACTOR = 1.25;

/** Usage is recorded with the provider name in lower case. The model name is case-sensitive. */
function normaliseModelId(modelId: string): string {
  return modelId.trim().replace(/^[^/]+/, (providerName) => providerName.toLowerCase());
}

export function listPrices(db: Database): Promise<ModelPrice[]> {
  return db.prisma.modelPrice.findMany({ orderBy: { model: 'asc' } });
}

export async function setPrice(db: Database, viewer: Viewer, price: PriceInput): Promise<ModelPrice> {
  requireScope(viewer, 'ADMIN');
  const model = normaliseModelId(price.model);
  assertInputAtMost('model', model.length, LIMITS.modelIdLength, 'characters');
  if (!/^[^/]+\/./.test(model))
    throw createInputError(
      `model must have the form provider/model, such as openai/gpt-5; received ${quoteValue(price.model)}.`,
      'model',
    );
  const amounts = {
    input: price.input,
    output: price.output,
    cachedInput: price.cachedInput ?? null,
    cacheWrite: price.cacheWrite ?? null,
  };
  for (const [inputPath, amount] of Object.entries(amounts)) {
    if (amount !== null && (amount < 0 || amount > MAX_PRICE))
      throw createInputError(
        `${inputPath} must be between 0 and ${MAX_PRICE.toLocaleString('en')}; received ${amount}.`,
        inputPath,
      );
  }
  return db.prisma.modelPrice.upsert({ where: { model }, create: { model, ...amounts }, update: amounts });
}

/** Returns the normalised form of `modelId`. */
export async function removePrice(db: Database, viewer: Viewer, modelId: string): Promise<string> {
  requireScope(viewer, 'ADMIN');
  const model = normaliseModelId(modelId);
  await db.prisma.modelPrice.deleteMany({ where: { model: { in: [modelId, model] } } });
  return model;
}
