import { useSyncExternalStore } from 'react';
import { create } from 'zustand';

const narrowScreenQuery = matchMedia('(max-width: 50rem)');
export const useSidebar = create(() => ({ isDrawerOpen: false, isDocked: true }));

function subscribeToWidth(onChange: () => void): () => void {
  narrowScreenQuery.addEventListener('change', onChange);
  return () => narrowScreenQuery.removeEventListener('change', onChange);
}

export function useIsNarrowScreen(): boolean {
  return useSyncExternalStore(subscribeToWidth, () => narrowScreenQuery.matches);
}

export function toggleSidebar(): void {
  useSidebar.setState(({ isDocked, isDrawerOpen }) =>
    narrowScreenQuery.matches ? { isDrawerOpen: !isDrawerOpen } : { isDocked: !isDocked },
  );
}

export function closeDrawer(): void {
  useSidebar.setState({ isDrawerOpen: false });
}
