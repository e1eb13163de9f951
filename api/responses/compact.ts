// Summarises a client's input, and the context of a stored reply, without changing the history.
import { resolveSettings } from '../assistants/resolve-settings.ts';
import {
  assertSummaryComplete,
  formatPartAsText,
  getSummaryTokenLimit,
  requestSummary,
  SUMMARY_OVERHEAD_TOKENS,
  type SummaryInput,
} from '../compaction/summarise.ts';
import { assembleContext } from '../context/assemble.ts';
import { createTokenBudget, getMaxContextTokens, MESSAGE_OVERHEAD_TOKENS } from '../context/budget.ts';
import { getPathSpan, readContextHistory } from '../context/history.ts';
import type { Database } from '../db/database.ts';
import type { Usage } from '../domain/generation.ts';
import { getAnswerText, type Part } from '../domain/parts.ts';
import type { Conversation, Swipe } from '../domain/records.ts';
import type { TranscriptMessage } from '../gateway/transcript.ts';
import { buildConversation, getConversation, getMessage } from '../history/index.ts';
import { createInputError } from '../lib/errors.ts';
import { truncateToTokens } from '../lib/tokenizer/tokenizer.ts';
import type { Viewer } from '../lib/viewer.ts';
import { NO_SHARED_SETTINGS } from '../projects/shared-settings.ts';
import type { Model } from '../providers/model.ts';
import { limitModelRequest, type ModelRequestServices } from '../rate-limit/model-requests.ts';
import { attachResults } from './append.ts';
import type { ResponseInput } from './start.ts';

type SummaryMessage = SummaryInput['messages'][number];

export interface CompactionRequest extends ResponseInput {
  model: Model;
  previousSwipe?: Swipe;
  signal: AbortSignal;
}

/** Bounds the cost of one request. */
const MAX_PASSES = 20;

/** Returns what a reply after `swipe` would receive: a summary, if there is one, and the messages that fit. */
async function readContext(
  db: Database,
  viewer: Viewer,
  conversation: Conversation,
  { model, results }: CompactionRequest,
  swipe: Swipe,
): Promise<{ summary: string | null; messages: SummaryMessage[] }> {
  const span = getPathSpan(conversation, await getMessage(db, viewer, swipe.messageId));
  const budget = createTokenBudget(getMaxContextTokens(conversation, model));
  const history = await readContextHistory(db, conversation.ownerId, span, budget);
  const resolved = { ...conversation, ...(await resolveSettings(db, conversation)), ...NO_SHARED_SETTINGS };
  const { checkpoint, messages } = await assembleContext(db, resolved, history, budget, {});
  const reply: SummaryMessage = {
    row: { role: 'ASSISTANT', name: null },
    parts: attachResults(swipe.parts, results),
  };
  return { summary: checkpoint?.summary ?? null, messages: [...messages, reply] };
}

function toSummaryMessage({ role, parts }: TranscriptMessage): SummaryMessage {
  const storedParts = parts.map((part): Part => (part.type === 'file' ? { ...part, fileId: '' } : part));
  return { row: { role, name: null }, parts: storedParts };
}

/** Splits `messages` into batches of about `maxTokens`. A message can span several batches. */
async function splitIntoBatches(messages: SummaryMessage[], maxTokens: number): Promise<SummaryMessage[][]> {
  const batches: SummaryMessage[][] = [[]];
  let remainingTokens = maxTokens;
  for (const { row, parts } of messages) {
    let text = parts
      .filter(({ type }) => type !== 'reasoning')
      .map(formatPartAsText)
      .join('\n');
    for (;;) {
      const head = await truncateToTokens(text, Math.max(0, remainingTokens));
      if (head.text) batches.at(-1)!.push({ row, parts: [{ type: 'text', text: head.text }] });
      remainingTokens -= head.tokens + MESSAGE_OVERHEAD_TOKENS;
      text = text.slice(head.text.length);
      if (!text) break;
      if (batches.push([]) > MAX_PASSES)
        throw createInputError(
          `input must have at most ${(MAX_PASSES * maxTokens).toLocaleString('en')} tokens.`,
          'input',
        );
      remainingTokens = maxTokens;
    }
  }
  return batches;
}

/** System messages are not summarised, so that they keep their role. */
export async function compactInput(
  services: ModelRequestServices,
  viewer: Viewer,
  request: CompactionRequest,
): Promise<{ summary: string; systemTexts: string[]; usages: Usage[] }> {
  const { db } = services;
  const { model, previousSwipe, entries, signal } = request;
  const conversation = previousSwipe
    ? await getConversation(db, viewer, previousSwipe.conversationId)
    : buildConversation(viewer, {});
  const context = previousSwipe && (await readContext(db, viewer, conversation, request, previousSwipe));
  if (!context) attachResults([], request.results);
  const allMessages = [...(context?.messages ?? []), ...entries.map(toSummaryMessage)];
  const { system = [], other = [] } = Object.groupBy(allMessages, ({ row }) =>
    row.role === 'SYSTEM' ? 'system' : 'other',
  );

  const budget = getMaxContextTokens({ contextTokenBudget: null, sampling: {} }, model);
  const batchTokens = budget - getSummaryTokenLimit(budget) - SUMMARY_OVERHEAD_TOKENS;
  const job = { conversation, model, quotas: viewer.quotas, signal };
  const usages: Usage[] = [];
  let summary = context?.summary ?? null;
  const batches = await splitIntoBatches(other, batchTokens);
  await limitModelRequest(services, viewer, conversation, async () => {
    for (const messages of batches) {
      const input = { earlierSummary: summary, editedSummaryPrompt: '', followsGap: false, messages };
      const { outcome, text } = await requestSummary(db, job, input, budget);
      assertSummaryComplete(outcome, text);
      usages.push(outcome.usage);
      summary = text;
    }
  });
  return { summary: summary!, systemTexts: system.map(({ parts }) => getAnswerText(parts)), usages };
}
