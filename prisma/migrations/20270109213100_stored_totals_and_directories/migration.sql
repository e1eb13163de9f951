-- DropIndex
DROP INDEX "search_blocks_owner_id_newest_idx";

-- AlterTable
ALTER TABLE "conversations" ADD COLUMN     "counted_bytes" BIGINT,
ADD COLUMN     "indexed_title_hash" BIGINT,
-- An update that leaves these two unchanged can still be heap-only, unlike one of a column in an index's predicate.
ADD COLUMN     "uncounted_user_id" UUID GENERATED ALWAYS AS (
  CASE WHEN state = 'FORKING' OR counted_bytes IS DISTINCT FROM CASE WHEN state NOT IN ('PURGING', 'DOCUMENT') THEN bytes END
  THEN coalesce(end_user_id, owner_id) END) STORED,
ADD COLUMN     "unindexed_owner_id" UUID GENERATED ALWAYS AS (
  CASE WHEN indexed_title_hash IS DISTINCT FROM hashtextextended(title, 0) THEN owner_id END) STORED;

-- AlterTable
ALTER TABLE "search_blocks" ADD COLUMN     "directory_id" UUID NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000';

-- CreateTable
CREATE TABLE "title_terms" (
    "conversation_id" UUID NOT NULL,
    "terms" INTEGER[],

    CONSTRAINT "title_terms_pkey" PRIMARY KEY ("conversation_id")
);

-- CreateTable
CREATE TABLE "search_directories" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "block_ids" UUID[],
    "newest_times" TIMESTAMPTZ(3)[],
    "pending_bucket_count" INTEGER NOT NULL,

    CONSTRAINT "search_directories_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "search_directory_pages" (
    "directory_id" UUID NOT NULL,
    "index" INTEGER NOT NULL,
    "postings" BYTEA NOT NULL,

    CONSTRAINT "search_directory_pages_pkey" PRIMARY KEY ("directory_id","index")
);

-- CreateTable
CREATE TABLE "daily_usage" (
    "owner_id" UUID NOT NULL,
    "day" DATE NOT NULL,
    "model" TEXT NOT NULL,
    "is_anonymous" BOOLEAN NOT NULL,
    "requests" INTEGER NOT NULL,
    "input_tokens" BIGINT NOT NULL,
    "output_tokens" BIGINT NOT NULL,
    "cached_input_tokens" BIGINT NOT NULL,
    "cache_write_tokens" BIGINT NOT NULL,
    "reasoning_tokens" BIGINT NOT NULL,
    "estimated_input_tokens" BIGINT NOT NULL,
    "estimated_output_tokens" BIGINT NOT NULL,

    CONSTRAINT "daily_usage_pkey" PRIMARY KEY ("owner_id","day","model","is_anonymous")
);

-- CreateTable
CREATE TABLE "conversation_usage" (
    "conversation_id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "tokens" BIGINT NOT NULL,

    CONSTRAINT "conversation_usage_pkey" PRIMARY KEY ("conversation_id","user_id")
);

-- CreateTable
CREATE TABLE "storage_totals" (
    "user_id" UUID NOT NULL,
    "bytes" BIGINT NOT NULL,
    "conversation_count" INTEGER NOT NULL,

    CONSTRAINT "storage_totals_pkey" PRIMARY KEY ("user_id")
);

-- CreateTable
CREATE TABLE "storage_changes" (
    "user_id" UUID NOT NULL,
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "bytes" BIGINT NOT NULL,
    "conversation_count" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "storage_changes_pkey" PRIMARY KEY ("user_id","id")
);

-- CreateIndex
CREATE INDEX "title_terms_terms_idx" ON "title_terms" USING GIN ("terms");

-- CreateIndex
CREATE INDEX "search_directories_owner_id_idx" ON "search_directories"("owner_id");

-- CreateIndex
CREATE INDEX "search_directories_incomplete_idx" ON "search_directories"("id") WHERE (pending_bucket_count > 0);

-- CreateIndex
CREATE INDEX "conversation_usage_rank_idx" ON "conversation_usage"("user_id", "tokens" DESC, "conversation_id") WHERE (tokens >= 0);

-- CreateIndex
CREATE INDEX "conversations_uncounted_idx" ON "conversations"("uncounted_user_id") WHERE (uncounted_user_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "conversations_unindexed_idx" ON "conversations"("unindexed_owner_id") WHERE (unindexed_owner_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "search_blocks_owner_id_directory_id_newest_idx" ON "search_blocks"("owner_id", "directory_id", "newest");

-- CreateIndex
CREATE INDEX "search_blocks_uncovered_idx" ON "search_blocks"("owner_id") WHERE ((directory_id = '00000000-0000-0000-0000-000000000000'::uuid) AND (bytes >= 2097152));

-- CreateIndex
CREATE INDEX "usage_conversation_id_idx" ON "usage"("conversation_id");

-- AddForeignKey
ALTER TABLE "title_terms" ADD CONSTRAINT "title_terms_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "search_directories" ADD CONSTRAINT "search_directories_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "search_directory_pages" ADD CONSTRAINT "search_directory_pages_directory_id_fkey" FOREIGN KEY ("directory_id") REFERENCES "search_directories"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Every search would scan the pending list.
ALTER INDEX "title_terms_terms_idx" SET (fastupdate = off);

ALTER TABLE "title_terms" ALTER COLUMN "terms" SET STATISTICS 0;

ALTER TABLE "search_directory_pages" ALTER COLUMN "postings" SET STORAGE MAIN, ALTER COLUMN "postings" SET STATISTICS 0;

-- The bytes of a row that count against its owner's storage quota.
CREATE FUNCTION get_billed_bytes(table_name name, r anyelement) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
  CASE table_name
    WHEN 'assistants' THEN RETURN r.bytes;
    WHEN 'characters' THEN RETURN octet_length(r.card);
    WHEN 'files' THEN RETURN coalesce(r.size, 0);
    WHEN 'lorebooks' THEN RETURN octet_length(r.book);
    WHEN 'projects' THEN RETURN octet_length(concat(r.name, r.workspace, r.instructions));
    WHEN 'shares' THEN RETURN CASE WHEN r.conversation_id IS NULL THEN 0 ELSE r.bytes END;
  END CASE;
END
$$;

CREATE FUNCTION record_storage_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  old_bytes bigint := CASE WHEN TG_OP <> 'INSERT' THEN get_billed_bytes(TG_TABLE_NAME, OLD) END;
  new_bytes bigint := CASE WHEN TG_OP <> 'DELETE' THEN get_billed_bytes(TG_TABLE_NAME, NEW) END;
BEGIN
  INSERT INTO storage_changes (user_id, bytes)
  SELECT user_id, sum(bytes) FROM (VALUES (OLD.owner_id, -old_bytes), (NEW.owner_id, new_bytes)) changes (user_id, bytes)
  GROUP BY user_id HAVING sum(bytes) <> 0;
  RETURN NULL;
END
$$;

CREATE TRIGGER record_storage_change AFTER INSERT OR UPDATE OR DELETE ON assistants
FOR EACH ROW EXECUTE FUNCTION record_storage_change();

CREATE TRIGGER record_storage_change AFTER INSERT OR UPDATE OR DELETE ON characters
FOR EACH ROW EXECUTE FUNCTION record_storage_change();

CREATE TRIGGER record_storage_change AFTER INSERT OR UPDATE OR DELETE ON files
FOR EACH ROW EXECUTE FUNCTION record_storage_change();

CREATE TRIGGER record_storage_change AFTER INSERT OR UPDATE OR DELETE ON lorebooks
FOR EACH ROW EXECUTE FUNCTION record_storage_change();

CREATE TRIGGER record_storage_change AFTER INSERT OR UPDATE OR DELETE ON projects
FOR EACH ROW EXECUTE FUNCTION record_storage_change();

CREATE TRIGGER record_storage_change AFTER INSERT OR UPDATE OR DELETE ON shares
FOR EACH ROW EXECUTE FUNCTION record_storage_change();

CREATE FUNCTION uncount_conversation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO storage_changes (user_id, bytes, conversation_count)
  VALUES (coalesce(OLD.end_user_id, OLD.owner_id), -OLD.counted_bytes, -1);
  RETURN NULL;
END
$$;

CREATE TRIGGER uncount_conversation AFTER DELETE ON conversations
FOR EACH ROW WHEN (OLD.counted_bytes IS NOT NULL) EXECUTE FUNCTION uncount_conversation();

-- An update of usage never changes its key. OLD is null for an insert, and NEW for a delete.
CREATE FUNCTION sum_usage() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  changed record := coalesce(NEW, OLD);
  has_no_conversation boolean := changed.conversation_id = '00000000-0000-0000-0000-000000000000';
  account_id uuid := coalesce((SELECT application_id FROM end_users WHERE id = changed.owner_id), changed.owner_id);
BEGIN
  INSERT INTO daily_usage AS d (owner_id, day, model, is_anonymous, requests, input_tokens, output_tokens, cached_input_tokens,
    cache_write_tokens, reasoning_tokens, estimated_input_tokens, estimated_output_tokens)
  VALUES (changed.owner_id, changed.day, changed.model, has_no_conversation,
    coalesce(NEW.requests, 0) - coalesce(OLD.requests, 0),
    coalesce(NEW.input_tokens, 0) - coalesce(OLD.input_tokens, 0),
    coalesce(NEW.output_tokens, 0) - coalesce(OLD.output_tokens, 0),
    coalesce(NEW.cached_input_tokens, 0) - coalesce(OLD.cached_input_tokens, 0),
    coalesce(NEW.cache_write_tokens, 0) - coalesce(OLD.cache_write_tokens, 0),
    coalesce(NEW.reasoning_tokens, 0) - coalesce(OLD.reasoning_tokens, 0),
    coalesce(NEW.estimated_input_tokens, 0) - coalesce(OLD.estimated_input_tokens, 0),
    coalesce(NEW.estimated_output_tokens, 0) - coalesce(OLD.estimated_output_tokens, 0))
  ON CONFLICT (owner_id, day, model, is_anonymous) DO UPDATE SET
    requests = d.requests + excluded.requests,
    input_tokens = d.input_tokens + excluded.input_tokens,
    output_tokens = d.output_tokens + excluded.output_tokens,
    cached_input_tokens = d.cached_input_tokens + excluded.cached_input_tokens,
    cache_write_tokens = d.cache_write_tokens + excluded.cache_write_tokens,
    reasoning_tokens = d.reasoning_tokens + excluded.reasoning_tokens,
    estimated_input_tokens = d.estimated_input_tokens + excluded.estimated_input_tokens,
    estimated_output_tokens = d.estimated_output_tokens + excluded.estimated_output_tokens;

  IF NOT has_no_conversation THEN
    INSERT INTO conversation_usage AS c (conversation_id, user_id, tokens)
    VALUES (changed.conversation_id, account_id,
      coalesce(NEW.input_tokens + NEW.output_tokens, 0) - coalesce(OLD.input_tokens + OLD.output_tokens, 0))
    ON CONFLICT (conversation_id, user_id) DO UPDATE SET tokens = c.tokens + excluded.tokens;
  END IF;

  IF TG_OP = 'DELETE' THEN
    DELETE FROM daily_usage WHERE owner_id = OLD.owner_id AND day = OLD.day AND model = OLD.model AND requests = 0;
    DELETE FROM conversation_usage WHERE conversation_id = OLD.conversation_id AND user_id = account_id AND tokens = 0;
  END IF;
  RETURN NULL;
END
$$;

CREATE TRIGGER sum_usage AFTER INSERT OR UPDATE OR DELETE ON usage FOR EACH ROW EXECUTE FUNCTION sum_usage();

-- Replaces the contents of the tables of totals. A restore also calls it, because a backup omits them.
CREATE FUNCTION compute_totals() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  TRUNCATE storage_totals, storage_changes, daily_usage, conversation_usage;

  INSERT INTO storage_totals (user_id, bytes, conversation_count)
  SELECT user_id, sum(bytes), sum(conversation_count) FROM (
    SELECT coalesce(end_user_id, owner_id), counted_bytes, 1 FROM conversations WHERE counted_bytes IS NOT NULL
    UNION ALL SELECT owner_id, get_billed_bytes('assistants', r), 0 FROM assistants r
    UNION ALL SELECT owner_id, get_billed_bytes('characters', r), 0 FROM characters r
    UNION ALL SELECT owner_id, get_billed_bytes('files', r), 0 FROM files r
    UNION ALL SELECT owner_id, get_billed_bytes('lorebooks', r), 0 FROM lorebooks r
    UNION ALL SELECT owner_id, get_billed_bytes('projects', r), 0 FROM projects r
    UNION ALL SELECT owner_id, get_billed_bytes('shares', r), 0 FROM shares r
  ) billed (user_id, bytes, conversation_count)
  GROUP BY user_id HAVING sum(bytes) <> 0 OR sum(conversation_count) <> 0;

  INSERT INTO daily_usage (owner_id, day, model, is_anonymous, requests, input_tokens, output_tokens, cached_input_tokens,
    cache_write_tokens, reasoning_tokens, estimated_input_tokens, estimated_output_tokens)
  SELECT owner_id, day, model, conversation_id = '00000000-0000-0000-0000-000000000000',
    sum(requests), sum(input_tokens), sum(output_tokens), sum(cached_input_tokens),
    sum(cache_write_tokens), sum(reasoning_tokens), sum(estimated_input_tokens), sum(estimated_output_tokens)
  FROM usage GROUP BY 1, 2, 3, 4;

  INSERT INTO conversation_usage (conversation_id, user_id, tokens)
  SELECT conversation_id, coalesce(application_id, owner_id), sum(input_tokens + output_tokens)
  FROM usage LEFT JOIN end_users ON id = owner_id
  WHERE conversation_id <> '00000000-0000-0000-0000-000000000000' GROUP BY 1, 2;
END
$$;

SELECT compute_totals();
