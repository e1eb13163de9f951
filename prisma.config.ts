import { defineConfig } from 'prisma/config';
import { readEnvironment } from './api/lib/environment.ts';

// Gives Prisma's CLI and Studio the same settings as the server. They need a session, so they bypass a pooler.
const { DATABASE_LISTEN_URL, DATABASE_URL } = readEnvironment();

export default defineConfig({
  schema: 'prisma/schema.prisma',
  migrations: { path: 'prisma/migrations' },
  datasource: { url: DATABASE_LISTEN_URL || DATABASE_URL },
});
