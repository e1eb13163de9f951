-- AlterTable
ALTER TABLE "conversations" ADD COLUMN "has_custom_title" BOOLEAN NOT NULL DEFAULT false;

-- AlterTable
ALTER TABLE "file_texts" ADD COLUMN "error" TEXT;

-- AlterTable
ALTER TABLE "file_uses" DROP CONSTRAINT "file_uses_conversation_id_fkey",
DROP CONSTRAINT "file_uses_pkey",
ADD COLUMN "swipe_id" UUID;

-- DropIndex
DROP INDEX "file_uses_conversation_id_idx";

-- Replace each conversation's rows with one row for each swipe that has a part for the file.
WITH previous AS (
  DELETE FROM "file_uses" RETURNING "conversation_id"
), parts AS MATERIALIZED (
  SELECT DISTINCT part ->> 'fileId' AS "file_id", s."id" AS "swipe_id", s."conversation_id"
  FROM (SELECT DISTINCT "conversation_id" FROM previous) c
  JOIN "messages" m ON m."conversation_id" = c."conversation_id"
  JOIN "swipes" s ON s."message_id" = m."id"
  CROSS JOIN LATERAL json_array_elements(
    -- A key in a tool's input can have an escape of U+0000 or of an unpaired surrogate, which ->> rejects.
    regexp_replace(s."layout"::text, '\\u(0000|d[89a-f][0-9a-f]{2})', '\\ufffd', 'gi')::json
  ) part
  WHERE part ->> 'type' = 'file'
)
INSERT INTO "file_uses" ("file_id", "swipe_id", "conversation_id")
SELECT f."id", parts."swipe_id", parts."conversation_id"
FROM parts JOIN "files" f ON f."id"::text = parts."file_id";

-- AlterTable
ALTER TABLE "file_uses" ALTER COLUMN "swipe_id" SET NOT NULL,
ADD CONSTRAINT "file_uses_pkey" PRIMARY KEY ("file_id", "swipe_id");

-- CreateIndex
CREATE INDEX "file_uses_swipe_id_idx" ON "file_uses"("swipe_id");

-- AddForeignKey
ALTER TABLE "file_uses" ADD CONSTRAINT "file_uses_swipe_id_fkey" FOREIGN KEY ("swipe_id") REFERENCES "swipes"("id") ON DELETE CASCADE ON UPDATE CASCADE;
