import { type ComponentType, lazy, type ReactNode, Suspense } from 'react';
import { Button } from './Button.tsx';
import { Dialog } from './Dialog.tsx';
import { Loading, Placeholder } from './Status.tsx';
import { useCommonText } from './text.ts';

type Load<Props> = () => Promise<{ default: ComponentType<Props> }>;

/** Browsers cache a failed module import, so only a reload can retry it. */
function ReloadPrompt(): ReactNode {
  const commonText = useCommonText();
  return (
    <>
      <p role="alert">{commonText.needsReload}</p>
      <Button onClick={() => location.reload()}>{commonText.reload}</Button>
    </>
  );
}

export function LoadFailure(): ReactNode {
  return (
    <Placeholder title={useCommonText().loadFailed}>
      <ReloadPrompt />
    </Placeholder>
  );
}

export function LoadFailureDialog({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title={useCommonText().loadFailed} onClose={onClose}>
      <ReloadPrompt />
    </Dialog>
  );
}

/**
 * Returns a component whose script is loaded on first render. If loading fails, as it does offline and after
 * an upgrade, `ErrorFallback` is rendered and the rest of the page keeps working.
 */
export function createLazyComponent<Props extends object>(
  load: Load<Props>,
  ErrorFallback: ComponentType<NoInfer<Props>> = LoadFailure,
  LoadingFallback: ComponentType<NoInfer<Props>> | null = Loading,
): ComponentType<Props> {
  const LoadedComponent = lazy(() =>
    load().catch(() => ({ default: ErrorFallback })),
  ) as ComponentType<Props>;
  return function LazyComponent(props) {
    return (
      <Suspense fallback={LoadingFallback && <LoadingFallback {...props} />}>
        <LoadedComponent {...props} />
      </Suspense>
    );
  };
}

export function createLazyDialog<Props extends { onClose: () => void }>(
  load: Load<Props>,
): ComponentType<Props> {
  return createLazyComponent(load, LoadFailureDialog, null);
}
