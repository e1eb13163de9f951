import { navigate } from 'wouter/use-browser-location';
import {
  useDeleteConversationMutation,
  usePurgeConversationMutation,
  useRestoreConversationMutation,
  useUpdateConversationMutation,
  type EventKind,
  type UpdateConversationInput,
} from '../generated.ts';
import { paths } from '../lib/paths.ts';
import { publishChange } from '../lib/sync/changes.ts';
import { showToast, handleMutationResult } from '../lib/ui/Toasts.tsx';
import { useText } from './text.ts';

export type ConversationChanges = Omit<UpdateConversationInput, 'conversationId'>;

interface ConversationActions {
  update: (changes: ConversationChanges) => Promise<{ error?: Error }>;
  moveToTrash: () => void;
  /** For a temporary conversation, which the server purges instead of moving to the trash. */
  deleteTemporary: () => Promise<{ error?: Error }>;
  restore: () => void;
  purge: () => Promise<{ error?: Error }>;
}

export function useConversationActions(conversationId: string): ConversationActions {
  const text = useText();
  const [, update] = useUpdateConversationMutation();
  const [, deleteConversation] = useDeleteConversationMutation();
  const [, restoreConversation] = useRestoreConversationMutation();
  const [, purge] = usePurgeConversationMutation();
  const input = { conversationId };
  const createChangePublisher = (kind: EventKind) => (): void => publishChange({ kind, conversationId });
  const restoreFromTrash = (): void =>
    handleMutationResult(restoreConversation({ input }), createChangePublisher('CONVERSATION_RESTORED'));

  async function deleteAndLeave(): Promise<{ data?: unknown; error?: Error }> {
    const result = await deleteConversation({ input });
    if (result.error) return result;
    if (location.pathname === paths.conversation(conversationId)) navigate(paths.newConversation);
    publishChange({ kind: 'CONVERSATION_DELETED', conversationId });
    return result;
  }

  return {
    update: (changes) =>
      update({ input: { ...input, ...changes } }).finally(createChangePublisher('CONVERSATION_UPDATED')),
    moveToTrash: () =>
      handleMutationResult(deleteAndLeave(), () =>
        showToast({ content: text.movedToTrash, action: { label: text.undo, run: restoreFromTrash } }),
      ),
    deleteTemporary: deleteAndLeave,
    restore: restoreFromTrash,
    purge: () => purge({ input }).finally(createChangePublisher('CONVERSATION_DELETED')),
  };
}
