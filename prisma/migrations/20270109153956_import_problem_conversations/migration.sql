-- AlterTable
ALTER TABLE "import_problems" ADD COLUMN     "conversation_id" UUID;

-- CreateIndex
CREATE INDEX "import_problems_conversation_id_idx" ON "import_problems"("conversation_id");

-- AddForeignKey
ALTER TABLE "import_problems" ADD CONSTRAINT "import_problems_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- An existing problem's location quotes the start of its conversation's title. 40 characters are compared,
-- because the quote is truncated at 80 UTF-16 code units.
WITH titles AS MATERIALIZED (
  SELECT DISTINCT ON (1, 2) i."import_id", left(c."title", 40) AS "prefix", c."id"
  FROM "import_conversations" i JOIN "conversations" c ON c."id" = i."conversation_id"
  WHERE i."import_id" IN (SELECT "import_id" FROM "import_problems")
  ORDER BY 1, 2, i."number"
)
UPDATE "import_problems" p SET "conversation_id" = titles."id"
FROM titles
WHERE titles."import_id" = p."import_id" AND titles."prefix" = left(substring(p."location" FROM ', “(.*)”'), 40);
