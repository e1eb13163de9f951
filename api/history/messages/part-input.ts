// Validates the message content that a client supplies. `inputPath` names the argument in errors.
import { toTextParts, type FilePart, type Part, type ToolPart } from '../../domain/parts.ts';
import type { Role } from '../../domain/records.ts';
import { createInputError } from '../../lib/errors.ts';
import type { Json } from '../../lib/json.ts';
import { assertInputAtMost, LIMITS } from '../../lib/limits.ts';
import { sanitizeForPostgres } from '../../lib/text.ts';
import { assertJsonDepth, validateMessageText, validateName } from '../../lib/validation.ts';

export interface ToolCallInput {
  callId: string;
  name: string;
  input?: Json;
  output?: Json;
  isError?: boolean | null;
}

/** Exactly one field must be set. */
export interface PartInput {
  text?: string | null;
  reasoning?: string | null;
  tool?: ToolCallInput | null;
  fileId?: string | null;
}

export interface ContentInput {
  role: Role;
  text: string;
  parts?: PartInput[] | null;
}

export function getInputFileIds({ parts }: ContentInput): string[] {
  return (parts ?? []).flatMap(({ fileId }) => fileId ?? []);
}

function validateToolCall(
  inputPath: string,
  { input = null, output, isError, ...call }: ToolCallInput,
): ToolPart {
  const callId = validateName(`${inputPath}.callId`, call.callId);
  const name = validateName(`${inputPath}.name`, call.name);
  if (!callId || !name) {
    const fieldPath = `${inputPath}.${callId ? 'name' : 'callId'}`;
    throw createInputError(`${fieldPath} must not be empty.`, fieldPath);
  }
  assertJsonDepth(`${inputPath}.input`, input);
  assertJsonDepth(`${inputPath}.output`, output);
  return {
    type: 'tool',
    callId,
    name,
    input,
    ...(output != null && { output }),
    ...(isError && { isError }),
  };
}

function validatePart(inputPath: string, role: Role, part: PartInput, files: Map<string, FilePart>): Part[] {
  const { text, reasoning, tool, fileId } = part;
  const fieldCount = [text, reasoning, tool, fileId].filter((field) => field != null).length;
  if (fieldCount !== 1)
    throw createInputError(
      `${inputPath} must have exactly one of text, reasoning, tool and fileId; received ${fieldCount}.`,
      inputPath,
    );
  if (text != null) return toTextParts(sanitizeForPostgres(text));
  if (fileId != null) return [files.get(fileId)!];
  if (role !== 'ASSISTANT')
    throw createInputError(
      `${inputPath} is a ${tool ? 'tool' : 'reasoning'} part, which requires the role ASSISTANT; received ${role}.`,
      inputPath,
    );
  if (tool) return [validateToolCall(`${inputPath}.tool`, tool)];
  return reasoning ? [{ type: 'reasoning', text: sanitizeForPostgres(reasoning) }] : [];
}

/** Returns `parts` followed by `text`. `files` must contain every id that `getInputFileIds` returns. */
export function validateContent(
  inputPath: string,
  { role, text, parts }: ContentInput,
  files: Map<string, FilePart>,
): Part[] {
  const textParts = toTextParts(validateMessageText(text, `${inputPath}.text`));
  if (!parts) return textParts;
  assertInputAtMost(`${inputPath}.parts`, parts.length, LIMITS.partsPerMessage, 'items');
  const allParts = [
    ...parts.flatMap((part, index) => validatePart(`${inputPath}.parts[${index}]`, role, part, files)),
    ...textParts,
  ];
  assertInputAtMost(inputPath, Buffer.byteLength(JSON.stringify(allParts)), LIMITS.messageBytes, 'bytes');
  return allParts;
}
