import { writeFileSync } from 'node:fs';
import { lexicographicSortSchema, printSchema } from 'graphql';
import { resolvePackagePath } from '../api/lib/package.ts';
import { schema } from '../api/schema/index.ts';

writeFileSync(resolvePackagePath('schema.graphql'), `${printSchema(lexicographicSortSchema(schema))}\n`);
