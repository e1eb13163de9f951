import { graphql } from 'graphql';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { normalizeBaseUrl } from '../../api/providers/endpoints.ts';
import { createProviders, type Providers } from '../../api/providers/providers.ts';
import type { ProviderSettings } from '../../api/providers/settings.ts';
import { schema } from '../../api/schema/index.ts';
import { openTestDatabase, silentLogger } from '../support/databases.ts';
import { startModelServer, type ModelServer } from '../support/model-server.ts';
import { API_KEY, createUserMessage } from './support.ts';

const admin: Viewer = { userId: 'a', scopes: ['ADMIN'] };
let db: Database;
let server: ModelServer;
const openInstances: Providers[] = [];

beforeAll(async () => void (db = await openTestDatabase()), 120_000);
afterAll(() => db.close());
beforeEach(async () => void (server = await startModelServer()));
afterEach(async () => {
  for (const providers of openInstances.splice(0)) providers.close();
  await server.close();
  await db.query(sql`TRUNCATE providers, model_limits, default_model`);
});

function openProviders(settings: Partial<ProviderSettings> = {}, appSecret = 'first secret') {
  const providers = createProviders({
    db,
    appSecret,
    logger: silentLogger,
    settings: { idleTimeoutMs: 5000, ...settings },
  });
  openInstances.push(providers);
  return providers;
}

const buildProviderInput = (fields = {}) => ({
  name: 'local',
  kind: 'OPENAI' as const,
  baseUrl: server.url,
  ...fields,
});
const errorMatching = (code: string, messagePart = '') => ({
  code,
  message: expect.stringContaining(messagePart),
});

async function getReplyText(providers: Providers, modelId: string | null) {
  let replyText = '';
  const model = await providers.resolveModel(modelId);
  await model.stream(
    { messages: [createUserMessage('Hi')], sampling: {} },
    (_, text) => (replyText += text),
    new AbortController().signal,
  );
  return replyText;
}

describe('the default model', () => {
  test('is the demo model until a provider is added', async () => {
    const providers = openProviders();
    expect(await getReplyText(providers, null)).toMatch(/This is a demo[^]*OPENAI_BASE_URL/);
    expect(await providers.listModels()).toMatchObject([{ id: 'demo/demo' }]);
    await providers.administration.save(admin, buildProviderInput());
    expect(await providers.getDefaultModelId()).toBe('local/scripted');
    expect(await getReplyText(providers, null)).toBe('You said: Hi');
  });

  test("is the vendor's newest general-purpose model, and never an embedding model", async () => {
    const createListHandler =
      (...ids: string[]) =>
      () => ({ data: ids.map((id) => ({ id })) });
    server.list = createListHandler('gpt-4.1', 'gpt-5.10', 'gpt-6-pro', 'gpt-5.2');
    expect(await openProviders({ openaiBaseUrl: server.url }).getDefaultModelId()).toBe('openai/gpt-5.10');
    server.list = createListHandler('nomic-embed-text', 'llama3:8b');
    expect(await openProviders({ openaiBaseUrl: server.url }).getDefaultModelId()).toBe('openai/llama3:8b');
  });

  test('does not fall back to another provider while the first is unavailable', async () => {
    const closedServer = await startModelServer();
    await closedServer.close();
    const providers = openProviders({ openaiBaseUrl: closedServer.url });
    await providers.administration.save(admin, buildProviderInput());
    await expect(providers.resolveModel(null)).rejects.toMatchObject(
      errorMatching('PROVIDER_ERROR', 'ECONNREFUSED'),
    );
    expect(await providers.getDefaultModelId()).toBe('openai/(automatic)');
  });

  test('can be set unless DEFAULT_MODEL is, and is cleared when its provider is deleted', async () => {
    const providers = openProviders();
    const { administration } = providers;
    await administration.save(admin, buildProviderInput());
    await administration.setDefaultModel(admin, 'local/other');
    expect(await providers.getDefaultModelId()).toBe('local/other');
    const update = openProviders({ defaultModel: 'demo/demo' }).administration.setDefaultModel(
      admin,
      'local/other',
    );
    await expect(update).rejects.toMatchObject(errorMatching('CONFLICT', 'DEFAULT_MODEL'));
    await administration.delete(admin, 'local');
    expect(await providers.getDefaultModelId()).toBe('demo/demo');
  });
});

describe('models', () => {
  test('have their listed context window from the first reply', async () => {
    server.list = () => ({ data: [{ id: 'm', max_model_len: 8000 }] });
    expect((await openProviders({ openaiBaseUrl: server.url }).resolveModel('openai/m')).contextWindow).toBe(
      8000,
    );
  });

  test('may have slashes in their name, and are usable when the listing never responds', async () => {
    server.list = () => new Promise(() => {});
    await getReplyText(openProviders({ openaiBaseUrl: server.url }), 'openai/meta/llama');
    expect(server.requests[0].body.model).toBe('meta/llama');
  });

  test.each(['nowhere/m', 'plain', 'openai/', 'openai/a\0b'])('%j is rejected', async (id) => {
    await expect(openProviders({ openaiBaseUrl: server.url }).resolveModel(id)).rejects.toMatchObject(
      errorMatching('BAD_USER_INPUT'),
    );
  });

  test('are listed once across pages, even if another provider never responds', async () => {
    let listingCount = 0;
    server.list = ({ pathname, searchParams: query }) => {
      if (pathname.startsWith('/stalled')) return new Promise(() => {});
      listingCount++;
      if (query.has('after_id')) return { data: [{ id: 'b' }] };
      if (query.has('limit'))
        return { data: [{ id: 'a', max_input_tokens: 900 }], has_more: true, last_id: 'a' };
      if (query.has('pageToken'))
        return { models: [{ name: 'models/e', supportedGenerationMethods: ['embedContent'] }] };
      return {
        models: [{ name: 'models/c', displayName: 'C', inputTokenLimit: 700 }],
        nextPageToken: 'next',
      };
    };
    const stalledUrl = new URL('/stalled', server.url).href;
    const providers = openProviders({
      openaiBaseUrl: stalledUrl,
      anthropicBaseUrl: server.url,
      geminiBaseUrl: server.url,
    });
    await providers.listModels();
    expect(await providers.listModels()).toMatchObject([
      { id: 'anthropic/a', contextWindow: 900 },
      { id: 'anthropic/b' },
      { id: 'gemini/c', name: 'C', contextWindow: 700 },
    ]);
    expect(listingCount).toBe(4);
    expect((await providers.administration.list(admin))[0].error).toContain('has not answered');
  });

  test("prefer an administrator's limits to the listed ones", async () => {
    server.list = () => ({
      data: [{ id: 'm', max_model_len: 8000, architecture: { input_modalities: ['text'] } }],
    });
    const providers = openProviders({ openaiBaseUrl: server.url });
    const listedModel = await providers.resolveModel(null);
    expect([
      listedModel.contextWindow,
      listedModel.acceptsMediaType('image/png'),
      listedModel.acceptsMediaType('text/csv'),
    ]).toEqual([8000, false, true]);
    await providers.administration.setModelLimits(admin, { model: 'openai/m', contextWindow: 4096 });
    expect((await providers.resolveModel('openai/m')).contextWindow).toBe(4096);
    await providers.administration.setModelLimits(admin, { model: 'openai/m' });
    expect((await providers.resolveModel('openai/m')).contextWindow).toBe(8000);
  });
});

describe('stored providers', () => {
  test('use an API key that is neither stored in plain text nor returned', async () => {
    const providers = openProviders();
    const savedProvider = await providers.administration.save(
      admin,
      buildProviderInput({ apiKey: ` ${API_KEY}\n` }),
    );
    await getReplyText(providers, 'local/m');
    expect(server.requests[0].headers.authorization).toBe(`Bearer ${API_KEY}`);
    expect(JSON.stringify([savedProvider, await db.query(sql`SELECT * FROM providers`)])).not.toContain(
      API_KEY,
    );
  });

  test('keep their API key until baseUrl changes or the key is removed', async () => {
    const { administration } = openProviders();
    const saveAndCheckKey = async (fields: object) =>
      (await administration.save(admin, buildProviderInput(fields))).hasKey;
    await saveAndCheckKey({ apiKey: API_KEY });
    expect(await saveAndCheckKey({ baseUrl: `${server.url}/` })).toBe(true);
    expect(await saveAndCheckKey({ baseUrl: `${server.url}/other` })).toBe(false);
    expect(await saveAndCheckKey({ apiKey: API_KEY })).toBe(true);
    expect(await saveAndCheckKey({ apiKey: '' })).toBe(false);
  });

  test('report a changed APP_SECRET, and accept the API key again', async () => {
    await openProviders().administration.save(admin, buildProviderInput({ apiKey: API_KEY }));
    const providers = openProviders({}, 'second secret');
    await expect(providers.resolveModel('local/m')).rejects.toThrow('APP_SECRET');
    expect((await providers.administration.list(admin))[0].error).toContain('APP_SECRET');
    await providers.administration.save(admin, buildProviderInput({ apiKey: API_KEY }));
    expect(await getReplyText(providers, 'local/m')).toBe('You said: Hi');
  });

  test('are deleted without the limits of a provider whose name differs only at an underscore', async () => {
    const { administration } = openProviders();
    for (const name of ['a_b', 'a-b']) {
      await administration.save(admin, buildProviderInput({ name }));
      await administration.setModelLimits(admin, { model: `${name}/m`, contextWindow: 4096 });
    }
    await administration.delete(admin, 'a_b');
    expect(await db.prisma.modelLimits.findMany({ select: { modelId: true } })).toEqual([
      { modelId: 'a-b/m' },
    ]);
  });

  test('are cached until a change is signalled', async () => {
    const [firstInstance, secondInstance] = [openProviders(), openProviders()];
    await firstInstance.administration.save(admin, buildProviderInput());
    await secondInstance.resolveModel('local/m');
    await db.query(sql`UPDATE providers SET name = 'renamed'`);
    await secondInstance.resolveModel('local/m');
    await firstInstance.administration.setDefaultModel(admin, null);
    await expect.poll(() => secondInstance.getDefaultModelId()).toBe('renamed/scripted');
  });

  test('require the ADMIN scope, and cannot replace a provider from the environment', async () => {
    const { administration } = openProviders({ openaiBaseUrl: server.url });
    const member: Viewer = { userId: 'm', scopes: ['READ', 'WRITE', 'GENERATE'] };
    const attempts = await Promise.allSettled([
      administration.list(member),
      administration.save(member, buildProviderInput()),
      administration.delete(member, 'local'),
      administration.setDefaultModel(member, null),
      administration.setModelLimits(member, { model: 'openai/m' }),
    ]);
    expect(attempts).toMatchObject(Array(5).fill({ reason: { code: 'FORBIDDEN' } }));
    await expect(administration.save(admin, buildProviderInput({ name: 'OpenAI' }))).rejects.toMatchObject(
      errorMatching('CONFLICT'),
    );
    await expect(administration.delete(admin, 'openai')).rejects.toMatchObject(errorMatching('CONFLICT'));
  });

  test.each([{ name: 'a/b' }, { name: 'demo' }, { baseUrl: 'no scheme' }, { apiKey: 'a\nb' }])(
    'reject %j',
    async (fields) => {
      await expect(
        openProviders().administration.save(admin, buildProviderInput(fields)),
      ).rejects.toMatchObject(errorMatching('BAD_USER_INPUT'));
    },
  );
});

test.each([
  ['OPENAI', 'http://a.test:11434', 'http://a.test:11434/v1'],
  ['OPENAI', ' https://A.test/api/v1/chat/completions/ ', 'https://a.test/api/v1'],
  ['OPENAI', 'https://a.test/v1beta/openai/', 'https://a.test/v1beta/openai'],
  ['ANTHROPIC', 'https://a.test/anthropic', 'https://a.test/anthropic/v1'],
  ['ANTHROPIC', 'https://a.test/v1/messages', 'https://a.test/v1'],
  ['OPENAI_RESPONSES', 'https://a.test/v1/responses', 'https://a.test/v1'],
  ['AZURE', 'https://a.test', 'https://a.test/openai/v1'],
  ['AZURE', 'https://a.test/openai/', 'https://a.test/openai/v1'],
  ['GEMINI', 'https://a.test', 'https://a.test/v1beta'],
] as const)('the %s base URL %j is normalized to %s', (kind, input, expected) => {
  expect(normalizeBaseUrl(kind, input)).toBe(expected);
});

test('the API manages providers for administrators, and lists models for everyone', async () => {
  const services = { providers: openProviders() };
  const executeAs = (viewer: Viewer, source: string) =>
    graphql({ schema, source, contextValue: { services, viewer } });
  const owner: Viewer = { userId: 'o', scopes: ['READ', 'WRITE', 'ADMIN'] };
  const reader: Viewer = { userId: 'r', scopes: ['READ'] };
  const changes = `mutation {
    saveProvider(input: { name: "Local", kind: OPENAI, baseUrl: "${server.url}", apiKey: "${API_KEY}" }) {
      provider { name kind baseUrl hasKey fromEnvironment error }
    }
    setDefaultModel(input: { model: "local/unlisted" }) { defaultModel }
    setModelLimits(input: { model: "local/other", contextWindow: 4096 }) { model { contextWindow } }
  }`;
  expect(await executeAs(owner, changes)).toEqual({
    data: {
      saveProvider: {
        provider: { ...buildProviderInput(), hasKey: true, fromEnvironment: false, error: null },
      },
      setDefaultModel: { defaultModel: 'local/unlisted' },
      setModelLimits: { model: { contextWindow: 4096 } },
    },
  });
  expect((await executeAs(reader, '{ defaultModel models { id } }')).data).toEqual({
    defaultModel: 'local/unlisted',
    models: [{ id: 'local/scripted' }, { id: 'local/other' }, { id: 'local/unlisted' }],
  });
  expect((await executeAs(reader, '{ providers { name } }')).errors?.[0].message).toContain('ADMIN');
  await executeAs(owner, 'mutation { deleteProvider(input: { name: "local" }) { deletedName } }');
  expect(await executeAs(owner, '{ providers { name } }')).toEqual({ data: { providers: [] } });
});
