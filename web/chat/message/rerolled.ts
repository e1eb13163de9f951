import { create } from 'zustand';

/** The ids of the messages rerolled in this tab. Kept outside the rows, which unmount when scrolled out of view. */
export const useRerolledIds = create<ReadonlySet<string>>(() => new Set());

export function markRerolled(messageId: string): void {
  useRerolledIds.setState((messageIds) => new Set(messageIds).add(messageId), true);
}
