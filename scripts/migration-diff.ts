import { readFileSync } from 'node:fs';
import { PrismaPg } from '@prisma/adapter-pg';
import { bindMigrationAwareSqlAdapterFactory, ColumnTypeEnum } from '@prisma/driver-adapter-utils';
import type { SchemaEngine } from '@prisma/schema-engine-wasm';
import pg from 'pg';
import { openEmbedded } from '../api/db/embedded/open.ts';
import { createLogger } from '../api/lib/log.ts';

/** Instantiates the WebAssembly module directly, because the package's entry point requires a bundler. */
async function loadEngine(): Promise<typeof SchemaEngine> {
  const bindings = await import('@prisma/schema-engine-wasm/schema_engine_bg');
  const wasm = new URL('../node_modules/@prisma/schema-engine-wasm/schema_engine_bg.wasm', import.meta.url);
  const { instance } = await WebAssembly.instantiate(readFileSync(wasm), {
    './schema_engine_bg.js': bindings,
  });
  Object.assign(globalThis, { PRISMA_WASM_PANIC_REGISTRY: { set_message: console.error } });
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

/**
 * The engine reads catalogue columns of type "char", which Prisma's adapter rejects. This adapter passes them
 * through as text and restores the column type in the result.
 */
class CatalogueAdapter extends PrismaPg {
  override async connect(): ReturnType<PrismaPg['connect']> {
    const adapter = await super.connect();
    const { CHAR, TEXT } = pg.types.builtins;
    const charColumns = new Set<string>();

    const client = await adapter.underlyingDriver().connect();
    client.connection.prependListener('rowDescription', ({ fields }: { fields: pg.FieldDef[] }) => {
      for (const field of fields.filter(({ dataTypeID }) => dataTypeID === CHAR)) {
        charColumns.add(field.name);
        field.dataTypeID = TEXT;
      }
    });
    client.release();

    const queryRaw = adapter.queryRaw.bind(adapter);
    adapter.queryRaw = async (query) => {
      const result = await queryRaw(query);
      result.columnNames.forEach((name, columnIndex) => {
        if (charColumns.has(name)) result.columnTypes[columnIndex] = ColumnTypeEnum.Character;
      });
      return result;
    };
    return adapter;
  }
}

export function readSchema(): string {
  return readFileSync(new URL('../prisma/schema.prisma', import.meta.url), 'utf8');
}

/**
 * Applies all migrations in the temporary `dataDir`. Returns the SQL still needed to match `schema`, or ''.
 */
export async function generateMigrationSql(dataDir: string, schema: string): Promise<string> {
  const backend = await openEmbedded(dataDir, createLogger('error'));
  try {
    const files = [{ path: 'schema.prisma', content: schema }];
    const adapter = bindMigrationAwareSqlAdapterFactory(new CatalogueAdapter(backend.pool));
    const engine = await (
      await loadEngine()
    ).new({ datamodels: [['schema.prisma', schema]] }, () => {}, adapter);
    const { exitCode, stdout } = await engine.diff({
      from: { tag: 'schemaDatasource', files, configDir: '.' },
      to: { tag: 'schemaDatamodel', files },
      script: true,
      exitCode: true,
      filters: { externalTables: [], externalEnums: [] },
    });
    return exitCode === 0 ? '' : `${stdout?.trim()}\n`;
  } finally {
    await backend.close();
  }
}
