import type { ConnectionPool } from './pool.ts';
import type { SignalHub } from './signals.ts';

/**
 * The parts that differ between the embedded database and a PostgreSQL server. Migrations are already
 * applied.
 */
export interface Backend {
  pool: ConnectionPool;
  /** The schema that holds the tables: the first in the connection's `search_path`. */
  schema: string;
  signals: SignalHub;
  unlockDiskReserve?: () => () => void;
  close(): Promise<void>;
}
