import { basename, extname } from 'node:path/posix';
import type { ToolPart } from '../../domain/parts.ts';
import { toObject, toText, type JsonObject } from '../../lib/json.ts';
import { getDocumentLanguage, UNAPPLIED_EDIT_WARNING, type Document, type Documents } from './documents.ts';
import type { ParseContext } from './format.ts';

function applyEdit(
  document: Document | undefined,
  input: JsonObject,
  context: ParseContext,
): Document | undefined {
  const [oldText, newText = ''] = [toText(input.old_str), toText(input.new_str)];
  if (oldText && document?.content.includes(oldText))
    return { ...document, content: document.content.replace(oldText, () => newText) };
  context.warn(UNAPPLIED_EDIT_WARNING);
  return undefined;
}

function applyFileCall(input: JsonObject, documents: Documents, context: ParseContext): Document | undefined {
  const [path = '', content] = [toText(input.path), toText(input.file_text)];
  const previous = documents.byId.get(path);
  // An edit can also be of an uploaded or generated file, whose text is not in the export.
  if (content === undefined) return previous && applyEdit(previous, input, context);
  const extension = extname(path).slice(1);
  return {
    id: path,
    title: basename(path) || 'File',
    language: extension === 'md' ? undefined : extension,
    content,
  };
}

/** Applies a call of the `artifacts` tool, or of the file tools that replaced it. */
export function applyArtifactCall(
  call: ToolPart,
  documents: Documents,
  context: ParseContext,
): Document | undefined {
  const input = toObject(call.input);
  if (call.name === 'create_file' || call.name === 'str_replace')
    return applyFileCall(input, documents, context);
  if (call.name !== 'artifacts') return undefined;
  const [id = '', content, type] = [toText(input.id), toText(input.content), toText(input.type)];
  const previous = documents.byId.get(id);
  if (input.command === 'update' && toText(input.old_str)) return applyEdit(previous, input, context);
  if (content === undefined) return undefined;
  return {
    id,
    title: toText(input.title) ?? previous?.title ?? 'Artifact',
    language: previous && !type ? previous.language : getDocumentLanguage(type, toText(input.language)),
    content,
  };
}
