// A child process for crash tests. It inserts rows, and prints each id after its commit.
import { openDatabase } from '../../api/db/open.ts';
import { sql } from '../../api/db/sql.ts';
import { createLogger } from '../../api/lib/log.ts';

const db = await openDatabase({ dataDir: process.argv[2]!, logger: createLogger('silent') });
await db.query(sql`CREATE TABLE notes (id int PRIMARY KEY)`);
for (let id = 1; ; id++) {
  await db.transaction(async (tx) => tx.write(sql`INSERT INTO notes VALUES (${id})`));
  console.log(id);
}
