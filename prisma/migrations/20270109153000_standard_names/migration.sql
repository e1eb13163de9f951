-- Renames only: no row is rewritten.
ALTER TYPE "conversation_state" RENAME VALUE 'BINNED' TO 'TRASHED';

ALTER TABLE "api_keys" RENAME COLUMN "made_by" TO "ancestor_key_ids";
ALTER TABLE "characters" RENAME COLUMN "blurb" TO "short_description";
ALTER TABLE "checkpoints" RENAME COLUMN "departures" TO "original_states";
ALTER TABLE "import_problems" RENAME COLUMN "place" TO "location";
ALTER TABLE "import_problems" RENAME COLUMN "cause" TO "message";
ALTER TABLE "providers" RENAME COLUMN "sealed_key" TO "encrypted_key";
ALTER TABLE "segments" RENAME COLUMN "visit" TO "activation_sequence";
ALTER TABLE "webhook_deliveries" RENAME COLUMN "notice" TO "event";
ALTER TABLE "webhooks" RENAME COLUMN "made_by" TO "ancestor_key_ids";
ALTER TABLE "webhooks" RENAME COLUMN "sealed_secret" TO "encrypted_secret";

ALTER TABLE "tallies" RENAME TO "rate_limit_counters";
ALTER TABLE "rate_limit_counters" RENAME CONSTRAINT "tallies_pkey" TO "rate_limit_counters_pkey";

ALTER TABLE "ledger_pages" RENAME TO "imported_message_pages";
ALTER TABLE "imported_message_pages" RENAME CONSTRAINT "ledger_pages_pkey" TO "imported_message_pages_pkey";
ALTER TABLE "imported_message_pages"
  RENAME CONSTRAINT "ledger_pages_conversation_id_fkey" TO "imported_message_pages_conversation_id_fkey";

ALTER TABLE "origins" RENAME TO "import_sources";
ALTER TABLE "import_sources" RENAME CONSTRAINT "origins_pkey" TO "import_sources_pkey";
ALTER TABLE "import_sources"
  RENAME CONSTRAINT "origins_conversation_id_fkey" TO "import_sources_conversation_id_fkey";
ALTER INDEX "origins_key_conversation_id_idx" RENAME TO "import_sources_key_conversation_id_idx";
ALTER INDEX "origins_digest_conversation_id_idx" RENAME TO "import_sources_digest_conversation_id_idx";
