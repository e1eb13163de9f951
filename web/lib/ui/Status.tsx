import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { CombinedError } from 'urql';
import { Button } from './Button.tsx';
import { Illustration } from './Illustration.tsx';
import { useCommonText } from './text.ts';

export function ErrorText({ error }: { error: Error }): ReactNode {
  const commonText = useCommonText();
  if (!(error instanceof CombinedError)) return error.message;
  return error.graphQLErrors[0]?.message ?? commonText.unreachable;
}

interface FailureProps {
  error: Error;
  onRetry?: () => void;
}

export function ErrorCallout({ error, onRetry }: FailureProps): ReactNode {
  const commonText = useCommonText();
  return (
    <div className="callout danger" role="alert">
      <CircleAlert />
      <span className="grow">
        <ErrorText error={error} />
      </span>
      {onRetry && <Button onClick={onRetry}>{commonText.retry}</Button>}
    </div>
  );
}

interface PlaceholderProps {
  title: string;
  /** True for an empty state that is not an error. */
  hasIllustration?: boolean;
  children?: ReactNode;
}

export function Placeholder({ title, hasIllustration, children }: PlaceholderProps): ReactNode {
  return (
    <div className="placeholder">
      {hasIllustration && <Illustration />}
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      {useCommonText().loading}
    </p>
  );
}

/**
 * Renders the loading or error state of missing data, so that a failed load never looks like an empty result.
 */
export function PendingState({ error, onRetry }: Partial<FailureProps>): ReactNode {
  const commonText = useCommonText();
  if (!error) return <Loading />;
  return (
    <Placeholder title={commonText.loadFailed}>
      <p role="alert">
        <ErrorText error={error} />
      </p>
      <Button onClick={onRetry}>{commonText.retry}</Button>
    </Placeholder>
  );
}
