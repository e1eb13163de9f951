// A partial reply is the last message of the request when it is continued or has called tools.
import type { Part } from '../domain/parts.ts';
import { countTokens } from '../lib/tokenizer/tokenizer.ts';
import { getToolCallOrigin } from '../providers/tool-calls.ts';
import { countPartTokens, pruneToolOutput, truncateToolOutput, type CountedContent } from './parts.ts';

const NO_FILES = new Map<string, number>();
const TRUNCATION_MARKER = '[The start was cut to fit the context.]\n';

async function truncateTextStart(text: string, limit: number): Promise<string> {
  let tail = text;
  for (let tokens; tail && (tokens = await countTokens(TRUNCATION_MARKER + tail)) > limit;) {
    tail = tail.slice(Math.ceil(tail.length * (1 - (0.95 * Math.max(limit, 0)) / tokens)));
  }
  return tail && TRUNCATION_MARKER + tail.toWellFormed();
}

/**
 * Reduces `replyParts` to `limit` tokens. Until they fit, it prunes earlier tool outputs, then truncates the
 * latest tool outputs, then removes the start of the reply.
 */
export async function truncatePartialReply(replyParts: Part[], limit: number): Promise<CountedContent> {
  // Providers accept earlier reasoning only inside a tool loop.
  const isInToolLoop = replyParts.findLast(({ type }) => type !== 'source')?.type === 'tool';
  const parts = replyParts.filter(({ type }) => type !== 'source' && (type !== 'reasoning' || isInToolLoop));
  const costs: number[] = [];
  for (const part of parts) costs.push(await countPartTokens(part, NO_FILES));
  let tokens = costs.reduce((sum, cost) => sum + cost, 0);

  async function replacePart(index: number, part: Part): Promise<void> {
    const cost = await countPartTokens(part, NO_FILES);
    tokens += cost - costs[index]!;
    [parts[index], costs[index]] = [part, cost];
  }

  const lastResponseIndex = parts.findLastIndex(isResponseStart);
  for (let index = 0; index < lastResponseIndex && tokens > limit; index++)
    await replacePart(index, pruneToolOutput(parts[index]!));
  for (let index = Math.max(lastResponseIndex, 0); index < parts.length && tokens > limit; index++) {
    const part = parts[index]!;
    const share = Math.floor(limit / 2 / (parts.length - lastResponseIndex));
    if (part.type === 'tool')
      await replacePart(
        index,
        await truncateToolOutput(part, Math.max(share, costs[index]! - tokens + limit)),
      );
  }
  while (tokens > limit && parts.length > 0) {
    const firstPart = parts[0]!;
    if (firstPart.type === 'text')
      await replacePart(0, {
        ...firstPart,
        text: await truncateTextStart(firstPart.text, costs[0]! - tokens + limit),
      });
    if (tokens <= limit) break;
    tokens -= costs.shift()!;
    parts.shift();
  }
  return { parts, tokens };
}

/** Returns false only for a tool call from the same model response as the previous part. */
function isResponseStart(part: Part, index: number, parts: Part[]): boolean {
  return part.type !== 'tool' || parts[index - 1]?.type !== 'tool' || getToolCallOrigin(part).index === 0;
}
