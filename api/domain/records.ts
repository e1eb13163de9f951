// The history's records. `prisma/schema.prisma` documents their fields.
import type { MessageSource, Role, SwipeStatus } from '../generated/enums.ts';
import type { ConversationModel, MessageModel, SwipeModel } from '../generated/models.ts';
import type { Json, JsonObject } from '../lib/json.ts';
import type { Sampling } from './generation.ts';
import type { Part } from './parts.ts';

export type { MessageSource, Role, SwipeStatus };

export interface Conversation extends Omit<
  ConversationModel,
  | 'state'
  | 'bytes'
  | 'countedBytes'
  | 'uncountedUserId'
  | 'indexedTitleHash'
  | 'unindexedOwnerId'
  | 'deletedAt'
  | 'sampling'
  | 'metadata'
> {
  sampling: Sampling;
  metadata: Json;
}

/** The fields that the server maintains. Clients can set every other field. */
type ManagedField =
  | 'id'
  | 'ownerId'
  | 'endUserId'
  | 'hasCustomTitle'
  | 'titleSourceTime'
  | 'characterId'
  | 'personaName'
  | 'lorebookIds'
  | 'leafId'
  | 'nextPosition'
  | 'messageCount'
  | 'createdAt'
  | 'updatedAt';

/** A new column is a setting unless it is in `ManagedField`. `docs/contributing.md` has the steps to add one. */
export type ConversationSettings = Omit<Conversation, ManagedField>;

/** The settings that are exported and imported. An absent one has its default value. */
export type PortableSettings = {
  [Name in Exclude<keyof ConversationSettings, 'temporary' | 'sampling' | 'metadata'>]?: NonNullable<
    ConversationSettings[Name]
  >;
} & { sampling?: JsonObject; metadata?: Json };

export interface Message extends Omit<MessageModel, 'selectedSwipeId' | 'context' | 'metadata'> {
  selectedSwipe: Swipe;
  metadata: Json;
}

export interface Swipe extends Omit<
  SwipeModel,
  | 'text'
  | 'layout'
  | 'bytes'
  | 'tokens'
  | 'prunedTokens'
  | 'samplingOverrides'
  | 'requestTools'
  | 'unappliedSettings'
  | 'metadata'
> {
  /** While the swipe is streaming, this includes all chunks stored so far. */
  parts: Part[];
  unappliedSettings: string[] | null;
  metadata: Json;
}
