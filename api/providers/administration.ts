import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { ApiError, createInputError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { assertInputAtMost, LIMITS } from '../lib/limits.ts';
import type { SecretCipher } from '../lib/secret-cipher.ts';
import { requireScope, type Viewer } from '../lib/viewer.ts';
import type { ProviderKind } from './adapter.ts';
import { demoModel } from './demo.ts';
import { normalizeBaseUrl, validateApiKey } from './endpoints.ts';
import {
  getProvider,
  PROVIDERS_CHANGED,
  splitModelId,
  type Provider,
  type ProviderRegistry,
} from './registry.ts';
import type { ProviderSettings } from './settings.ts';

/** The fields of a provider that the API exposes. Never includes the API key. */
export interface ProviderView {
  name: string;
  kind: ProviderKind;
  baseUrl: string;
  hasKey: boolean;
  fromEnvironment: boolean;
  error: string | undefined;
}

export interface ProviderInput {
  name: string;
  kind: ProviderKind;
  baseUrl?: string | null;
  /** If null or omitted, the stored key is kept unless `baseUrl` changes. An empty string removes it. */
  apiKey?: string | null;
  /** If false, an existing provider with this name is a CONFLICT and is left unchanged. */
  overwrite?: boolean | null;
}

export interface ModelLimitsInput {
  model: string;
  contextWindow?: number | null;
  maxOutputTokens?: number | null;
}

async function toProviderView({
  endpoint,
  catalog,
  fromEnvironment,
  decryptionError,
}: Provider): Promise<ProviderView> {
  if (!decryptionError) await catalog.waitForModels();
  const { name, kind, baseUrl, apiKey } = endpoint;
  const error = decryptionError?.message ?? catalog.error;
  return { name, kind, baseUrl, hasKey: Boolean(apiKey ?? decryptionError), fromEnvironment, error };
}

/** The `default_model` table has at most one row. */
const DEFAULT_MODEL_ROW_ID = 1;

export class ProviderAdministration {
  readonly #db: Database;
  readonly #cipher: SecretCipher;
  readonly #registry: ProviderRegistry;
  readonly #settings: ProviderSettings;

  constructor(db: Database, cipher: SecretCipher, registry: ProviderRegistry, settings: ProviderSettings) {
    this.#db = db;
    this.#cipher = cipher;
    this.#registry = registry;
    this.#settings = settings;
  }

  async list(viewer: Viewer): Promise<ProviderView[]> {
    requireScope(viewer, 'ADMIN');
    const { providers } = await this.#registry.getConfiguration();
    return Promise.all([...providers.values()].map(toProviderView));
  }

  async save(viewer: Viewer, input: ProviderInput): Promise<ProviderView> {
    requireScope(viewer, 'ADMIN');
    const name = this.#validateProviderName(input.name);
    assertInputAtMost('baseUrl', input.baseUrl?.length ?? 0, LIMITS.nameLength, 'characters');
    assertInputAtMost('apiKey', input.apiKey?.length ?? 0, LIMITS.providerKeyLength, 'characters');
    const baseUrl = normalizeBaseUrl(input.kind, input.baseUrl);
    const apiKey = validateApiKey(input.apiKey);
    const encryptedKey = apiKey ? this.#cipher.encrypt(apiKey) : null;
    const data = { name, kind: input.kind, baseUrl, encryptedKey };
    const isSaved = await this.#updateConfiguration(async ({ provider }, tx) => {
      if (input.overwrite === false)
        return (await provider.createMany({ data, skipDuplicates: true })).count > 0;
      // The key is kept only for the same `baseUrl`. Otherwise an edit could send it to any server.
      // One statement compares and writes, so that a concurrent save cannot lose its key.
      tx.write(sql`
        INSERT INTO providers (name, kind, base_url, encrypted_key)
        VALUES (${name}, ${input.kind}, ${baseUrl}, ${encryptedKey})
        ON CONFLICT (name) DO UPDATE SET kind = excluded.kind, base_url = excluded.base_url, encrypted_key =
          CASE WHEN ${input.apiKey == null} AND providers.base_url = excluded.base_url
            THEN providers.encrypted_key ELSE excluded.encrypted_key END`);
      return true;
    });
    if (!isSaved) {
      throw new ApiError(
        'CONFLICT',
        `A provider named "${name}" already exists. Edit it, or choose another name.`,
      );
    }
    const savedProvider = (await this.#registry.getConfiguration()).providers.get(name);
    if (!savedProvider) throw createNotFoundError('provider', name);
    return toProviderView(savedProvider);
  }

  async delete(viewer: Viewer, inputName: string): Promise<string> {
    requireScope(viewer, 'ADMIN');
    const name = this.#validateProviderName(inputName);
    if (!(await this.#registry.getConfiguration()).providers.has(name))
      throw createNotFoundError('provider', name);
    await this.#updateConfiguration(async ({ provider, modelLimits, defaultModel }) => {
      await provider.deleteMany({ where: { name } });
      // Prisma's `startsWith` is a LIKE pattern, in which an underscore in `name` would match any character.
      const rows = [...(await modelLimits.findMany()), ...(await defaultModel.findMany())];
      const modelIds = rows.map(({ modelId }) => modelId).filter((id) => id.startsWith(`${name}/`));
      await modelLimits.deleteMany({ where: { modelId: { in: modelIds } } });
      await defaultModel.deleteMany({ where: { modelId: { in: modelIds } } });
    });
    return name;
  }

  /** A null `model` restores automatic selection. */
  async setDefaultModel(viewer: Viewer, model: string | null): Promise<void> {
    requireScope(viewer, 'ADMIN');
    if (this.#settings.defaultModel) {
      throw new ApiError('CONFLICT', 'The default model is set by DEFAULT_MODEL. Change or remove it there.');
    }
    const modelId = model === null || model === demoModel.id ? model : await this.#validateModelId(model);
    await this.#updateConfiguration(async ({ defaultModel }) => {
      if (modelId === null) return defaultModel.deleteMany();
      const id = DEFAULT_MODEL_ROW_ID;
      return defaultModel.upsert({ where: { id }, create: { id, modelId }, update: { modelId } });
    });
  }

  /** Replaces both limits. A null limit falls back to the value that the provider lists. */
  async setModelLimits(viewer: Viewer, input: ModelLimitsInput): Promise<string> {
    requireScope(viewer, 'ADMIN');
    const { contextWindow = null, maxOutputTokens = null } = input;
    const limits = { contextWindow, maxOutputTokens };
    for (const [inputPath, limit] of Object.entries(limits)) {
      if (limit !== null && limit < 1)
        throw createInputError(`${inputPath} must be at least 1; received ${limit}.`, inputPath);
    }
    const modelId = await this.#validateModelId(input.model);
    await this.#updateConfiguration(async ({ modelLimits }) =>
      contextWindow === null && maxOutputTokens === null
        ? modelLimits.deleteMany({ where: { modelId } })
        : modelLimits.upsert({ where: { modelId }, create: { modelId, ...limits }, update: limits }),
    );
    return modelId;
  }

  #validateProviderName(inputName: string): string {
    const name = inputName.trim().toLowerCase();
    if (!/^[a-z\d][\w.-]{0,39}$/.test(name) || name === 'demo') {
      throw createInputError(
        `name must have 1 to 40 letters, digits, dots, dashes or underscores, start with a letter or digit, and not be "demo"; received ${quoteValue(inputName)}.`,
        'name',
      );
    }
    if (this.#registry.environmentEndpoints.some((endpoint) => endpoint.name === name)) {
      throw new ApiError(
        'CONFLICT',
        `The provider "${name}" is set in the server's environment. Change it there.`,
      );
    }
    return name;
  }

  async #validateModelId(model: string): Promise<string> {
    const { providerName, name } = splitModelId(model);
    getProvider(await this.#registry.getConfiguration(), providerName);
    return `${providerName}/${name}`;
  }

  /** Runs `update` in a transaction, and invalidates the cached configuration on every instance. */
  async #updateConfiguration<Result>(
    update: (prisma: Transaction['prisma'], tx: Transaction) => Promise<Result>,
  ): Promise<Result> {
    const result = await this.#db.transaction((tx) => {
      tx.signal(PROVIDERS_CHANGED);
      return update(tx.prisma, tx);
    });
    // The signal may arrive after the caller's next read.
    this.#registry.invalidateCache();
    return result;
  }
}
