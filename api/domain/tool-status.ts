import type { Part, ToolPart, ToolStatus } from './parts.ts';
import type { Swipe, SwipeStatus } from './records.ts';

/** The statuses of an unfinished call, in chronological order. */
const OPEN_STATUSES: ToolStatus[] = ['AWAITING_APPROVAL', 'QUEUED', 'RUNNING', 'AWAITING_RESULT'];

export type WaitStatus = Extract<SwipeStatus, 'AWAITING_APPROVAL' | 'AWAITING_TOOL_RESULT'>;

/** Derives the status of an imported or client-executed call, which has no stored `status`. */
export function getToolStatus({ status, output, isError }: ToolPart): ToolStatus {
  if (status) return status;
  if (output === undefined) return 'NO_RESULT';
  return isError ? 'FAILED' : 'DONE';
}

/** Returns the 1-based index of an unfinished call's status in `OPEN_STATUSES`, or 0 for any other part. */
export function getToolStage(part: Part): number {
  return part.type === 'tool' && part.status ? OPEN_STATUSES.indexOf(part.status) + 1 : 0;
}

export function hasToolStatus(part: Part | undefined, status: ToolStatus): part is ToolPart {
  return part?.type === 'tool' && part.status === status;
}

/** Returns the status of a call that is approved or needs no approval. */
export function getApprovedStatus({ executor }: Pick<ToolPart, 'executor'>): ToolStatus {
  return executor === 'CLIENT' || executor === 'BROWSER' ? 'AWAITING_RESULT' : 'QUEUED';
}

/** Returns true for a call that a `/v1` client runs. Threadkeep runs the others, and does not reveal them. */
export function isClientCall(part: Part | undefined): part is ToolPart {
  if (part?.type !== 'tool') return false;
  const { status, executor } = part;
  if (status === undefined) return true;
  const isApproved = status !== 'AWAITING_APPROVAL' && status !== 'DENIED' && status !== 'SKIPPED';
  return isApproved && (executor === 'CLIENT' || executor === 'BROWSER');
}

/**
 * Returns the status of a swipe with `parts`, or undefined if none of its calls is waiting. With
 * `runsQueuedCallsFirst`, a swipe waits for results only once no call is queued.
 */
export function getWaitStatus(
  parts: Part[],
  { runsQueuedCallsFirst }: { runsQueuedCallsFirst?: boolean } = {},
): WaitStatus | undefined {
  if (parts.some((part) => hasToolStatus(part, 'AWAITING_APPROVAL'))) return 'AWAITING_APPROVAL';
  if (runsQueuedCallsFirst && parts.some((part) => hasToolStatus(part, 'QUEUED'))) return undefined;
  return parts.some((part) => hasToolStatus(part, 'AWAITING_RESULT')) ? 'AWAITING_TOOL_RESULT' : undefined;
}

export function isWaitStatus(status: SwipeStatus): status is WaitStatus {
  return status === 'AWAITING_APPROVAL' || status === 'AWAITING_TOOL_RESULT';
}

/** A client may already have executed a call that awaits its result. */
function mayHaveRun({ status }: ToolPart): boolean {
  return status === 'RUNNING' || status === 'AWAITING_RESULT';
}

/** Gives every unfinished call a final status, so that it cannot be executed later. */
export function closeOpenToolCalls(parts: Part[]): Part[] {
  return parts.map((part) =>
    part.type === 'tool' && getToolStage(part) > 0
      ? { ...part, status: mayHaveRun(part) ? 'INTERRUPTED' : 'SKIPPED' }
      : part,
  );
}

function isUnfinished(status: SwipeStatus): boolean {
  return status === 'STREAMING' || isWaitStatus(status);
}

/** For forks and imports: marks an unfinished reply as interrupted, and closes its tool calls. */
export function toEndedContent({
  status,
  parts,
}: Pick<Swipe, 'status' | 'parts'>): Pick<Swipe, 'status' | 'parts'> {
  return { status: isUnfinished(status) ? 'INTERRUPTED' : status, parts: closeOpenToolCalls(parts) };
}
