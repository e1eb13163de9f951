// A client's request messages, and the hashes that match them to stored messages.
import { createHash } from 'node:crypto';
import type { Part, ToolPart } from '../domain/parts.ts';
import type { Role, Swipe } from '../domain/records.ts';
import { isClientCall } from '../domain/tool-status.ts';
import { stringifyForPostgres } from '../lib/text.ts';
import type { InlineFile, ModelMessage } from '../providers/model.ts';

/** An assistant message's tool parts include their results. */
export interface TranscriptMessage {
  role: Role;
  name?: string | null;
  parts: ModelMessage['parts'];
}

export interface Transcript {
  /** The system and developer messages that open the request. */
  system: string;
  entries: TranscriptMessage[];
  /** Identifies the client's end user. Requests with different values never match each other. */
  endUser?: string;
}

type HashableMessage = { role: Role; parts: (Part | InlineFile)[] };

export function joinInstructions(...texts: (string | false | null | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}

export function hashContent(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('base64url').slice(0, 22);
}

export function getToolCalls(parts: HashableMessage['parts']): ToolPart[] {
  return parts.filter((part) => part.type === 'tool');
}

/** Excludes an assistant's calls that a client never receives, and so cannot echo. */
export function isEchoableCall(part: HashableMessage['parts'][number]): part is ToolPart {
  return part.type === 'tool' && (part.executor === undefined || isClientCall(part));
}

/** Ignores what clients omit or change when they echo a reply: reasoning, sources, generated files, ids and surrounding whitespace. */
export function hashMessage({ role, parts }: HashableMessage, { includeResults = true } = {}): string {
  const text = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const files = parts.flatMap((part) =>
    part.type === 'file' && role !== 'ASSISTANT'
      ? ['bytes' in part ? hashContent(part.bytes) : part.metadata?.digest]
      : [],
  );
  const calls = parts
    .filter(isEchoableCall)
    .map(({ name, input, output }) => [name, input, includeResults ? output : null]);
  return hashContent(stringifyForPostgres([role, text.trim(), files, calls])!);
}

/** Returns true if `entry` is the client's echo of the swipe. */
export function matchesSwipe(entry: TranscriptMessage | undefined, { status, parts }: Swipe): boolean {
  if (!entry || status === 'STREAMING') return false;
  return (
    hashMessage(entry, { includeResults: false }) ===
    hashMessage({ role: 'ASSISTANT', parts }, { includeResults: false })
  );
}

/** Omits system messages, because clients insert timestamps into them and reorder them. */
export function hashMessages(messages: HashableMessage[]): string[] {
  return messages.filter(({ role }) => role !== 'SYSTEM').map((message) => hashMessage(message));
}

/**
 * Returns `entries.length + 1` hashes. Hash `i` covers the owner, the end user and the entries before index
 * `i`.
 */
export function hashPrefixes(ownerId: string, { entries, endUser = '' }: Transcript): string[] {
  const keys = [hashContent(ownerId + endUser)];
  for (const entry of entries)
    keys.push(entry.role === 'SYSTEM' ? keys.at(-1)! : hashContent(keys.at(-1)! + hashMessage(entry)));
  return keys;
}

export function hashSystemPrompt(systemPrompt: string | null): string {
  return hashMessage({ role: 'SYSTEM', parts: [{ type: 'text', text: systemPrompt ?? '' }] });
}

/** Returns the hash of the system prompt, concatenated with the hash of the later system messages. */
export function hashSystemMessages({ system, entries }: Transcript): string {
  const systemParts = entries.filter(({ role }) => role === 'SYSTEM').flatMap(({ parts }) => parts);
  return hashSystemPrompt(system) + hashMessage({ role: 'SYSTEM', parts: systemParts });
}

/** Returns a stored reply's `parts` with the tool results from the client's `entry`. */
export function withToolResults<PartType extends HashableMessage['parts'][number]>(
  parts: PartType[],
  entry: TranscriptMessage,
): PartType[] {
  const results = getToolCalls(entry.parts);
  return parts.map((part) =>
    isEchoableCall(part) ? { ...part, ...toResultFields(part, results.shift()!.output) } : part,
  );
}

/** Returns the fields that a client's `output` changes in `call`. */
export function toResultFields({ status }: ToolPart, output: ToolPart['output']): Partial<ToolPart> {
  return status ? { output, status: 'DONE' } : { output };
}
