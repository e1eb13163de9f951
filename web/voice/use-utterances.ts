import { useRef, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import {
  resolveDestination,
  getDraftName,
  handleMessageSent,
  type ComposerTarget,
} from '../drafts/composer-target.ts';
import { updateDraft, getDraftKey } from '../drafts/drafts.ts';
import { createSendAttempt } from '../drafts/send-attempt.ts';
import { useSendMessageMutation, useStopReplyMutation } from '../generated.ts';
import { postBytes } from '../lib/api/http.ts';
import { paths } from '../lib/paths.ts';
import { useChangeListener } from '../lib/sync/changes.ts';
import { showToast } from '../lib/ui/Toasts.tsx';
import { useViewer } from '../lib/viewer.ts';
import { useText } from './text.ts';

interface Utterance {
  /** The composer that was active when the utterance began. */
  composerTarget: ComposerTarget;
  recording: Promise<Blob>;
}

interface Utterances {
  add: (utterance: Utterance) => void;
  isBusy: boolean;
  /** Recordings whose transcription failed, oldest first. */
  failed: { utterance: Utterance; error: Error }[];
  retry: () => void;
  discard: () => void;
}

/**
 * Transcribes and sends utterances in order. A transcript that cannot be sent is appended to its
 * conversation's draft.
 */
export function useUtterances(): Utterances {
  const text = useText();
  const { id: userId } = useViewer();
  const [, sendMessage] = useSendMessageMutation();
  const [, stopReply] = useStopReplyMutation();
  const [pendingCount, setPendingCount] = useState(0);
  const [failed, setFailed] = useState<Utterances['failed']>([]);
  const queue = useRef(Promise.resolve());

  // Maps a conversation to its streaming swipe. The reply to one utterance can start during the next.
  const [streamingSwipeIds] = useState(() => new Map<string, string>());
  useChangeListener((change) => {
    if (change?.kind === 'REPLY_STARTED' && change.swipeId)
      streamingSwipeIds.set(change.conversationId, change.swipeId);
    if (change?.kind === 'REPLY_ENDED' && streamingSwipeIds.get(change.conversationId) === change.swipeId)
      streamingSwipeIds.delete(change.conversationId);
  });

  async function sendTranscript(composerTarget: ComposerTarget, transcript: string): Promise<void> {
    const destination = resolveDestination(composerTarget);
    const name = getDraftName(destination);
    const swipeId = streamingSwipeIds.get(name);
    if (swipeId) await stopReply({ input: { swipeId } });

    const { input, pendingDraft } = createSendAttempt(destination, { text: transcript, source: 'VOICE' });
    const { data, error } = await sendMessage({ input });
    if (data) {
      const { conversation, reply } = data.sendMessage;
      streamingSwipeIds.set(conversation.id, reply.id);
      return handleMessageSent(composerTarget, conversation.id);
    }
    updateDraft(getDraftKey(userId, name), (draft) =>
      draft.text ? { ...draft, text: `${draft.text}\n${transcript}` } : { ...draft, ...pendingDraft },
    );
    const path = destination.conversationId ? paths.conversation(name) : paths.newConversation;
    showToast({
      content: `${text.notSent} ${error?.graphQLErrors[0]?.message ?? ''}`,
      tone: 'danger',
      action: path === location.pathname ? undefined : { label: text.open, run: () => navigate(path) },
    });
  }

  async function transcribeAndSend(utterance: Utterance): Promise<void> {
    const { data, error } = await postBytes<{ text: string }>('/transcriptions', await utterance.recording);
    if (error) setFailed((previous) => [...previous, { utterance, error }]);
    else if (data?.text) await sendTranscript(utterance.composerTarget, data.text);
  }

  function addUtterance(utterance: Utterance): void {
    setPendingCount((count) => count + 1);
    queue.current = queue.current
      .then(() => transcribeAndSend(utterance))
      .then(() => setPendingCount((count) => count - 1));
  }

  return {
    add: addUtterance,
    isBusy: pendingCount > 0,
    failed,
    retry() {
      setFailed([]);
      for (const { utterance } of failed) addUtterance(utterance);
    },
    discard: () => setFailed([]),
  };
}
