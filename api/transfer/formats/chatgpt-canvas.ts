import { RE2JS, RE2JSException } from 're2js';
import type { ToolPart } from '../../domain/parts.ts';
import { toBoolean, toObject, toObjects, toText, type JsonObject } from '../../lib/json.ts';
import { getDocumentLanguage, UNAPPLIED_EDIT_WARNING, type Document, type Documents } from './documents.ts';
import type { ParseContext } from './format.ts';
import { parseJsonOrText } from './json.ts';

const FULL_REWRITE_PATTERN = /^(?:\(\?s\))?\^?(?:\.|\[\\s\\S\])[*+]\$?$/;
/** The group references and escapes of a Python replacement string. */
const REPLACEMENT_ESCAPE = /\\(?:g<(\d+)>|([1-9]\d?)|([nt\\]))/g;
const ESCAPED_CHARACTERS: Record<string, string> = { n: '\n', t: '\t', '\\': '\\' };

/**
 * Returns undefined if the update's pattern does not match. Patterns come from the file, so they run in RE2's
 * linear time. That excludes lookarounds and backreferences.
 */
function applyUpdate(content: string, update: JsonObject): string | undefined {
  const [pattern = '', replacement = ''] = [toText(update.pattern), toText(update.replacement)];
  if (FULL_REWRITE_PATTERN.test(pattern)) return replacement;
  try {
    const matcher = RE2JS.compile(pattern.replaceAll('\\Z', '\\z'), RE2JS.DOTALL).matcher(content);
    let [result, end, matchCount] = ['', 0, 0];
    for (; (matchCount === 0 || toBoolean(update.multiple)) && matcher.find(); matchCount++) {
      result += content.slice(end, matcher.start());
      result += replacement.replace(
        REPLACEMENT_ESCAPE,
        (_, named?: string, numbered?: string, character?: string) =>
          character ? ESCAPED_CHARACTERS[character]! : (matcher.group(Number(named ?? numbered)) ?? ''),
      );
      end = matcher.end();
    }
    return matchCount > 0 ? result + content.slice(end) : undefined;
  } catch (error) {
    if (error instanceof RE2JSException) return undefined;
    throw error;
  }
}

/** Applies a call of a `canmore` tool. Only its result names the document, and an export can omit results. */
export function applyCanvasCall(
  call: ToolPart,
  documents: Documents,
  context: ParseContext,
): Document | undefined {
  const canvas = toObject(toObject(call.metadata?.chatgpt).canvas);
  const isCreation = call.name === 'canmore.create_textdoc';
  if ((!isCreation && call.name !== 'canmore.update_textdoc') || toBoolean(canvas.is_failure))
    return undefined;
  const input = toObject(parseJsonOrText(call.input));
  const id = toText(canvas.textdoc_id) ?? (isCreation ? undefined : documents.latestId) ?? call.callId;
  const type = toText(input.type) ?? toText(canvas.textdoc_type) ?? 'document';
  const document = documents.byId.get(id) ?? {
    id,
    title: toText(input.name) ?? toText(canvas.title) ?? 'Canvas',
    language: type === 'document' ? undefined : getDocumentLanguage(type),
    content: '',
  };

  let content = isCreation ? toText(input.content) : undefined;
  for (const update of toObjects(input.updates)) {
    const updatedContent = applyUpdate(content ?? document.content, update);
    if (updatedContent === undefined) context.warn(UNAPPLIED_EDIT_WARNING);
    content = updatedContent ?? content;
  }
  if (content !== undefined) return { ...document, content };
  context.warn(UNAPPLIED_EDIT_WARNING);
  return undefined;
}
