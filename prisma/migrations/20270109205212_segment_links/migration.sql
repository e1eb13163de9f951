-- AlterTable
ALTER TABLE "segments" ADD COLUMN     "jump_id" INTEGER,
ADD COLUMN     "jump_length" INTEGER NOT NULL DEFAULT 1,
ADD COLUMN     "start_index" INTEGER NOT NULL DEFAULT 0;

-- The defaults are correct for a root segment. A parent's id is less than its child's, so it is linked first.
DO $$
DECLARE
  child record;
  parent segments;
  parent_jump segments;
BEGIN
  FOR child IN
    SELECT conversation_id, id, parent_id FROM segments WHERE parent_id IS NOT NULL ORDER BY conversation_id, id
  LOOP
    SELECT * INTO parent FROM segments WHERE conversation_id = child.conversation_id AND id = child.parent_id;
    SELECT * INTO parent_jump FROM segments WHERE conversation_id = child.conversation_id AND id = parent.jump_id;
    UPDATE segments SET
      start_index = parent.start_index + shared_count,
      jump_id = CASE WHEN parent_jump.jump_length = parent.jump_length THEN parent_jump.jump_id ELSE parent.id END,
      jump_length = CASE WHEN parent_jump.jump_length = parent.jump_length THEN 2 * parent.jump_length + 1 ELSE 1 END
    WHERE conversation_id = child.conversation_id AND id = child.id;
  END LOOP;
END $$;
