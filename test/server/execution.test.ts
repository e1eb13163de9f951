import { createSchema, createYoga } from 'graphql-yoga';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { createNotFoundError } from '../../api/lib/errors.ts';
import { createExecutionPlugin } from '../../api/server/graphql/execution.ts';

// The real schema has no field that fails on demand.
const schema = createSchema({
  typeDefs: `
    type Query { rejected: Int, broken: Int, empty: Int!, echo(text: String!): String, self: Query }
    type Subscription { count(to: Int!): Int }`,
  resolvers: {
    Query: {
      rejected: () => Promise.reject(createNotFoundError('thing')),
      broken: () => Promise.reject(new Error('a private detail')),
      echo: (_parent, { text }) => text,
      self: () => ({}),
    },
    Subscription: {
      count: {
        async *subscribe(_parent, { to }) {
          for (let operationCount = 1; operationCount <= to; operationCount++)
            yield { count: operationCount };
          throw new Error('a private detail');
        },
      },
    },
  },
});

const logLines: string[] = [];
const logger = pino({}, { write: (line) => void logLines.push(line) });
const context = { services: { rateLimiter: { openSubscription: () => () => {} } } };
const yoga = createYoga({
  schema,
  context,
  plugins: [createExecutionPlugin(logger)],
  maskedErrors: false,
  logging: false,
});

async function postQuery(query: string, bodyFields = {}, accept = 'application/json') {
  const headers = { 'content-type': 'application/json', accept };
  return yoga.fetch('/graphql', { method: 'POST', headers, body: JSON.stringify({ query, ...bodyFields }) });
}

const executeQuery = async (query: string, bodyFields = {}) => (await postQuery(query, bodyFields)).json();

test('an ApiError keeps its message, and any other error is logged and masked', async () => {
  const result = await executeQuery('{ rejected broken }');
  expect(result.errors).toMatchObject([
    { path: ['rejected'], message: 'No thing was found.', extensions: { code: 'NOT_FOUND' } },
    { path: ['broken'], extensions: { code: 'INTERNAL' } },
  ]);
  expect(JSON.stringify(result)).not.toContain('private');
  expect(logLines.join()).toContain('a private detail');
});

test.each([
  ['{ empty }', {}, 'INTERNAL'],
  ['query ($text: String = "x") { echo(text: $text) }', { text: null }, 'BAD_USER_INPUT'],
  ['query ($text: String!) { echo(text: $text) }', { text: 1 }, 'BAD_USER_INPUT'],
])('%s with %o is %s', async (query, variables, code) => {
  expect((await executeQuery(query, { variables })).errors[0].extensions.code).toBe(code);
});

test('each operation of a document is compiled separately', async () => {
  const query = 'query A { echo(text: "a") } query B { echo(text: "b") }';
  expect((await executeQuery(query, { operationName: 'A' })).data).toEqual({ echo: 'a' });
  expect((await executeQuery(query, { operationName: 'B' })).data).toEqual({ echo: 'b' });
});

test('a fragment can be skipped in one selection and included in another', async () => {
  const query = `query ($yes: Boolean!) { a: self { ...F @skip(if: $yes) } b: self { ...F @include(if: $yes) } }
    fragment F on Query { self { echo(text: "x") } }`;
  expect((await executeQuery(query, { variables: { yes: true } })).data).toEqual({
    a: {},
    b: { self: { echo: 'x' } },
  });
});

test('a subscription gets its arguments, and a failure of its source is masked', async () => {
  const stream = await (await postQuery('subscription { count(to: 2) }', {}, 'text/event-stream')).text();
  expect(stream.match(/"count":\d|INTERNAL|private/g)).toEqual(['"count":1', '"count":2', 'INTERNAL']);
});
