// Counts, prunes and truncates message parts. The functions return copies and never modify stored parts.
import type { Part, ToolPart } from '../domain/parts.ts';
import { IMAGE_TOKENS } from '../files/token-estimate.ts';
import type { Json } from '../lib/json.ts';
import { countTokens, truncateToTokens } from '../lib/tokenizer/tokenizer.ts';

/** Estimated tokens by file id. */
export type FileTokens = ReadonlyMap<string, number>;

export interface CountedContent {
  parts: Part[];
  tokens: number;
}

const CALL_OVERHEAD_TOKENS = 12;
/** Replacing a shorter output would save nothing. */
const MAX_UNPRUNED_OUTPUT_LENGTH = 400;
const STUB_LENGTH = 200;
const MIN_OUTPUT_TOKENS = 50;
const TRUNCATION_MARKER = '\n[The rest was cut to fit the context.]';
/** Includes a margin for the preceding word, which the marker can cause to be tokenized differently. */
const TRUNCATION_MARKER_TOKENS = 14;

export function formatToolOutput(output: Json | undefined): string {
  return typeof output === 'string' ? output : JSON.stringify(output ?? '');
}

export async function countPartTokens(part: Part, files: FileTokens): Promise<number> {
  if (part.type === 'file') return files.get(part.fileId) ?? 0;
  if (part.type === 'source') return 0;
  if (part.type !== 'tool') return countTokens(part.text);
  const callTokens = await countTokens(`${part.name} ${JSON.stringify(part.input)}`);
  const imageTokens = (part.files?.length ?? 0) * IMAGE_TOKENS;
  return CALL_OVERHEAD_TOKENS + callTokens + imageTokens + (await countTokens(formatToolOutput(part.output)));
}

export async function countContentTokens(parts: Part[], files: FileTokens): Promise<number> {
  let tokens = 0;
  for (const part of parts) tokens += await countPartTokens(part, files);
  return tokens;
}

/** Replaces a tool output that is long or has images with a stub. Returns `part` itself if there is nothing to prune. */
export function pruneToolOutput(part: Part): Part {
  if (part.type !== 'tool') return part;
  const output = formatToolOutput(part.output);
  if (output.length <= MAX_UNPRUNED_OUTPUT_LENGTH && !part.files?.length) return part;
  const start = output.slice(0, STUB_LENGTH).toWellFormed();
  return {
    ...part,
    files: undefined,
    output: `${start}\n[The rest of this old output was removed to save space.]`,
  };
}

export async function truncateText(text: string, limit: number): Promise<string> {
  const head = await truncateToTokens(text, limit - TRUNCATION_MARKER_TOKENS);
  return head.text.length === text.length ? text : head.text + TRUNCATION_MARKER;
}

/** Removes images, last first, only if they leave no space for the text. */
export async function truncateToolOutput(part: ToolPart, limit: number): Promise<ToolPart> {
  if (part.output === undefined) return part;
  const callTokens = await countPartTokens({ ...part, output: '' }, new Map());
  const output = formatToolOutput(part.output);
  if (part.files?.length && limit - callTokens < MIN_OUTPUT_TOKENS) {
    const note = `[The image ${JSON.stringify(part.files.at(-1)!.name)} was removed to fit the context.]`;
    return truncateToolOutput(
      { ...part, files: part.files.slice(0, -1), output: `${note}\n${output}` },
      limit,
    );
  }
  return { ...part, output: await truncateText(output, limit - callTokens) };
}

/**
 * Returns a prefix of `parts` and a marker, within `limit` tokens. Tool calls and files are kept whole or
 * omitted.
 */
export async function truncateParts(
  parts: Part[],
  files: FileTokens,
  limit: number,
): Promise<CountedContent> {
  const keptParts: Part[] = [];
  let tokens = TRUNCATION_MARKER_TOKENS;
  for (const part of parts) {
    if (part.type === 'text') {
      const head = await truncateToTokens(part.text, limit - tokens);
      keptParts.push({ type: 'text', text: head.text });
      tokens += head.tokens;
      if (head.text.length < part.text.length) break;
      continue;
    }
    const partTokens = await countPartTokens(part, files);
    if (tokens + partTokens > limit) continue;
    keptParts.push(part);
    tokens += partTokens;
  }
  return { parts: [...keptParts, { type: 'text', text: TRUNCATION_MARKER }], tokens };
}
