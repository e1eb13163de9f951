import { LIMITS } from '../lib/limits.ts';

export interface Directive {
  /** The 1-based line number. It identifies the directive in its swipe, even after the reply is continued. */
  line: number;
  target: string;
  action: string;
  argument: string | null;
}

interface Fence {
  delimiter: string;
  /** The maximum indentation of the closing line. */
  maxIndent: number;
}

const DIRECTIVE_PATTERN = /^@([a-z][\w.-]*)::([a-z][\w.-]*)(?:[ \t]+(.*))?$/is;
// Allows list markers before the fence. Otherwise its closing line would be parsed as an opening line.
const OPENING_FENCE_PATTERN = /^( {0,3}(?:(?:[-+*]|\d{1,9}[.)]) {1,4}){1,8})? {0,3}(`{3,}|~{3,})(.*)$/s;
const CLOSING_FENCE_PATTERN = /^( *)(`{3,}|~{3,})$/;

function parseOpeningFence(line: string): Fence | undefined {
  const [, listMarkers = '', delimiter, info] = OPENING_FENCE_PATTERN.exec(line) ?? [];
  const isInlineCode = delimiter?.startsWith('`') && info!.includes('`');
  return delimiter && !isInlineCode ? { delimiter, maxIndent: listMarkers.length + 3 } : undefined;
}

function isClosingFence(fence: Fence, line: string): boolean {
  const [, indent, delimiter] = CLOSING_FENCE_PATTERN.exec(line) ?? [];
  return (
    delimiter !== undefined && delimiter.startsWith(fence.delimiter) && indent!.length <= fence.maxIndent
  );
}

/** Returns the directives on the newline-terminated lines of Markdown `text`, outside fenced code. */
export function parseDirectives(text: string): Directive[] {
  const directives: Directive[] = [];
  if (!text.includes('::')) return directives;
  let fence: Fence | undefined;
  let line = 0;
  for (let start = 0, end; (end = text.indexOf('\n', start)) !== -1; start = end + 1) {
    line++;
    const content = text.slice(start, end).trimEnd();
    if (fence) {
      if (isClosingFence(fence, content)) fence = undefined;
      continue;
    }
    fence = parseOpeningFence(content);
    const match = content.length <= LIMITS.directiveLength && DIRECTIVE_PATTERN.exec(content);
    if (match) directives.push({ line, target: match[1]!, action: match[2]!, argument: match[3] ?? null });
    if (directives.length === LIMITS.directivesPerReply) break;
  }
  return directives;
}
