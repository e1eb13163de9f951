// Scopes all client state to one user. A document serves one user and is replaced when the user
// changes, which discards everything in memory. Web storage is cleared at the same time. Features
// need no clean-up code of their own.
import { create } from 'zustand';
import { resetUserPreferences } from '../preferences.ts';

/** Holds the id of the user who owns `localStorage`. The GraphiQL page also watches this key. */
const STORAGE_OWNER_KEY = 'threadkeep:user';

/** The user whom this document serves. It is set once. */
export const useBoundUserId = create<string | null>(() => null);
let isUnloading = false;

/** Removes every entry except the browser's preferences and those whose key contains `ownerId`. */
function clearStorage(ownerId: string | null): void {
  sessionStorage.clear();
  resetUserPreferences(() => {
    for (const key of Object.keys(localStorage)) {
      const isOwned = ownerId !== null && (key === STORAGE_OWNER_KEY || key.includes(ownerId));
      if (!isOwned) localStorage.removeItem(key);
    }
  });
}

function replaceDocument(): void {
  if (isUnloading) return;
  isUnloading = true;
  document.body.hidden = true;
  // Requests that complete during the navigation can still write to storage.
  addEventListener('pagehide', () => clearStorage(localStorage.getItem(STORAGE_OWNER_KEY)));
  location.replace('/');
}

function checkStorageOwner(): void {
  const userId = useBoundUserId.getState();
  if (userId && userId !== localStorage.getItem(STORAGE_OWNER_KEY)) replaceDocument();
}

addEventListener('storage', checkStorageOwner);
// A document in the back/forward cache receives no storage events.
addEventListener('pageshow', checkStorageOwner);
// An unsaved-changes prompt would let the next user cancel the navigation and keep the state.
// `main.tsx` imports this module first, so that this listener precedes all others.
addEventListener('beforeunload', (event) => isUnloading && event.stopImmediatePropagation(), true);

/** Binds this document and web storage to `userId`. Replaces the document if it has served another user. */
export function bindUser(userId: string): void {
  if (isUnloading) return;
  if (localStorage.getItem(STORAGE_OWNER_KEY) !== userId) {
    clearStorage(userId);
    localStorage.setItem(STORAGE_OWNER_KEY, userId);
  }
  useBoundUserId.setState((boundUserId) => boundUserId ?? userId, true);
  checkStorageOwner();
}

/** Discards the user's state in every tab. */
export function unbindUser(): void {
  clearStorage(null);
  replaceDocument();
}

/** The server rejects a request with these headers if another tab has since signed in as a different user. */
export function getUserHeaders(): Record<string, string> {
  const userId = useBoundUserId.getState();
  return userId ? { 'x-threadkeep-user-id': userId } : {};
}
