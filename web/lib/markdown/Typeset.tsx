import katex from 'katex';
import 'katex/dist/katex.min.css';
import { type ReactNode, useLayoutEffect, useMemo, useRef } from 'react';

function typesetFormula(tex: string, display: boolean): HTMLElement {
  const element = document.createElement('span');
  // In TeX, an unescaped `%` would hide the rest of the line.
  katex.render(tex.replace(/(?<!\\)%/g, '\\%'), element, {
    displayMode: display,
    throwOnError: false,
    errorColor: 'currentColor',
    strict: false,
    maxSize: 20,
  });
  return element;
}

export default function Typeset({ tex, display }: { tex: string; display: boolean }): ReactNode {
  const span = useRef<HTMLSpanElement>(null);
  // Runs during rendering, which React can divide into tasks. All effects of a commit run in one task.
  const formula = useMemo(() => typesetFormula(tex, display), [tex, display]);
  useLayoutEffect(() => span.current?.replaceChildren(formula), [formula]);
  return <span ref={span} />;
}
