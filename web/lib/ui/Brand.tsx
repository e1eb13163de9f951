import type { ReactNode } from 'react';

export function Brand(): ReactNode {
  return (
    <span className="brand row">
      <img src="/icon.svg" alt="" width={26} height={26} />
      Threadkeep
    </span>
  );
}
