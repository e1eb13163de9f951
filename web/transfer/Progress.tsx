import type { ReactNode } from 'react';

export function Progress({ label, fraction }: { label: string; fraction: number }): ReactNode {
  return (
    <label className="row soft transfer-progress">
      {label}
      <progress className="grow" value={fraction} />
      <span aria-hidden>{Math.floor(fraction * 100)}%</span>
    </label>
  );
}
