import pg from 'pg';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { waitUntil } from '../support/api.ts';
import { hasPostgres } from '../support/databases.ts';
import { startTestServer, type TestServer } from '../support/server.ts';
import { findNoteNumbers, createFixtureFactory } from './fixture.ts';

describe.skipIf(!hasPostgres)('two instances', () => {
  let firstServer: TestServer;
  let secondServer: TestServer;
  let client: pg.Client;
  const createFixture = createFixtureFactory(() => firstServer);
  const queryRows = async (statement: string, id: string) => (await client.query(statement, [id])).rows;

  beforeAll(async () => {
    firstServer = await startTestServer({ database: 'postgres' });
    const { DATABASE_URL, OPENAI_BASE_URL } = firstServer.settings;
    secondServer = await startTestServer({ settings: { DATABASE_URL, OPENAI_BASE_URL } });
    client = new pg.Client(DATABASE_URL);
    await client.connect();
  });
  afterAll(() => Promise.all([client.end(), firstServer.stop(), secondServer.stop()]));

  test('summarise no message twice, and record the usage', async () => {
    const fixture = await createFixture(300);
    await Promise.all([fixture.compact(firstServer.api), fixture.compact(secondServer.api)]);
    const summarisedNotes = fixture.summaries().flatMap(({ prompt }) => findNoteNumbers(prompt));
    expect(summarisedNotes.length).toBeGreaterThan(250);
    expect(summarisedNotes).toEqual([...summarisedNotes.keys()]);
    const usage = await queryRows(
      `SELECT model, sum(input_tokens)::int AS input, sum(output_tokens)::int AS output FROM usage
       WHERE conversation_id = $1 GROUP BY model`,
      fixture.id,
    );
    const { length } = fixture.summaries();
    expect(usage).toEqual([{ model: fixture.model, input: 11 * length, output: 7 * length }]);
  });

  test('store the counts of the messages that were read, and of no others', async () => {
    const fixture = await createFixture(300);
    await fixture.context();
    const [{ counted }] = await queryRows(
      'SELECT count(tokens)::int AS counted FROM swipes WHERE conversation_id = $1',
      fixture.id,
    );
    expect(counted).toBeGreaterThan(60);
    expect(counted).toBeLessThan(90);
  });

  test('take over from a killed instance once its lease has expired', async () => {
    const fixture = await createFixture(60);
    fixture.setSummaryScript((reply) =>
      fixture.summaries().length === 1 ? reply.closed : reply.text('Taken over.'),
    );
    const lostCompaction = fixture.compact(secondServer.api).catch(() => {});
    await waitUntil(() => fixture.summaries()[0]);
    await Promise.all([secondServer.kill(), lostCompaction]);
    await queryRows('UPDATE compactions SET lease_until = now() WHERE conversation_id = $1', fixture.id);
    await fixture.compact();
    expect((await fixture.context()).summary).toBe('Taken over.');
  });
});
