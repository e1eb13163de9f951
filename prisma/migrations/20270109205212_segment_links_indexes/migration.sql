-- no transaction

DROP INDEX CONCURRENTLY IF EXISTS "segments_children_idx";
CREATE INDEX CONCURRENTLY "segments_children_idx" ON "segments"("conversation_id", "parent_id", "fork_position") WHERE (fork_position >= 0);

DROP INDEX CONCURRENTLY IF EXISTS "segments_activation_idx";
CREATE INDEX CONCURRENTLY "segments_activation_idx" ON "segments"("conversation_id", "activation_sequence", "id") WHERE (shared_count >= 0);
