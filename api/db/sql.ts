// Interpolated values become parameters, and interpolated `sql` fragments are spliced in.
export { empty, join, raw, default as sql, Sql } from 'sql-template-tag';
