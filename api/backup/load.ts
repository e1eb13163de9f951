import type { Database } from '../db/database.ts';
import { raw, sql } from '../db/sql.ts';
import { createChunkStore } from '../files/chunk-store.ts';
import { createDiskStore } from '../files/disk-store.ts';
import { OperatorError } from '../lib/errors.ts';
import { getEntityType } from '../lib/ids.ts';
import type { Logger } from '../lib/log.ts';
import { createSecretCipher } from '../lib/secret-cipher.ts';
import { quoteIdentifier, readTables } from './catalog.ts';
import type { Cell, Frame } from './format.ts';
import { writeRows } from './rows.ts';

/** Loads the `frames` after the manifest into `db`, which must have the backup's schema. */
export async function loadFrames(
  db: Database,
  frames: AsyncGenerator<Frame, void>,
  { dataDir, appSecret, logger }: { dataDir: string; appSecret: string; logger: Logger },
): Promise<void> {
  const cipher = createSecretCipher(appSecret);
  const encryptSecretCell = (cell: Cell): string | null =>
    cell && typeof cell === 'object' ? cipher.encrypt(cell.secret) : cell;
  const store = db.embedded ? createDiskStore(dataDir) : createChunkStore(db);
  const tables = (await readTables(db)).filter(({ name }) => name !== '_prisma_migrations');
  const tableNames = tables.map(({ name }) => quoteIdentifier(name));

  // The backup already contains the rows that migrations and triggers insert.
  await db.query(raw(`TRUNCATE ${tableNames.join(', ')}`));
  for (const name of tableNames) await db.query(raw(`ALTER TABLE ${name} DISABLE TRIGGER USER`));

  const readFrame = async (): Promise<Frame | void> => (await frames.next()).value;
  let nextFrame = await readFrame();
  async function* readFileContent(): AsyncGenerator<Buffer> {
    for (; Buffer.isBuffer(nextFrame); nextFrame = await readFrame()) yield nextFrame;
  }
  while (nextFrame) {
    const frame = nextFrame as Exclude<Frame, Buffer>;
    nextFrame = await readFrame();
    if (frame.type === 'rows') {
      const table = tables.find(({ name }) => name === frame.table);
      // No migration creates this table, so it belongs to another application that shared the schema.
      if (!table)
        logger.warn({ table: frame.table }, "A table in the backup is not Threadkeep's, and is skipped.");
      else
        await writeRows(
          db,
          table,
          frame.columns,
          frame.rows.map((row) => row.map(encryptSecretCell)),
        );
    } else if (frame.type === 'sequence') {
      await db.query(sql`SELECT setval(quote_ident(${frame.name}), ${frame.value})`);
    } else if (frame.type === 'file' && getEntityType(frame.id) === 'File') {
      await store.write(frame.id, readFileContent());
    } else throw new OperatorError(`The backup has an invalid or unsupported frame of type "${frame.type}".`);
  }

  for (const name of tableNames) await db.query(raw(`ALTER TABLE ${name} ENABLE TRIGGER USER`));
}
