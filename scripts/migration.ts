// Writes a migration for the difference between prisma/migrations and prisma/schema.prisma.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MIGRATIONS_DIRECTORY } from '../api/db/migration-files.ts';
import { generateMigrationSql, readSchema } from './migration-diff.ts';

const name = process.argv.slice(2).join('_').replaceAll('-', '_').toLowerCase();
if (!/^\w+$/.test(name)) {
  console.error('Usage: npm run migration -- NAME, where NAME is letters, digits and underscores.');
  process.exit(1);
}

const tempDirectory = mkdtempSync(join(tmpdir(), 'threadkeep-migration-'));
const script = await generateMigrationSql(tempDirectory, readSchema()).finally(() =>
  rmSync(tempDirectory, { recursive: true }),
);

if (script === '') {
  console.log('The migrations already match the schema.');
} else {
  const timestamp = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
  const directory = join(MIGRATIONS_DIRECTORY, `${timestamp}_${name}`);
  mkdirSync(directory);
  writeFileSync(join(directory, 'migration.sql'), script);
  console.log(`Wrote ${join(directory, 'migration.sql')}`);
}
