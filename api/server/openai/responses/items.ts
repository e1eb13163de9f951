// Formats the parts of a swipe as the protocol's items.
import { getAnswerText, listSources, type Part } from '../../../domain/parts.ts';
import type { Role, Swipe } from '../../../domain/records.ts';
import { isClientCall } from '../../../domain/tool-status.ts';
import { toJsonString } from '../../../lib/json.ts';
import { MODEL_ROLES } from '../../../providers/model.ts';
import { encodeItemId } from './ids.ts';

type OutputText = { type: 'output_text'; text: string; annotations: object[]; logprobs: [] };
type Refusal = { type: 'refusal'; refusal: string };
type ItemStatus = 'in_progress' | 'completed' | 'incomplete';

export type OutputItem = { id: string; status: ItemStatus } & (
  | { type: 'message'; role: 'assistant'; content: (OutputText | Refusal)[] }
  | { type: 'reasoning'; summary: { type: 'summary_text'; text: string }[] }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'image_generation_call'; result: string | null; file_id: string }
);

/** An item of a message. `getRemainingParts` returns the message's parts without it. */
export interface LocatedItem {
  item: { id: string; type: string };
  getRemainingParts(): Part[];
}

type ReplyContent = Pick<Swipe, 'id' | 'parts'> & Partial<Swipe>;

/** Returns the citations among the outputs that directly follow the text at `index`. Each covers all of it. */
function formatAnnotations(parts: Part[], index: number, length: number): object[] {
  const followingParts = parts.values().drop(index + 1);
  const outputs: Part[] = [];
  for (const part of followingParts) {
    if (part.type !== 'source' && part.type !== 'file') break;
    outputs.push(part);
  }
  return listSources(outputs).flatMap(({ url, title = url }) =>
    url ? [{ type: 'url_citation', url, title, start_index: 0, end_index: length }] : [],
  );
}

function getItemStatus({ parts, status, finishReason }: ReplyContent, index: number): ItemStatus {
  if (index < parts.length - 1 || status === undefined) return 'completed';
  if (status === 'STREAMING') return 'in_progress';
  return status === 'COMPLETE' && finishReason !== 'LENGTH' ? 'completed' : 'incomplete';
}

function formatMessage(id: string, status: ItemStatus, content: (OutputText | Refusal)[]): OutputItem {
  return { type: 'message', id, status, role: 'assistant', content };
}

/** Returns undefined if the part at `index` has no item. A refusal's index follows the last part. */
export function formatOutputItem(reply: ReplyContent, index: number): OutputItem | undefined {
  const { id, parts, finishReason, error } = reply;
  const part = parts[index];
  if (!part) {
    if (finishReason !== 'CONTENT_FILTER' || !error) return undefined;
    return formatMessage(encodeItemId('msg', id, index), 'completed', [{ type: 'refusal', refusal: error }]);
  }
  if (part.type === 'text') {
    const annotations = formatAnnotations(parts, index, part.text.length);
    const content: OutputText = { type: 'output_text', text: part.text, annotations, logprobs: [] };
    return formatMessage(encodeItemId('msg', id, index), getItemStatus(reply, index), [content]);
  }
  if (part.type === 'reasoning') {
    const summary = [{ type: 'summary_text' as const, text: part.text }];
    return {
      type: 'reasoning',
      id: encodeItemId('rs', id, index),
      status: getItemStatus(reply, index),
      summary,
    };
  }
  if (part.type === 'file') {
    const fields = { result: null, file_id: part.fileId };
    return {
      type: 'image_generation_call',
      id: encodeItemId('ig', id, index),
      status: 'completed',
      ...fields,
    };
  }
  if (!isClientCall(part)) return undefined;
  const fields = { call_id: part.callId, name: part.name, arguments: toJsonString(part.input) };
  return { type: 'function_call', id: encodeItemId('fc', id, index), status: 'completed', ...fields };
}

export function formatOutputItems(reply: ReplyContent): OutputItem[] {
  return [...reply.parts.keys(), reply.parts.length].flatMap((index) => formatOutputItem(reply, index) ?? []);
}

function formatInputContent(part: Part): object[] {
  if (part.type !== 'file') return [{ type: 'input_text', text: getAnswerText([part]) }];
  const { fileId, name, mediaType } = part;
  return mediaType.startsWith('image/')
    ? [{ type: 'input_image', image_url: null, file_id: fileId, detail: 'auto' }]
    : [{ type: 'input_file', file_id: fileId, filename: name }];
}

/** Returns the items of a reply. The outputs of parallel calls follow the last of those calls. */
function listReplyItems(swipe: Swipe): LocatedItem[] {
  const { id, parts } = swipe;
  const items: LocatedItem[] = [];
  const outputs: LocatedItem[] = [];
  for (const index of [...parts.keys(), parts.length]) {
    const [part, item] = [parts[index], formatOutputItem(swipe, index)];
    if (part?.type !== 'tool') items.push(...outputs.splice(0));
    if (item) items.push({ item, getRemainingParts: () => parts.toSpliced(index, 1) });
    if (!isClientCall(part) || part.output === undefined) continue;
    const { output, status: _status, ...call } = part;
    const fields = { call_id: call.callId, output: toJsonString(output), status: 'completed' };
    outputs.push({
      item: { type: 'function_call_output', id: encodeItemId('fco', id, index), ...fields },
      getRemainingParts: () => parts.with(index, call),
    });
  }
  return items;
}

/** Returns at least one item, so that the number of messages in a page of items is bounded. */
export function listMessageItems(role: Role, swipe: Swipe): LocatedItem[] {
  const replyItems = role === 'ASSISTANT' ? listReplyItems(swipe) : [];
  if (replyItems.length > 0) return replyItems;
  const item = {
    type: 'message',
    id: encodeItemId('msg', swipe.id, 0),
    status: getItemStatus(swipe, swipe.parts.length),
    role: MODEL_ROLES[role],
    content: role === 'ASSISTANT' ? [] : swipe.parts.flatMap(formatInputContent),
  };
  return [{ item, getRemainingParts: () => [] }];
}
