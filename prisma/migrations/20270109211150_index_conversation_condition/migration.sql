-- Most new conversations have no terms, and the condition skips the call for them.
CREATE TRIGGER index_new_conversation AFTER INSERT ON conversations FOR EACH ROW
WHEN (NEW.pinned OR cardinality(NEW.tags) > 0 OR num_nonnulls(NEW.metadata, NEW.assistant_id, NEW.workspace) > 0)
EXECUTE FUNCTION index_conversation();

CREATE OR REPLACE TRIGGER index_conversation
AFTER UPDATE OF owner_id, state, temporary, archived, created_at, tags, metadata, assistant_id, workspace, pinned
ON conversations FOR EACH ROW EXECUTE FUNCTION index_conversation();
