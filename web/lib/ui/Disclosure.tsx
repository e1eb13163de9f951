import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import './disclosure.css';

interface Props {
  summary: ReactNode;
  /** The element opens when this becomes true, and closes when it becomes false. */
  open?: boolean;
  /** Mounted only while it is open. */
  children: ReactNode;
}

export function Disclosure({ summary, open = false, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(open);
  return (
    <details className="disclosure" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight />
        {summary}
      </summary>
      {isOpen && <div className="disclosure-body">{children}</div>}
    </details>
  );
}

/** Renders preformatted text in a scrollable box. */
export function Verbatim({ label, children }: { label: string; children: string }): ReactNode {
  return (
    <pre className="verbatim" role="group" aria-label={label} tabIndex={0}>
      {children}
    </pre>
  );
}
