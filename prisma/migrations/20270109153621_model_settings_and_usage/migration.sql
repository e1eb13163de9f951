-- AlterTable
ALTER TABLE "conversations" ALTER COLUMN "sampling" SET DATA TYPE JSON;

-- AlterTable
ALTER TABLE "model_prices" ADD COLUMN     "cache_write" DOUBLE PRECISION;

-- AlterTable
ALTER TABLE "swipes" ADD COLUMN     "cache_write_tokens" INTEGER,
ADD COLUMN     "has_structured_output" BOOLEAN NOT NULL DEFAULT false,
ADD COLUMN     "reasoning_tokens" INTEGER,
ADD COLUMN     "sampling_overrides" JSON,
ADD COLUMN     "unapplied_settings" JSON;

-- AlterTable
ALTER TABLE "usage" ADD COLUMN     "cache_write_tokens" BIGINT NOT NULL DEFAULT 0,
ADD COLUMN     "reasoning_tokens" BIGINT NOT NULL DEFAULT 0;
