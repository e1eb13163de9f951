import { type ReactNode, useLayoutEffect, useRef } from 'react';

/**
 * Updates only the changed suffix of its text node. React would replace the whole value and clear the
 * selection.
 */
export function StreamingText({ value, className }: { value: string; className?: string }): ReactNode {
  const span = useRef<HTMLSpanElement>(null);

  useLayoutEffect(() => {
    const node = span.current?.firstChild;
    if (!(node instanceof Text)) return span.current?.append(value);
    const currentText = node.data;
    let prefixLength = 0;
    while (prefixLength < currentText.length && currentText[prefixLength] === value[prefixLength])
      prefixLength++;
    node.replaceData(prefixLength, currentText.length - prefixLength, value.slice(prefixLength));
  }, [value]);

  return <span ref={span} className={className} />;
}
