import { useEffect, useEffectEvent, useState } from 'react';

/**
 * Calls `onFiles` for files dropped on the page or pasted into the composer. Returns true while files are
 * dragged over the page.
 */
export function useIncomingFiles(onFiles: (files: FileList) => void): boolean {
  const [isDraggingOver, setDraggingOver] = useState(false);
  const handleFiles = useEffectEvent(onFiles);
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    function onDrag(event: DragEvent): void {
      // An open dialog can have its own file input.
      if (!event.dataTransfer?.types.includes('Files') || document.querySelector('.dialog')) return;
      event.preventDefault();
      setDraggingOver(event.type === 'dragover');
      if (event.type === 'drop') handleFiles(event.dataTransfer.files);
    }
    function onPaste(event: ClipboardEvent): void {
      const data = event.clipboardData;
      if (!data?.files.length || (event.target as Element).id !== 'composer') return;
      // Office applications add an image of the copied text to the clipboard.
      if (data.types.includes('text/html') && data.getData('text/plain').trim()) return;
      event.preventDefault();
      handleFiles(data.files);
    }
    addEventListener('dragover', onDrag, { signal });
    addEventListener('drop', onDrag, { signal });
    addEventListener('dragleave', ({ relatedTarget }) => relatedTarget || setDraggingOver(false), { signal });
    addEventListener('paste', onPaste, { signal });
    return () => controller.abort();
  }, []);
  return isDraggingOver;
}
