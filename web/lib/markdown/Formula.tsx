import type { ReactNode } from 'react';
import { createLazyComponent } from '../ui/LazyComponent.tsx';

function Source({ tex }: { tex: string }): ReactNode {
  return <code>{tex}</code>;
}

const Typeset = createLazyComponent(() => import('./Typeset.tsx'), Source, Source);

export function Formula({ tex, display }: { tex: string; display: boolean }): ReactNode {
  return (
    <span className={display ? 'markdown-formula' : undefined} tabIndex={display ? 0 : undefined}>
      <Typeset tex={tex} display={display} />
    </span>
  );
}
