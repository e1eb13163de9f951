import { startTransition, useEffect, useState } from 'react';

const CHARACTERS_PER_FRAME = 400;

/**
 * Returns a prefix of `source` that grows by at most `CHARACTERS_PER_FRAME` per frame, to avoid long render
 * tasks.
 */
export function useThrottledText(source: string): string {
  const [renderedText, setRenderedText] = useState(source);
  let end = source.startsWith(renderedText) ? renderedText.length + CHARACTERS_PER_FRAME : source.length;
  if ((source.codePointAt(end - 1) ?? 0) > 0xffff) end++;
  const visibleText = source.slice(0, end);
  useEffect(() => {
    const frame = requestAnimationFrame(() => startTransition(() => setRenderedText(visibleText)));
    return () => cancelAnimationFrame(frame);
  }, [visibleText]);
  return visibleText;
}
