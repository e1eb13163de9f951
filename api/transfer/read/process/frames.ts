// Describes a parsed conversation to the server, unless storing it would exceed the server's heap budget.
import { ImportParseError } from '../../formats/parse-error.ts';
import type { ParsedConversation } from '../read-conversations.ts';
import { estimateHeapBytes } from '../spool/size-limits.ts';
import { describeMemoryLimit, type ConversationFrame } from './protocol.ts';

/** A value that is being written is also copied into rows, JSON text and query parameters. */
const COPY_COUNT = 4;

export function toConversationFrame(
  { messages: { skeleton }, attachments: _attachments, ...header }: ParsedConversation,
  heapBudgetBytes: number,
): ConversationFrame {
  if (COPY_COUNT * (estimateHeapBytes(header) + skeleton.maxHeapBytes) > heapBudgetBytes)
    throw new ImportParseError(`The conversation ${describeMemoryLimit(heapBudgetBytes)}`);
  return { ...header, skeleton };
}
