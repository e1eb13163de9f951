-- CreateEnum
CREATE TYPE "conversation_state" AS ENUM ('LIVE', 'IMPORTING', 'FORKING', 'BINNED', 'PURGING');

-- CreateEnum
CREATE TYPE "message_role" AS ENUM ('USER', 'ASSISTANT', 'SYSTEM');

-- CreateEnum
CREATE TYPE "message_source" AS ENUM ('TEXT', 'VOICE', 'CAMERA', 'OBSERVATION');

-- CreateEnum
CREATE TYPE "swipe_status" AS ENUM ('STREAMING', 'COMPLETE', 'STOPPED', 'INTERRUPTED', 'FAILED', 'AWAITING_APPROVAL');

-- CreateEnum
CREATE TYPE "finish_reason" AS ENUM ('STOP', 'LENGTH', 'TOOL_CALLS', 'CONTENT_FILTER', 'OTHER');

-- CreateEnum
CREATE TYPE "delivery_status" AS ENUM ('PENDING', 'DELIVERED', 'FAILED');

-- CreateEnum
CREATE TYPE "import_status" AS ENUM ('RUNNING', 'DONE', 'FAILED');

-- CreateEnum
CREATE TYPE "provider_kind" AS ENUM ('OPENAI', 'ANTHROPIC', 'GEMINI');

-- CreateTable
CREATE TABLE "users" (
    "id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "email_verified" BOOLEAN NOT NULL DEFAULT false,
    "image" TEXT,
    "is_admin" BOOLEAN NOT NULL DEFAULT false,
    "is_owner" BOOLEAN NOT NULL DEFAULT false,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "deleted" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "users_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "sessions" (
    "id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "token" TEXT NOT NULL,
    "ip_address" TEXT,
    "user_agent" TEXT,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "sessions_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "accounts" (
    "id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "provider_id" TEXT NOT NULL,
    "account_id" TEXT NOT NULL,
    "password" TEXT,
    "access_token" TEXT,
    "refresh_token" TEXT,
    "id_token" TEXT,
    "scope" TEXT,
    "access_token_expires_at" TIMESTAMPTZ(3),
    "refresh_token_expires_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "accounts_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "verifications" (
    "id" UUID NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "verifications_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "api_keys" (
    "id" UUID NOT NULL,
    "user_id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "prefix" TEXT NOT NULL,
    "scopes" TEXT[],
    "made_by" UUID[] DEFAULT ARRAY[]::UUID[],
    "expires_at" TIMESTAMPTZ(3),
    "last_used_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "api_keys_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "conversations" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "state" "conversation_state" NOT NULL DEFAULT 'LIVE',
    "title" TEXT,
    "system_prompt" TEXT,
    "model" TEXT,
    "sampling" JSONB NOT NULL DEFAULT '{}',
    "context_token_budget" INTEGER,
    "pinned" BOOLEAN NOT NULL DEFAULT false,
    "archived" BOOLEAN NOT NULL DEFAULT false,
    "temporary" BOOLEAN NOT NULL DEFAULT false,
    "tags" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "workspace" TEXT,
    "summary" TEXT,
    "metadata" JSONB,
    "character_id" UUID,
    "leaf_id" INTEGER NOT NULL DEFAULT 0,
    "next_position" INTEGER NOT NULL DEFAULT 1,
    "message_count" INTEGER NOT NULL DEFAULT 0,
    "bytes" BIGINT NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "ended_at" TIMESTAMPTZ(3),
    "deleted_at" TIMESTAMPTZ(3),

    CONSTRAINT "conversations_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "tag_uses" (
    "owner_id" UUID NOT NULL,
    "digest" TEXT NOT NULL,
    "conversation_id" UUID NOT NULL,
    "tag" TEXT NOT NULL,

    CONSTRAINT "tag_uses_pkey" PRIMARY KEY ("owner_id","digest","conversation_id")
);

-- CreateTable
CREATE TABLE "segments" (
    "conversation_id" UUID NOT NULL,
    "id" INTEGER NOT NULL,
    "parent_id" INTEGER,
    "fork_position" INTEGER NOT NULL DEFAULT 0,
    "shared_count" INTEGER NOT NULL DEFAULT 0,
    "message_count" INTEGER NOT NULL DEFAULT 0,
    "visit" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "segments_pkey" PRIMARY KEY ("conversation_id","id")
);

-- CreateTable
CREATE TABLE "messages" (
    "id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "segment_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "role" "message_role" NOT NULL,
    "name" TEXT,
    "source" "message_source" NOT NULL DEFAULT 'TEXT',
    "selected_swipe_id" UUID NOT NULL,
    "swipe_count" INTEGER NOT NULL DEFAULT 1,
    "next_swipe_number" INTEGER NOT NULL DEFAULT 1,
    "branch_index" INTEGER NOT NULL DEFAULT 0,
    "branch_count" INTEGER NOT NULL DEFAULT 1,
    "pinned" BOOLEAN NOT NULL DEFAULT false,
    "hidden" BOOLEAN NOT NULL DEFAULT false,
    "metadata" JSONB,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "messages_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "swipes" (
    "id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "message_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "index" INTEGER NOT NULL,
    "status" "swipe_status" NOT NULL,
    "label" TEXT,
    "text" TEXT NOT NULL,
    "layout" JSON,
    "bytes" INTEGER NOT NULL,
    "tokens" INTEGER,
    "pruned_tokens" INTEGER,
    "model" TEXT,
    "finish_reason" "finish_reason",
    "error" TEXT,
    "input_tokens" INTEGER,
    "output_tokens" INTEGER,
    "cached_input_tokens" INTEGER,
    "duration_ms" INTEGER,
    "metadata" JSONB,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "swipes_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "idempotency_keys" (
    "owner_id" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "result" JSONB NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "idempotency_keys_pkey" PRIMARY KEY ("owner_id","key")
);

-- CreateTable
CREATE TABLE "leases" (
    "swipe_id" UUID NOT NULL,
    "run_id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "model" TEXT NOT NULL DEFAULT '',
    "fallback_swipe_id" UUID,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "leases_pkey" PRIMARY KEY ("swipe_id")
);

-- CreateTable
CREATE TABLE "chunks" (
    "swipe_id" UUID NOT NULL,
    "part" INTEGER NOT NULL,
    "start" INTEGER NOT NULL,
    "conversation_id" UUID NOT NULL,
    "reasoning" BOOLEAN NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "chunks_pkey" PRIMARY KEY ("swipe_id","part","start")
);

-- CreateTable
CREATE TABLE "checkpoints" (
    "id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "segment_id" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "summary" TEXT,
    "kept_ids" UUID[] DEFAULT ARRAY[]::UUID[],
    "has_gap" BOOLEAN NOT NULL DEFAULT false,
    "departures" JSONB NOT NULL DEFAULT '{}',
    "edited" BOOLEAN NOT NULL DEFAULT false,
    "model" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "checkpoints_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "compactions" (
    "conversation_id" UUID NOT NULL,
    "run_id" UUID,
    "lease_until" TIMESTAMPTZ(3),
    "error" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "retry_at" TIMESTAMPTZ(3),
    "paused_until" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "compactions_pkey" PRIMARY KEY ("conversation_id")
);

-- CreateTable
CREATE TABLE "feeds" (
    "user_id" UUID NOT NULL,
    "head" BIGINT NOT NULL DEFAULT 0,
    "expired_through" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "feeds_pkey" PRIMARY KEY ("user_id")
);

-- CreateTable
CREATE TABLE "events" (
    "user_id" UUID NOT NULL,
    "number" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "conversation_id" UUID NOT NULL,
    "message_id" UUID,
    "swipe_id" UUID,
    "directive_line" INTEGER,
    "temporary" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "events_pkey" PRIMARY KEY ("user_id","number")
);

-- CreateTable
CREATE TABLE "directives" (
    "swipe_id" UUID NOT NULL,
    "line" INTEGER NOT NULL,
    "conversation_id" UUID NOT NULL,
    "target" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "argument" TEXT,

    CONSTRAINT "directives_pkey" PRIMARY KEY ("swipe_id","line")
);

-- CreateTable
CREATE TABLE "webhooks" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "url" TEXT NOT NULL,
    "name" TEXT,
    "kinds" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "enabled" BOOLEAN NOT NULL DEFAULT true,
    "sealed_secret" TEXT NOT NULL,
    "made_by" UUID[] DEFAULT ARRAY[]::UUID[],
    "position" BIGINT NOT NULL,
    "run_id" UUID,
    "lease_until" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "webhooks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "webhook_deliveries" (
    "id" UUID NOT NULL,
    "webhook_id" UUID NOT NULL,
    "notice" JSONB NOT NULL,
    "status" "delivery_status" NOT NULL DEFAULT 'PENDING',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "next_attempt_at" TIMESTAMPTZ(3) DEFAULT CURRENT_TIMESTAMP,
    "last_attempt_at" TIMESTAMPTZ(3),
    "response_status" INTEGER,
    "error" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "webhook_deliveries_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "gateway_exchanges" (
    "swipe_id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "system_key" TEXT NOT NULL,

    CONSTRAINT "gateway_exchanges_pkey" PRIMARY KEY ("swipe_id")
);

-- CreateTable
CREATE TABLE "files" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "name" TEXT NOT NULL,
    "media_type" TEXT NOT NULL,
    "size" BIGINT,
    "keep_until" TIMESTAMPTZ(3) NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "files_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "file_chunks" (
    "file_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "bytes" BYTEA NOT NULL,

    CONSTRAINT "file_chunks_pkey" PRIMARY KEY ("file_id","number")
);

-- CreateTable
CREATE TABLE "file_texts" (
    "file_id" UUID NOT NULL,
    "pages" INTEGER NOT NULL,
    "text" TEXT NOT NULL,

    CONSTRAINT "file_texts_pkey" PRIMARY KEY ("file_id")
);

-- CreateTable
CREATE TABLE "file_uses" (
    "file_id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,

    CONSTRAINT "file_uses_pkey" PRIMARY KEY ("file_id","conversation_id")
);

-- CreateTable
CREATE TABLE "imports" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "file_id" UUID NOT NULL,
    "file_name" TEXT NOT NULL,
    "status" "import_status" NOT NULL DEFAULT 'RUNNING',
    "error" TEXT,
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "handled" INTEGER NOT NULL DEFAULT 0,
    "added" INTEGER NOT NULL DEFAULT 0,
    "updated" INTEGER NOT NULL DEFAULT 0,
    "unchanged" INTEGER NOT NULL DEFAULT 0,
    "skipped" INTEGER NOT NULL DEFAULT 0,
    "problems" INTEGER NOT NULL DEFAULT 0,
    "draft_id" UUID,
    "run_id" UUID,
    "lease_until" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "ended_at" TIMESTAMPTZ(3),

    CONSTRAINT "imports_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "import_conversations" (
    "import_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "conversation_id" UUID NOT NULL,

    CONSTRAINT "import_conversations_pkey" PRIMARY KEY ("import_id","number")
);

-- CreateTable
CREATE TABLE "import_problems" (
    "import_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "place" TEXT NOT NULL,
    "cause" TEXT NOT NULL,

    CONSTRAINT "import_problems_pkey" PRIMARY KEY ("import_id","number")
);

-- CreateTable
CREATE TABLE "origins" (
    "conversation_id" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "last_message_id" UUID,

    CONSTRAINT "origins_pkey" PRIMARY KEY ("conversation_id")
);

-- CreateTable
CREATE TABLE "ledger_pages" (
    "conversation_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "entries" JSON NOT NULL,

    CONSTRAINT "ledger_pages_pkey" PRIMARY KEY ("conversation_id","number")
);

-- CreateTable
CREATE TABLE "providers" (
    "name" TEXT NOT NULL,
    "kind" "provider_kind" NOT NULL,
    "base_url" TEXT NOT NULL,
    "sealed_key" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "providers_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "model_limits" (
    "model_id" TEXT NOT NULL,
    "context_window" INTEGER,
    "max_output_tokens" INTEGER,

    CONSTRAINT "model_limits_pkey" PRIMARY KEY ("model_id")
);

-- CreateTable
CREATE TABLE "default_model" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "model_id" TEXT NOT NULL,

    CONSTRAINT "default_model_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "tool_permissions" (
    "user_id" UUID NOT NULL,
    "tool" TEXT NOT NULL,
    "granted" BOOLEAN NOT NULL DEFAULT false,
    "always_allowed" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "tool_permissions_pkey" PRIMARY KEY ("user_id","tool")
);

-- CreateTable
CREATE TABLE "search_backlog" (
    "owner_id" UUID NOT NULL,
    "newest" TIMESTAMPTZ(3) NOT NULL,
    "id" UUID NOT NULL,
    "conversation_id" UUID NOT NULL,
    "swipe_ids" UUID[],
    "bytes" INTEGER NOT NULL,
    "deletions" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "search_backlog_pkey" PRIMARY KEY ("owner_id","newest","id")
);

-- CreateTable
CREATE TABLE "search_blocks" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "oldest" TIMESTAMPTZ(3) NOT NULL,
    "newest" TIMESTAMPTZ(3) NOT NULL,
    "bytes" INTEGER NOT NULL,
    "deletions" INTEGER NOT NULL,
    "conversation_ids" UUID[],
    "starts" INTEGER[],
    "postings" BYTEA NOT NULL,
    "entries" BYTEA NOT NULL,

    CONSTRAINT "search_blocks_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "captures" (
    "owner_id" UUID NOT NULL,
    "reply_key" TEXT NOT NULL,
    "thread_key" TEXT NOT NULL,
    "prompt_key" TEXT,
    "parent_key" TEXT,
    "conversation_id" UUID NOT NULL,
    "prompt_id" UUID,
    "swipe_id" UUID NOT NULL,

    CONSTRAINT "captures_pkey" PRIMARY KEY ("owner_id","reply_key")
);

-- CreateTable
CREATE TABLE "shares" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "conversation_id" UUID,
    "token" TEXT,
    "title" TEXT NOT NULL,
    "message_count" INTEGER NOT NULL DEFAULT 0,
    "page_count" INTEGER NOT NULL DEFAULT 0,
    "bytes" BIGINT NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "shares_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "share_pages" (
    "share_id" UUID NOT NULL,
    "number" INTEGER NOT NULL,
    "messages" JSON NOT NULL,

    CONSTRAINT "share_pages_pkey" PRIMARY KEY ("share_id","number")
);

-- CreateTable
CREATE TABLE "usage" (
    "owner_id" UUID NOT NULL,
    "day" DATE NOT NULL,
    "conversation_id" UUID NOT NULL,
    "model" TEXT NOT NULL,
    "requests" INTEGER NOT NULL,
    "input_tokens" BIGINT NOT NULL,
    "output_tokens" BIGINT NOT NULL,
    "cached_input_tokens" BIGINT NOT NULL,

    CONSTRAINT "usage_pkey" PRIMARY KEY ("owner_id","day","conversation_id","model")
);

-- CreateTable
CREATE TABLE "model_prices" (
    "model" TEXT NOT NULL,
    "input" DOUBLE PRECISION NOT NULL,
    "output" DOUBLE PRECISION NOT NULL,
    "cached_input" DOUBLE PRECISION,

    CONSTRAINT "model_prices_pkey" PRIMARY KEY ("model")
);

-- CreateTable
CREATE TABLE "tallies" (
    "instance_id" UUID NOT NULL,
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "ends_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "tallies_pkey" PRIMARY KEY ("instance_id","key")
);

-- CreateTable
CREATE TABLE "characters" (
    "id" UUID NOT NULL,
    "owner_id" UUID NOT NULL,
    "card" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "blurb" TEXT NOT NULL,
    "terms" TEXT NOT NULL,
    "avatar_id" UUID,
    "revision" INTEGER NOT NULL DEFAULT 1,
    "origin_id" UUID,
    "deleted" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "updated_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "characters_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "personas" (
    "user_id" UUID NOT NULL,
    "name" TEXT,
    "description" TEXT NOT NULL,

    CONSTRAINT "personas_pkey" PRIMARY KEY ("user_id")
);

-- CreateIndex
CREATE UNIQUE INDEX "users_email_key" ON "users"("email");

-- CreateIndex
CREATE INDEX "users_deleted_idx" ON "users"("id") WHERE (deleted);

-- CreateIndex
CREATE UNIQUE INDEX "users_owner_key" ON "users"("is_owner") WHERE (is_owner);

-- CreateIndex
CREATE UNIQUE INDEX "sessions_token_key" ON "sessions"("token");

-- CreateIndex
CREATE INDEX "sessions_user_id_idx" ON "sessions"("user_id");

-- CreateIndex
CREATE INDEX "sessions_expires_at_idx" ON "sessions"("expires_at");

-- CreateIndex
CREATE UNIQUE INDEX "accounts_user_id_provider_id_key" ON "accounts"("user_id", "provider_id");

-- CreateIndex
CREATE UNIQUE INDEX "accounts_provider_id_account_id_key" ON "accounts"("provider_id", "account_id");

-- CreateIndex
CREATE INDEX "verifications_identifier_idx" ON "verifications"("identifier");

-- CreateIndex
CREATE UNIQUE INDEX "api_keys_digest_key" ON "api_keys"("digest");

-- CreateIndex
CREATE INDEX "api_keys_user_id_id_idx" ON "api_keys"("user_id", "id");

-- CreateIndex
CREATE INDEX "conversations_list_idx" ON "conversations"("owner_id", "state", "archived", "updated_at", "id");

-- CreateIndex
CREATE INDEX "conversations_pinned_idx" ON "conversations"("owner_id", "updated_at", "id") WHERE (pinned);

-- CreateIndex
CREATE INDEX "conversations_workspace_idx" ON "conversations"("owner_id", "workspace", "updated_at", "id") WHERE (workspace IS NOT NULL);

-- CreateIndex
CREATE INDEX "conversations_temporary_idx" ON "conversations"("updated_at") WHERE (temporary);

-- CreateIndex
CREATE INDEX "conversations_tagged_idx" ON "conversations"("owner_id", "updated_at", "id") WHERE (cardinality(tags) > 0);

-- CreateIndex
CREATE INDEX "conversations_bin_idx" ON "conversations"("owner_id", "deleted_at", "id") WHERE (deleted_at IS NOT NULL);

-- CreateIndex
CREATE INDEX "conversations_unsettled_idx" ON "conversations"("state", "updated_at") WHERE (state <> 'LIVE'::conversation_state);

-- CreateIndex
CREATE INDEX "conversations_character_idx" ON "conversations"("character_id") WHERE (character_id IS NOT NULL);

-- CreateIndex
CREATE INDEX "tag_uses_conversation_id_idx" ON "tag_uses"("conversation_id");

-- CreateIndex
CREATE INDEX "messages_pinned_idx" ON "messages"("conversation_id", "position") WHERE (pinned);

-- CreateIndex
CREATE UNIQUE INDEX "messages_path_key" ON "messages"("conversation_id", "segment_id", "position");

-- CreateIndex
CREATE UNIQUE INDEX "swipes_message_id_number_key" ON "swipes"("message_id", "number");

-- CreateIndex
CREATE INDEX "idempotency_keys_created_at_idx" ON "idempotency_keys"("created_at");

-- CreateIndex
CREATE INDEX "checkpoints_conversation_id_position_idx" ON "checkpoints"("conversation_id", "position");

-- CreateIndex
CREATE INDEX "checkpoints_valid_idx" ON "checkpoints"("conversation_id", "segment_id", "position", "id") WHERE ((summary IS NOT NULL) AND (departures = '{}'::jsonb));

-- CreateIndex
CREATE INDEX "checkpoints_unfinished_idx" ON "checkpoints"("conversation_id") WHERE (summary IS NULL);

-- CreateIndex
CREATE INDEX "webhooks_owner_id_id_idx" ON "webhooks"("owner_id", "id");

-- CreateIndex
CREATE INDEX "webhook_deliveries_webhook_id_status_id_idx" ON "webhook_deliveries"("webhook_id", "status", "id");

-- CreateIndex
CREATE INDEX "gateway_exchanges_key_swipe_id_idx" ON "gateway_exchanges"("key", "swipe_id");

-- CreateIndex
CREATE INDEX "files_owner_id_idx" ON "files"("owner_id");

-- CreateIndex
CREATE INDEX "file_uses_conversation_id_idx" ON "file_uses"("conversation_id");

-- CreateIndex
CREATE INDEX "imports_owner_id_id_idx" ON "imports"("owner_id", "id");

-- CreateIndex
CREATE INDEX "imports_file_id_idx" ON "imports"("file_id");

-- CreateIndex
CREATE INDEX "imports_running_idx" ON "imports"("owner_id", "id") WHERE (status = 'RUNNING'::import_status);

-- CreateIndex
CREATE UNIQUE INDEX "import_conversations_conversation_id_import_id_key" ON "import_conversations"("conversation_id", "import_id");

-- CreateIndex
CREATE INDEX "origins_key_conversation_id_idx" ON "origins"("key", "conversation_id");

-- CreateIndex
CREATE INDEX "origins_digest_conversation_id_idx" ON "origins"("digest", "conversation_id");

-- CreateIndex
CREATE INDEX "search_blocks_owner_id_newest_idx" ON "search_blocks"("owner_id", "newest");

-- CreateIndex
CREATE INDEX "search_blocks_due_idx" ON "search_blocks"("owner_id") WHERE (deletions > 0);

-- CreateIndex
CREATE INDEX "captures_thread_key_swipe_id_idx" ON "captures"("thread_key", "swipe_id");

-- CreateIndex
CREATE INDEX "captures_conversation_id_prompt_key_idx" ON "captures"("conversation_id", "prompt_key");

-- CreateIndex
CREATE INDEX "captures_conversation_id_parent_key_idx" ON "captures"("conversation_id", "parent_key");

-- CreateIndex
CREATE UNIQUE INDEX "shares_token_key" ON "shares"("token");

-- CreateIndex
CREATE INDEX "shares_owner_id_id_idx" ON "shares"("owner_id", "id");

-- CreateIndex
CREATE INDEX "shares_conversation_id_idx" ON "shares"("conversation_id");

-- CreateIndex
CREATE INDEX "characters_owner_id_id_idx" ON "characters"("owner_id", "id");

-- CreateIndex
CREATE INDEX "characters_avatar_id_idx" ON "characters"("avatar_id");

-- CreateIndex
CREATE INDEX "characters_origin_id_idx" ON "characters"("origin_id");

-- CreateIndex
CREATE INDEX "characters_deleted_idx" ON "characters"("id") WHERE (deleted);

-- AddForeignKey
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "accounts" ADD CONSTRAINT "accounts_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "conversations" ADD CONSTRAINT "conversations_character_id_fkey" FOREIGN KEY ("character_id") REFERENCES "characters"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tag_uses" ADD CONSTRAINT "tag_uses_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "segments" ADD CONSTRAINT "segments_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "messages" ADD CONSTRAINT "messages_conversation_id_segment_id_fkey" FOREIGN KEY ("conversation_id", "segment_id") REFERENCES "segments"("conversation_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "swipes" ADD CONSTRAINT "swipes_message_id_fkey" FOREIGN KEY ("message_id") REFERENCES "messages"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "checkpoints" ADD CONSTRAINT "checkpoints_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "compactions" ADD CONSTRAINT "compactions_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "feeds" ADD CONSTRAINT "feeds_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "directives" ADD CONSTRAINT "directives_swipe_id_fkey" FOREIGN KEY ("swipe_id") REFERENCES "swipes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "webhooks" ADD CONSTRAINT "webhooks_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "webhook_deliveries" ADD CONSTRAINT "webhook_deliveries_webhook_id_fkey" FOREIGN KEY ("webhook_id") REFERENCES "webhooks"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "gateway_exchanges" ADD CONSTRAINT "gateway_exchanges_swipe_id_fkey" FOREIGN KEY ("swipe_id") REFERENCES "swipes"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_chunks" ADD CONSTRAINT "file_chunks_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_texts" ADD CONSTRAINT "file_texts_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_uses" ADD CONSTRAINT "file_uses_file_id_fkey" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "file_uses" ADD CONSTRAINT "file_uses_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "imports" ADD CONSTRAINT "imports_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "import_conversations" ADD CONSTRAINT "import_conversations_import_id_fkey" FOREIGN KEY ("import_id") REFERENCES "imports"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "import_conversations" ADD CONSTRAINT "import_conversations_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "import_problems" ADD CONSTRAINT "import_problems_import_id_fkey" FOREIGN KEY ("import_id") REFERENCES "imports"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "origins" ADD CONSTRAINT "origins_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ledger_pages" ADD CONSTRAINT "ledger_pages_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "tool_permissions" ADD CONSTRAINT "tool_permissions_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "search_blocks" ADD CONSTRAINT "search_blocks_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "captures" ADD CONSTRAINT "captures_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "shares" ADD CONSTRAINT "shares_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "shares" ADD CONSTRAINT "shares_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE SET NULL ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "share_pages" ADD CONSTRAINT "share_pages_share_id_fkey" FOREIGN KEY ("share_id") REFERENCES "shares"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "usage" ADD CONSTRAINT "usage_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "characters" ADD CONSTRAINT "characters_owner_id_fkey" FOREIGN KEY ("owner_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "characters" ADD CONSTRAINT "characters_avatar_id_fkey" FOREIGN KEY ("avatar_id") REFERENCES "files"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "personas" ADD CONSTRAINT "personas_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "users"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- The rest cannot be said in schema.prisma.

-- Made after messages_path_key: without statistics they cost the same, and the planner takes the newer one.
CREATE INDEX "messages_shown_idx" ON "messages"("conversation_id", "segment_id", "position") WHERE (NOT hidden);

-- Uncompressed, a range of them can be read alone. No plan depends on their statistics.
ALTER TABLE "search_blocks"
    ALTER COLUMN "postings" SET STORAGE EXTERNAL, ALTER COLUMN "postings" SET STATISTICS 0,
    ALTER COLUMN "entries" SET STORAGE EXTERNAL, ALTER COLUMN "entries" SET STATISTICS 0,
    ALTER COLUMN "starts" SET STORAGE MAIN, ALTER COLUMN "starts" SET STATISTICS 0;

-- A swipe that fits in a page stays there, uncompressed. By default that ends at 2 kB, which most replies pass.
ALTER TABLE "swipes" SET (toast_tuple_target = 8160);
