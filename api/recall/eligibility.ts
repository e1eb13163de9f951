// Defines which text a model can be given. Recall and the history tools both read through these conditions.
import type { Database } from '../db/database.ts';
import { sql, type Sql } from '../db/sql.ts';
import { buildPathCondition, IS_LIVE, joinById, selectSegmentsAfter } from '../history/index.ts';
import { buildWorkspaceDigest } from '../projects/queries.ts';
import type { SharedSources } from '../projects/shared-settings.ts';

export interface EligibilityScope {
  /** The messages before position `before` on the path that ends in segment `leafId`. */
  path: { conversationId: string; leafId: number; before: number };
  /** Other conversations contribute the messages on their active paths that were created before `until`. */
  shared?: (SharedSources & { until: Date }) | null;
}

/** A larger project is looked up in all of its owner's index, which costs less than naming its conversations. */
const MAX_LISTED_CONVERSATIONS = 500;

/** A condition on the conversation `c`. */
function buildSharedCondition({ ownerId, endUserId, workspace }: SharedSources): Sql {
  return sql`(
    c.owner_id = ${ownerId} AND c.end_user_id IS NOT DISTINCT FROM ${endUserId}::uuid AND ${IS_LIVE} AND NOT c.temporary
    AND (${workspace}::text IS NULL OR c.workspace = ${workspace}))`;
}

/** A condition on the conversation `c`: true if it can have eligible messages. */
export function buildConversationCondition({ path, shared }: EligibilityScope): Sql {
  return sql`(c.id = ${path.conversationId} OR ${shared ? buildSharedCondition(shared) : sql`false`})`;
}

/** A condition on the message `m` and its swipe `s`: true if the swipe is eligible. */
export function buildEligibilityCondition({ path, shared }: EligibilityScope): Sql {
  // The messages of the scope's own path share one search.
  const isOnScopePath = sql`m.position < ${path.before} AND m.position <= (
    WITH chain AS MATERIALIZED (${selectSegmentsAfter(path, 0)})
    SELECT through FROM chain WHERE segment_id = m.segment_id LIMIT 1)`;
  const isEligibleElsewhere = shared
    ? sql`
      (SELECT project_id FROM project_documents WHERE message_id = m.id) = ${shared.projectId}::uuid
      OR (m.created_at < ${shared.until}
        AND (SELECT ${buildSharedCondition(shared)} FROM conversations c WHERE id = m.conversation_id)
        AND ${buildPathCondition({ conversationId: sql`m.conversation_id` }, sql`m.segment_id`, sql`m.position`)})`
    : sql`false`;
  return sql`s.id = m.selected_swipe_id AND NOT m.hidden AND CASE
    WHEN m.conversation_id = ${path.conversationId} THEN ${isOnScopePath}
    ELSE ${isEligibleElsewhere} END`;
}

/** Joins each of `swipeIds` as `s`, with its message as `m`. */
export function joinSwipes(swipeIds: string[]): Sql {
  return sql`
    unnest(${swipeIds}::uuid[]) keys (id) ${joinById('swipes', 's', 'keys.id')} ${joinById('messages', 'm', 's.message_id')}`;
}

async function hasEndUsers(db: Database, applicationId: string): Promise<boolean> {
  return (
    (await db.query(sql`SELECT FROM end_users WHERE application_id = ${applicationId} LIMIT 1`)).length > 0
  );
}

function selectSharedConversationIds({ ownerId, endUserId, workspace }: SharedSources): Sql {
  if (endUserId)
    return sql`SELECT id FROM conversations WHERE end_user_id = ${endUserId} AND workspace = ${workspace}`;
  if (workspace === null)
    return sql`SELECT id FROM conversations WHERE owner_id = ${ownerId} AND end_user_id IS NULL AND state = 'LIVE'`;
  return sql`
    SELECT conversation_id AS id FROM conversation_terms
    WHERE digest = ${buildWorkspaceDigest(ownerId, workspace)} AND updated_at > '-infinity'`;
}

/** Returns the conversations in which to look up terms, or null for all of the owner's. They may be ineligible. */
export async function listCandidateConversations(
  db: Database,
  { path, shared }: EligibilityScope,
): Promise<string[] | null> {
  if (!shared) return [path.conversationId];
  const { ownerId, workspace, projectId } = shared;
  // An application's index also has its end users' text, whose matches would displace its own.
  if (workspace === null && !(await hasEndUsers(db, ownerId))) return null;
  const rows = await db.query<{ id: string }>(sql`
    ${selectSharedConversationIds(shared)}
    UNION ALL SELECT conversation_id FROM project_documents WHERE project_id = ${projectId}::uuid
    LIMIT ${MAX_LISTED_CONVERSATIONS + 1}`);
  if (rows.length > MAX_LISTED_CONVERSATIONS) return null;
  return [...new Set([path.conversationId, ...rows.map(({ id }) => id)])];
}
