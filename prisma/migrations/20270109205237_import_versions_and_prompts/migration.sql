-- AlterTable
ALTER TABLE "characters" ADD COLUMN     "file_modified_at" TIMESTAMPTZ(3),
ADD COLUMN     "superseded_origin_ids" UUID[] DEFAULT ARRAY[]::UUID[];

-- AlterTable
ALTER TABLE "lorebooks" ADD COLUMN     "file_modified_at" TIMESTAMPTZ(3),
ADD COLUMN     "superseded_origin_ids" UUID[] DEFAULT ARRAY[]::UUID[];

-- CreateTable
CREATE TABLE "imported_prompts" (
    "conversation_id" UUID NOT NULL,
    "source_id" TEXT NOT NULL,
    "message_id" UUID NOT NULL,

    CONSTRAINT "imported_prompts_pkey" PRIMARY KEY ("conversation_id","source_id")
);

-- AddForeignKey
ALTER TABLE "imported_prompts" ADD CONSTRAINT "imported_prompts_conversation_id_fkey" FOREIGN KEY ("conversation_id") REFERENCES "conversations"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- The format of an earlier import is not stored, so this covers every user message that had an id in its source.
INSERT INTO imported_prompts (conversation_id, source_id, message_id)
SELECT DISTINCT ON (page.conversation_id, entry ->> 'source') page.conversation_id, entry ->> 'source', (entry ->> 'id')::uuid
FROM imported_message_pages page, json_array_elements(page.entries) entry
WHERE json_typeof(entry -> 'source') = 'string' AND length(entry ->> 'source') <= 200
  AND NOT EXISTS (SELECT FROM messages WHERE id = (entry ->> 'id')::uuid AND role <> 'USER')
ORDER BY page.conversation_id, entry ->> 'source', page.number;
