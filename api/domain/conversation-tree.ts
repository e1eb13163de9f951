import type { FinishReason, MessageSource, Rating, Role, SwipeStatus } from '../generated/enums.ts';
import type { Json } from '../lib/json.ts';
import type { FilePart, Part } from './parts.ts';
import type { PortableSettings } from './records.ts';

interface Dated {
  createdAt?: Date;
  /**
   * Set if the source gave `createdAt` without a time zone: that time read as UTC, in epoch milliseconds. It
   * identifies the message in whichever zone the file is imported.
   */
  wallClockTime?: number;
}

/** Returns the time by which imports identify a message or swipe. */
export function getSourceTime({ wallClockTime, createdAt }: Dated): number | undefined {
  return wallClockTime ?? createdAt?.getTime();
}

export interface TreeSwipe extends Dated {
  parts: Part[];
  /** Defaults to `COMPLETE`. */
  status?: SwipeStatus;
  label?: string;
  rating?: Rating;
  ratingComment?: string;
  ratedAt?: Date;
  model?: string;
  assistantId?: string;
  assistantRevision?: number;
  finishReason?: FinishReason;
  error?: string;
  inputTokens?: number;
  outputTokens?: number;
  cachedInputTokens?: number;
  cacheWriteTokens?: number;
  reasoningTokens?: number;
  unappliedSettings?: string[];
  contextReductionCause?: string;
  hasStructuredOutput?: boolean;
  durationMs?: number;
  /** The `sourceId` of each message that was recalled for this swipe. */
  recalledMessageIds?: string[];
  metadata?: Json;
}

/** A summary of the path through one message, inclusive. It refers to messages by `sourceId`. */
export interface TreeCheckpoint {
  summary: string;
  keptIds: string[];
  hasGap: boolean;
  edited: boolean;
  model: string;
  createdAt?: Date;
  /** The original state of each covered message that has since changed: a swipe index, or a marker. */
  departures: Record<string, number | 'hidden' | 'retired'>;
}

/** A message without its position in a conversation. */
export interface PortableMessage extends Dated {
  /** The message's id in the source file. */
  sourceId?: string;
  role: Role;
  name?: string;
  source?: MessageSource;
  pinned?: boolean;
  hidden?: boolean;
  context?: string;
  metadata?: Json;
  /** Never empty. */
  swipes: TreeSwipe[];
  /** An index into `swipes`. */
  selected: number;
  checkpoints?: TreeCheckpoint[];
}

export interface TreeLink {
  /** The index of the parent in `messages`, or null for a root message. */
  parent: number | null;
  /** True if paths through the parent continue with this child. The default is the last child. */
  preferred?: boolean;
}

export interface TreeMessage extends PortableMessage, TreeLink {}

/** The links of a tree in compact form. Each array has one element per message. */
export interface TreeLinks {
  /** The index of the parent, or -1 for a root message. */
  parents: Int32Array;
  /** 1 for the child with which paths through its parent continue, and 0 for its siblings. */
  isPreferred: Uint8Array;
}

/** `book` is JSON. Without it, `name` refers to a lorebook in another file. */
export interface PortableLorebook {
  name: string;
  book?: string;
  /** The name of the lorebook's file, without its extension. */
  fileStem?: string;
}

export interface PortablePersona {
  name?: string;
  description: string;
  alternates?: { name: string; description: string }[];
  timeZone?: string;
}

export interface PortableProject {
  name: string;
  workspace: string;
  instructions?: string;
  documents: FilePart[];
}

export interface ConversationDetails extends PortableSettings {
  sourceId?: string;
  hasCustomTitle?: boolean;
  titleSourceTime?: Date;
  personaName?: string;
  /** The end user whose conversation it is. */
  externalId?: string;
  createdAt?: Date;
  updatedAt?: Date;
}

/** A conversation without its messages. */
export interface ConversationHeader extends ConversationDetails {
  /** The other fields are the assistant's settings, which the import validates. */
  assistant?: { id: string; revision?: number };
  /** `card` is JSON. A card file has no `sourceId`. */
  character?: {
    sourceId?: string;
    card: string;
    /** The name of the card's file, without its extension. */
    fileStem?: string;
    deleted?: boolean;
    avatar?: FilePart;
    lorebooks?: PortableLorebook[];
  };
  /** Names a character whose card is not in the file. */
  characterReference?: { name: string; originId?: string };
  /** Distinguishes the personas that are called `personaName`. */
  personaDescription?: string;
  /** The avatar URL of the last user message, which identifies its persona in SillyTavern. */
  personaAvatarUrl?: string;
  lorebooks?: PortableLorebook[];
  /** Set if the source is not a conversation: only `assistant`, `character`, `lorebooks` and these fields are imported. */
  account?: {
    persona?: PortablePersona;
    project?: PortableProject;
    personalization?: { instructions?: string; recallAllConversations?: boolean };
  };
}

/**
 * A conversation with all its branches. `messages` is flat, so that no consumer needs recursion: parents
 * precede their children, and siblings are in order.
 */
export interface ConversationTree<Message extends TreeLink = TreeMessage> extends ConversationHeader {
  messages: Message[];
}

export function toTreeLinks(messages: TreeLink[]): TreeLinks {
  const parents = new Int32Array(messages.length);
  const isPreferred = new Uint8Array(messages.length);
  /** Indexed by the parent's index plus 1, so that element 0 is for the root. */
  const preferredChildren = new Int32Array(messages.length + 1).fill(-1);
  messages.forEach(({ parent, preferred }, index) => {
    const slot = (parents[index] = parent ?? -1) + 1;
    if (preferred || !messages[preferredChildren[slot]!]?.preferred) preferredChildren[slot] = index;
  });
  for (const index of preferredChildren) if (index >= 0) isPreferred[index] = 1;
  return { parents, isPreferred };
}

/** Returns the indexes of the messages on the active path, oldest first. */
export function getActivePath({ parents, isPreferred }: TreeLinks): number[] {
  const path: number[] = [];
  parents.forEach((parent, index) => {
    if (isPreferred[index] && parent === (path.at(-1) ?? -1)) path.push(index);
  });
  return path;
}

/** Returns the stored id of the message that has `sourceId` in the imported file, if it is stored. */
export type MessageIdResolver = (sourceId: string) => string | undefined;

export function getSelectedSwipe(message: PortableMessage): TreeSwipe {
  return message.swipes[message.selected]!;
}
