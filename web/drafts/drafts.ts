import { useMemo, useSyncExternalStore } from 'react';
import type { MessageSource } from '../generated.ts';
import type { StoredFile } from '../lib/api/upload-queue.ts';
import { useViewer } from '../lib/viewer.ts';

export interface DraftFile extends StoredFile {
  uploadedAt: number;
  source?: MessageSource;
}

export interface Draft {
  text: string;
  files?: DraftFile[];
  source?: MessageSource;
  /**
   * The last send attempt. A retry with the same input reuses `idempotencyKey`, so the message is stored
   * once.
   */
  attempt?: { input: string; idempotencyKey: string };
}

const listeners = new Set<() => void>();
/** In-memory fallback for drafts that exceed the `localStorage` quota. */
const unsavedDrafts = new Map<string, string>();

function subscribeToDrafts(listener: () => void): () => void {
  listeners.add(listener);
  addEventListener('storage', listener);
  return () => {
    listeners.delete(listener);
    removeEventListener('storage', listener);
  };
}

function readDraft(key: string): string {
  return unsavedDrafts.get(key) ?? localStorage.getItem(key) ?? 'null';
}

function writeDraft(key: string, draft: Draft | null): void {
  unsavedDrafts.delete(key);
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    unsavedDrafts.set(key, JSON.stringify(draft));
  }
  for (const listener of listeners) listener();
}

export function getDraftKey(userId: string, name: string): string {
  return `threadkeep:draft:${userId}:${name}`;
}

export function hasDrafts(userId: string): boolean {
  const keys = [...unsavedDrafts.keys(), ...Object.keys(localStorage)];
  // The settings chosen for a new conversation are stored as `new:NAME`, but are not unsent content.
  return keys.some(
    (key) => key.startsWith(getDraftKey(userId, '')) && !key.startsWith(getDraftKey(userId, 'new:')),
  );
}

/** Applies `change` to the stored draft `key`, whether or not it is displayed. An empty result is removed. */
export function updateDraft(key: string, change: (draft: Draft) => Draft): void {
  const draft = change((JSON.parse(readDraft(key)) as Draft | null) ?? { text: '' });
  writeDraft(key, draft.text || draft.files?.length ? draft : null);
}

interface DraftHandle {
  key: string;
  draft: Draft | null;
  setDraft: (draft: Draft | null) => void;
  /** Moves the draft to `name`, and returns its new storage key. */
  moveTo: (name: string) => string;
}

/** Returns the unsent draft `name`. It persists across reloads and session expiry, until the user changes. */
export function useDraft(name: string): DraftHandle {
  const { id: userId } = useViewer();
  const key = getDraftKey(userId, name);
  const storedDraft = useSyncExternalStore(subscribeToDrafts, () => readDraft(key));
  const draft = useMemo(() => JSON.parse(storedDraft) as Draft | null, [storedDraft]);
  return {
    key,
    draft,
    setDraft: (next) => writeDraft(key, next),
    moveTo(otherName) {
      const otherKey = getDraftKey(userId, otherName);
      writeDraft(otherKey, JSON.parse(readDraft(key)) as Draft | null);
      writeDraft(key, null);
      return otherKey;
    },
  };
}
