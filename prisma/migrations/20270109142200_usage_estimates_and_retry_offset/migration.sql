-- DropForeignKey
ALTER TABLE "usage" DROP CONSTRAINT "usage_owner_id_fkey";

-- AlterTable
ALTER TABLE "usage" ADD COLUMN     "estimated_input_tokens" BIGINT NOT NULL DEFAULT 0,
ADD COLUMN     "estimated_output_tokens" BIGINT NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "webhook_deliveries" ADD COLUMN     "retry_offset" INTEGER NOT NULL DEFAULT 0;

-- Lower-case the provider name of each price. Among duplicates, a price that is already in effect is kept.
INSERT INTO "model_prices" ("model", "input", "output", "cached_input")
SELECT lower(ltrim(split_part("model", '/', 1))) || rtrim(substr("model", strpos("model", '/'))),
  "input", "output", "cached_input"
FROM "model_prices" ORDER BY "model" COLLATE "C" DESC
ON CONFLICT DO NOTHING;

DELETE FROM "model_prices"
WHERE "model" <> lower(ltrim(split_part("model", '/', 1))) || rtrim(substr("model", strpos("model", '/')));
