import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { paths } from '../../lib/paths.ts';
import { Placeholder } from '../../lib/ui/Status.tsx';
import { useViewer } from '../../lib/viewer.ts';
import { getProviderName, isDefaultListed, useModels } from '../../models/Models.tsx';
import { useText as useModelText } from '../../models/text.ts';
import { useText } from './text.ts';

export function Welcome({ isTemporary }: { isTemporary?: boolean }): ReactNode {
  const text = useText();
  const { isAdmin } = useViewer();
  const modelText = useModelText();
  const { data } = useModels();
  const failingProvider = data && !isDefaultListed(data) && getProviderName(data.defaultModel);
  const hasOnlyDemo = data && !failingProvider && data.models.every(({ provider }) => provider === 'demo');
  return (
    <Placeholder hasIllustration title={isTemporary ? text.temporaryTitle : text.welcome}>
      <p>{isTemporary ? text.temporaryHint : hasOnlyDemo ? text.demoHint : text.welcomeHint}</p>
      {failingProvider && <p>{modelText.providerFailing(failingProvider)}</p>}
      {(hasOnlyDemo || failingProvider) && isAdmin && (
        <Link className="button" href={paths.settings('providers')}>
          {failingProvider ? modelText.checkProviders : text.connect}
        </Link>
      )}
    </Placeholder>
  );
}
