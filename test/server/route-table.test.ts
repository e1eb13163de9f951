import { expect, test } from 'vitest';
import { createGraphQLServer } from '../../api/server/graphql/yoga.ts';
import { RouteTable } from '../../api/server/http/route-table.ts';
import { listRoutes } from '../../api/server/routes.ts';
import { silentLogger } from '../support/databases.ts';

const routeTable = new RouteTable(listRoutes(createGraphQLServer(silentLogger), () => true));
const LONG_ID = 'a'.repeat(5000);

test.each([
  ['GET', '/export', '/export', {}],
  ['GET', '/export/1', '/export/:id', { id: '1' }],
  ['GET', '/export/characters', '/export/:id', { id: 'characters' }],
  ['GET', '/export/characters/1', '/export/characters/:id', { id: '1' }],
  ['GET', '/export/', '/*', { '*': 'export/' }],
  ['GET', '/share/a', '/share/:token', { token: 'a' }],
  ['GET', '/shares/a', '/shares/:token', { token: 'a' }],
  ['HEAD', '/healthz', '/healthz', {}],
  ['GET', '/v1/models/openai%2Fa/b', '/v1/models/*', { '*': 'openai/a/b' }],
  ['GET', '/', '/*', { '*': '' }],
])('%s %s matches %s', (method, path, expectedPath, expectedParams) => {
  const { route, params } = routeTable.findRoute(method, path)!;
  expect([route.path, { ...params }]).toEqual([expectedPath, expectedParams]);
});

test('a long parameter reaches its route', () => {
  expect(routeTable.findRoute('GET', `/files/${LONG_ID}`)?.params.id).toBe(LONG_ID);
});

test.each([
  ['PUT', '/graphql', ['POST', 'GET']],
  ['DELETE', '/files/1', ['GET']],
  ['PATCH', '/files', ['POST']],
  ['POST', '/unknown', []],
  ['GET', '/files/%zz', []],
])('%s %s has no route, and allows %j', (method, path, allowedMethods) => {
  expect(routeTable.findRoute(method, path)).toBeNull();
  expect(routeTable.listAllowedMethods(path)).toEqual(allowedMethods);
});
