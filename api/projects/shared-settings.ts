// The settings that a conversation gets from its user and its project.
import { createCompositeKeyLoader } from '../db/batch-loader.ts';
import { buildRowTable, type Columns } from '../db/columns.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import type { Conversation } from '../domain/records.ts';
import type { Ownership } from '../lib/viewer.ts';
import { buildWorkspaceDigest } from './queries.ts';

/** What a conversation can recall besides its own messages. */
export interface SharedSources extends Ownership {
  /** Only conversations with this workspace, or all if it is null. */
  workspace: string | null;
  /** The project whose documents are included. */
  projectId: string | null;
}

export interface SharedSettings {
  /** The user's custom instructions, followed by the project's. */
  sharedInstructions: string | null;
  sharedSources: SharedSources | null;
}

/** For requests in OpenAI's protocols, whose clients decide what the model receives. */
export const NO_SHARED_SETTINGS: SharedSettings = { sharedInstructions: null, sharedSources: null };

interface SettingsRow {
  userInstructions: string | null;
  recallAllConversations: boolean | null;
  projectId: string | null;
  projectInstructions: string | null;
}

type SettingsKey = Pick<Conversation, 'ownerId' | 'workspace'>;

const KEY_COLUMNS: Columns<SettingsKey> = {
  key_index: ['int', (_key, index) => index],
  owner_id: ['uuid', (key) => key.ownerId],
  workspace: ['text', (key) => key.workspace],
};

/** Uses SQL, because it runs before every reply. */
const loadRow = createCompositeKeyLoader(async (db, keys: SettingsKey[]) => {
  const rows = await db.query<SettingsRow & { keyIndex: number }>(sql`
    SELECT key_index, u.instructions AS user_instructions, u.recall_all_conversations, p.id AS project_id, p.instructions AS project_instructions
    FROM ${buildRowTable('given', KEY_COLUMNS, keys)}
      LEFT JOIN LATERAL (SELECT * FROM personalizations WHERE user_id = given.owner_id LIMIT 1) u ON true
      LEFT JOIN LATERAL (
        SELECT * FROM projects WHERE given.workspace IS NOT NULL AND digest = ${buildWorkspaceDigest(sql`given.owner_id`, sql`given.workspace`)} LIMIT 1) p ON true`);
  return rows.map((row) => [keys[row.keyIndex]!, row]);
});

/** An end user gets nothing from its application's account, and recalls only its own conversations of a workspace. */
export async function readSharedSettings(db: Database, conversation: Conversation): Promise<SharedSettings> {
  const { ownerId, endUserId, workspace, temporary } = conversation;
  const row = endUserId ? undefined : await loadRow(db, { ownerId, workspace });
  const includesAll = row?.recallAllConversations ?? false;
  const hasSources = !temporary && (includesAll || workspace !== null);
  return {
    sharedInstructions:
      [row?.userInstructions, row?.projectInstructions].filter(Boolean).join('\n\n') || null,
    sharedSources: hasSources
      ? { ownerId, endUserId, workspace: includesAll ? null : workspace, projectId: row?.projectId ?? null }
      : null,
  };
}
