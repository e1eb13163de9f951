import { useState } from 'react';
import { getDraftName, handleMessageSent, type ComposerTarget } from '../../drafts/composer-target.ts';
import { updateDraft, useDraft, type Draft } from '../../drafts/drafts.ts';
import { createSendAttempt, removeSentContent } from '../../drafts/send-attempt.ts';
import { useUploads } from '../../drafts/uploads.ts';
import { useSendMessageMutation } from '../../generated.ts';
import { useOnReconnect } from '../../lib/sync/changes.ts';

interface Sender {
  draftKey: string;
  draft: Draft;
  setText: (text: string) => void;
  canSend: boolean;
  send: () => Promise<void>;
  isSending: boolean;
  error: Error | undefined;
}

const serializeContent = ({ text, files }: Draft): string => JSON.stringify([text, files]);

/** Sends the draft of `composerTarget`. The draft is cleared only after the server confirms the message. */
export function useSend(composerTarget: ComposerTarget): Sender {
  const { key, draft: stored, setDraft } = useDraft(getDraftName(composerTarget.destination));
  const draft = stored ?? { text: '' };
  const [{ fetching, error }, sendMessage] = useSendMessageMutation();
  const [sentContent, setSentContent] = useState<string>();
  const visibleError = error && !fetching && sentContent === serializeContent(draft) ? error : undefined;
  // Blocks sending while an upload is pending or failed, so that no attachment is silently omitted.
  const hasPendingUploads = useUploads(key).length > 0;
  const canSend = !fetching && !hasPendingUploads && Boolean(draft.text.trim() || draft.files?.length);

  async function sendDraft(): Promise<void> {
    if (!canSend) return;
    const { input, pendingDraft } = createSendAttempt(composerTarget.destination, draft);
    setDraft(pendingDraft);
    setSentContent(serializeContent(draft));

    const { data } = await sendMessage({ input });
    if (!data) return;
    updateDraft(key, (current) => removeSentContent(current, draft));
    handleMessageSent(composerTarget, data.sendMessage.conversation.id);
  }

  useOnReconnect(() => {
    if (visibleError?.networkError) void sendDraft();
  });

  return {
    draftKey: key,
    draft,
    setText: (text) => updateDraft(key, (current) => ({ ...current, text })),
    canSend,
    send: sendDraft,
    isSending: fetching,
    error: visibleError,
  };
}
