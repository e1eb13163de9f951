import { type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { paths } from '../lib/paths.ts';
import { createLazyDialog } from '../lib/ui/LazyComponent.tsx';

const CommandPalette = createLazyDialog(() => import('./CommandPalette.tsx'));

function goToSearch(): void {
  const field = document.querySelector<HTMLInputElement>('#search-query');
  if (!field) navigate(paths.search());
  field?.focus();
  field?.select();
}

/** Handles the global keyboard shortcuts, and renders the command palette while it is open. */
export function Shortcuts(): ReactNode {
  const [isPaletteOpen, setPaletteOpen] = useState(false);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      const hasModifier = event.ctrlKey || event.metaKey;
      if (hasModifier && event.code === 'KeyK') setPaletteOpen((isOpen) => !isOpen);
      else if (hasModifier && event.shiftKey && event.code === 'KeyO') navigate(paths.newConversation);
      else if (hasModifier && event.shiftKey && event.code === 'KeyF') goToSearch();
      else if (event.shiftKey && event.key === 'Escape') document.getElementById('composer')?.focus();
      else return;
      event.preventDefault();
    }
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);

  return isPaletteOpen && <CommandPalette onClose={() => setPaletteOpen(false)} />;
}
