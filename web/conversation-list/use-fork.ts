import { navigate } from 'wouter/use-browser-location';
import { useForkConversationMutation } from '../generated.ts';
import { paths } from '../lib/paths.ts';
import { useSingleFlight } from '../lib/ui/single-activation.ts';
import { showToast, handleMutationResult } from '../lib/ui/Toasts.tsx';
import { useText } from './text.ts';

/** Copies a conversation up to a message, and opens the copy. */
export function useFork(): (messageId: string) => void {
  const text = useText();
  const [, fork] = useForkConversationMutation();
  const runExclusively = useSingleFlight();
  return (messageId) =>
    handleMutationResult(
      runExclusively(() => fork({ input: { messageId } })),
      ({ forkConversation }) => {
        navigate(paths.conversation(forkConversation.conversation.id));
        showToast({ content: text.forked });
      },
    );
}
