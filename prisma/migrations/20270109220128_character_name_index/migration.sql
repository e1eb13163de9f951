-- no transaction

-- A hash index, because a name can exceed the size limit of a B-tree entry.
DROP INDEX CONCURRENTLY IF EXISTS "characters_name_idx";
CREATE INDEX CONCURRENTLY "characters_name_idx" ON "characters" USING hash ((owner_id::text || name));
