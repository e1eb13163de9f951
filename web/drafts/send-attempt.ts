import { v4 as uuid } from 'uuid';
import type { SendMessageInput } from '../generated.ts';
import type { Destination } from './composer-target.ts';
import type { Draft } from './drafts.ts';

/** Returns the mutation input for `draft`, and the draft to store until the server confirms the message. */
export function createSendAttempt(
  destination: Destination,
  draft: Draft,
): { input: SendMessageInput; pendingDraft: Draft } {
  const { text, files, attempt } = draft;
  const source = files?.find((file) => file.source)?.source ?? draft.source;
  const input = { ...destination, text, fileIds: files?.map(({ id }) => id), source };
  // The server ignores `through` for a repeated key: after a lost response that branch is the active one.
  const serializedInput = JSON.stringify({ ...input, through: undefined });
  const idempotencyKey = attempt?.input === serializedInput ? attempt.idempotencyKey : uuid();
  return {
    input: { ...input, idempotencyKey },
    pendingDraft: { ...draft, attempt: { input: serializedInput, idempotencyKey } },
  };
}

/** Returns the content that was added to `draft` while the request for `sent` was pending. */
export function removeSentContent(draft: Draft, sent: Draft): Draft {
  return {
    text: draft.text.startsWith(sent.text) ? draft.text.slice(sent.text.length).trimStart() : draft.text,
    files: draft.files?.filter(({ id }) => !sent.files?.some((file) => file.id === id)),
  };
}
