// The column of each field of `Conversation`. Every list of these columns is derived from the two tables here.
import { join, raw, sql, type Sql } from '../../db/sql.ts';
import type { Conversation, ConversationSettings } from '../../domain/records.ts';
import type { ConversationState } from '../../generated/enums.ts';
import { stringifyForPostgres } from '../../lib/text.ts';

interface Column {
  name: string;
  isJson?: true;
  /** Set if the value can be large, so that it must be charged to read budgets. */
  isLarge?: true;
  /** Returns the SQL expression to write instead of `value`. */
  toExpression?: (value: unknown) => Sql;
}

const SETTING_COLUMNS = {
  title: { name: 'title' },
  systemPrompt: { name: 'system_prompt', isLarge: true },
  model: { name: 'model' },
  assistantId: { name: 'assistant_id' },
  sampling: { name: 'sampling', isJson: true, isLarge: true },
  contextTokenBudget: { name: 'context_token_budget' },
  recall: { name: 'recall' },
  historyTools: { name: 'history_tools' },
  pinned: { name: 'pinned' },
  archived: { name: 'archived' },
  temporary: { name: 'temporary' },
  tags: { name: 'tags' },
  workspace: { name: 'workspace' },
  summary: { name: 'summary', isLarge: true },
  metadata: { name: 'metadata', isJson: true, isLarge: true },
  endedAt: { name: 'ended_at' },
} satisfies Record<keyof ConversationSettings, Column>;

const MANAGED_COLUMNS = {
  id: { name: 'id' },
  ownerId: { name: 'owner_id' },
  endUserId: { name: 'end_user_id' },
  hasCustomTitle: { name: 'has_custom_title' },
  titleSourceTime: { name: 'title_source_time' },
  characterId: {
    name: 'character_id',
    // Writes null if the character was deleted concurrently.
    toExpression: (id) => sql`(SELECT id FROM characters WHERE id = ${id} FOR KEY SHARE)`,
  },
  personaName: { name: 'persona_name' },
  lorebookIds: { name: 'lorebook_ids' },
  leafId: { name: 'leaf_id' },
  nextPosition: { name: 'next_position' },
  messageCount: { name: 'message_count' },
  createdAt: { name: 'created_at' },
  updatedAt: { name: 'updated_at' },
} satisfies Record<Exclude<keyof Conversation, keyof ConversationSettings>, Column>;

const COLUMNS: Record<keyof Conversation, Column> = { ...MANAGED_COLUMNS, ...SETTING_COLUMNS };
const ALL_FIELDS = Object.keys(COLUMNS) as (keyof Conversation)[];
const SETTING_FIELDS = Object.keys(SETTING_COLUMNS) as (keyof ConversationSettings)[];

function joinColumnNames(fields: (keyof Conversation)[], prefix = ''): Sql {
  return raw(fields.map((field) => prefix + COLUMNS[field].name).join(', '));
}

function joinValues(conversation: Conversation, fields: (keyof Conversation)[]): Sql {
  return join(
    fields.map((field) => {
      const { isJson, toExpression } = COLUMNS[field];
      const value = isJson ? stringifyForPostgres(conversation[field]) : conversation[field];
      return toExpression ? toExpression(value) : value;
    }),
  );
}

/** The select list of a `Conversation`, for the alias `c`. */
export const CONVERSATION_COLUMNS = joinColumnNames(ALL_FIELDS, 'c.');

/** The total size of the large columns, for the alias `c`. */
export const CONVERSATION_BYTES = raw(
  `(${Object.values(COLUMNS)
    .filter(({ isLarge }) => isLarge)
    .map(({ name, isJson }) => `coalesce(octet_length(c.${name}${isJson ? '::text' : ''}), 0)`)
    .join(' + ')})`,
);

const INSERT_COLUMN_NAMES = joinColumnNames(ALL_FIELDS);

const INSERT_VALUES = join(
  Object.values(COLUMNS).map(({ name, toExpression }) => {
    const value = raw(`given.${name}`);
    return toExpression ? toExpression(value) : value;
  }),
);

export interface NewConversation {
  conversation: Conversation;
  state: ConversationState;
}

/** The rows are sent as JSON, because `unnest` cannot produce array columns. */
export function buildConversationInsert(newConversations: NewConversation[]): Sql {
  const rows = newConversations.map(({ conversation, state }) =>
    Object.fromEntries([
      ['state', state],
      ...ALL_FIELDS.map((field) => [COLUMNS[field].name, conversation[field]]),
    ]),
  );
  return sql`
    INSERT INTO conversations (state, ${INSERT_COLUMN_NAMES})
    SELECT state, ${INSERT_VALUES} FROM json_populate_recordset(NULL::conversations, ${stringifyForPostgres(rows)}) given`;
}

const UPDATED_FIELDS: (keyof Conversation)[] = [...SETTING_FIELDS, 'hasCustomTitle', 'titleSourceTime'];

export function buildSettingsUpdate(conversation: Conversation, fields = UPDATED_FIELDS): Sql {
  return sql`
    UPDATE conversations SET (${joinColumnNames(fields)}) = (${joinValues(conversation, fields)})
    WHERE id = ${conversation.id}`;
}
