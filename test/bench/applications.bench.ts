import assert from 'node:assert/strict';
import { ensureOwner } from '../../api/accounts/owner.ts';
import { openDatabase } from '../../api/db/open.ts';
import { sql } from '../../api/db/sql.ts';
import { createId } from '../../api/lib/ids.ts';
import { silentLogger } from '../support/databases.ts';
import type { TestServer } from '../support/server.ts';
import { createEndUserIssuer, createHttpExecutor, type Executor } from './client.ts';
import { withServer, type Options } from './fixtures.ts';
import { measureInterleaved, waitUntilIdle } from './measure.ts';
import { formatGrowth, startTable } from './report.ts';

const CONVERSATIONS_PER_END_USER = 10;
const PAGE_SIZE = 10;
const LIST = `query ($filter: ConversationFilter, $orderBy: ConversationOrder) {
  conversations(first: ${PAGE_SIZE}, filter: $filter, orderBy: $orderBy) {
    nodes { id title updatedAt } pageInfo { endCursor hasNextPage } } }`;
const RARE_ASSISTANT_ID = createId('Assistant');
const COMMON_ASSISTANT_ID = createId('Assistant');
const FIRST_DAY = '2026-01-01T00:00:00Z';
const SECOND_DAY = '2026-01-02T00:00:00Z';

/** The variables of `LIST`. Only the oldest page of conversations has the rare values. */
const LISTS: Record<string, object> = {
  "The application's list": {},
  'The list, oldest first': { orderBy: 'CREATED_AT_ASC' },
  'By end user': { filter: { externalId: '1' } },
  'By a common assistant': { filter: { assistantId: COMMON_ASSISTANT_ID } },
  'By a rare assistant': { filter: { assistantId: RARE_ASSISTANT_ID } },
  'By common metadata': { filter: { metadata: { plan: 'common' } } },
  'By rare metadata': { filter: { metadata: { plan: 'rare' } } },
  'By a common tag': { filter: { tag: 'common' } },
  'By a common and a rare tag': { filter: { tags: ['common', 'rare'] } },
  'By creation date': { filter: { createdSince: FIRST_DAY, createdUntil: SECOND_DAY } },
  'By update date': { filter: { updatedSince: FIRST_DAY, updatedUntil: SECOND_DAY } },
  'By workspace': { filter: { workspace: 'rare' } },
  Pinned: { filter: { pinned: true } },
  'Archived or not': { filter: { archived: null } },
};

type Application = Awaited<ReturnType<typeof createApplication>>;

/** Inserts the rows with SQL while `server` is stopped, because creating them through the API takes minutes. */
async function insertEndUsers(server: TestServer, endUserCount: number) {
  await server.kill('SIGTERM');
  const { DATABASE_URL: databaseUrl, DATA_DIR: dataDir = '' } = server.settings;
  const db = await openDatabase({ databaseUrl, dataDir, logger: silentLogger });
  const ownerId = await ensureOwner(db);
  const endUserIds = Array.from({ length: endUserCount }, () => createId('EndUser'));
  await db.query(sql`
    INSERT INTO end_users (id, application_id, external_id)
    SELECT id, ${ownerId}, number - 1 FROM unnest(${endUserIds}::uuid[]) WITH ORDINALITY AS ids (id, number)`);
  for (let day = 0; day < CONVERSATIONS_PER_END_USER; day++) {
    await db.query(sql`
      INSERT INTO conversations (
        id, owner_id, end_user_id, title, created_at, updated_at, assistant_id, metadata, tags, workspace, pinned)
      SELECT id, ${ownerId}, end_user_id, 'A question', time, time,
        CASE WHEN is_rare THEN ${RARE_ASSISTANT_ID}::uuid ELSE ${COMMON_ASSISTANT_ID}::uuid END,
        jsonb_build_object('plan', coalesce(rare_value, 'common')), array_remove(ARRAY['common', rare_value], NULL),
        rare_value, is_rare
      FROM unnest(${endUserIds.map(() => createId('Conversation'))}::uuid[], ${endUserIds}::uuid[])
          WITH ORDINALITY AS ids (id, end_user_id, number),
        LATERAL (SELECT ${FIRST_DAY}::timestamptz + make_interval(days => ${day}, secs => number) AS time,
          ${day === 0} AND number <= ${PAGE_SIZE} AS is_rare) attributes,
        LATERAL (SELECT CASE WHEN is_rare THEN 'rare' END AS rare_value) rare_values`);
  }
  await db.close();
  await server.start();
}

async function createApplication(server: TestServer, endUserCount: number) {
  await insertEndUsers(server, endUserCount);
  const run = createHttpExecutor(server.url);
  const createCredential = await createEndUserIssuer(run);
  const runAsEndUser = createHttpExecutor(server.url, await createCredential('0'));
  return { run, runAsEndUser, createCredential };
}

/** Fails unless the page is full, so that both sizes return the same number of rows. */
async function readFullPage(run: Executor, variables: object) {
  assert.equal((await run(LIST, variables)).conversations.nodes.length, PAGE_SIZE);
}

const OPERATIONS: Record<string, (application: Application, round: number) => Promise<unknown>> = {
  'A token for an existing end user': ({ createCredential }, round) => createCredential(`${round % 10}`),
  'A token for a new end user': ({ createCredential }, round) => createCredential(`new ${round}`),
  "An end user's list": ({ runAsEndUser }) => readFullPage(runAsEndUser, {}),
  ...Object.fromEntries(
    Object.entries(LISTS).map(([name, variables]) => [
      name,
      ({ run }: Application) => readFullPage(run, variables),
    ]),
  ),
};

export function benchmarkApplications(options: Options) {
  const endUserCounts = [10, options.quick ? 100 : 10_000];
  return withServer(options, (small) =>
    withServer(options, async (large) => {
      const applications = await Promise.all(
        [small, large].map((server, index) => createApplication(server, endUserCounts[index]!)),
      );
      await waitUntilIdle(large.process.pid!);
      const printRow = startTable(
        `Milliseconds by the number of end users, who have ${CONVERSATIONS_PER_END_USER} conversations each`,
        'Work',
        ...endUserCounts.map(String),
        'Growth',
        'Target',
      );
      for (const [name, operation] of Object.entries(OPERATIONS))
        printRow(name, ...formatGrowth(await measureInterleaved(applications, operation, { warmUp: 100 })));
    }),
  );
}
