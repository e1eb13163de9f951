import type { ReactNode } from 'react';
import { useAccountExportsQuery } from '../generated.ts';
import { CopyButton } from '../lib/ui/CopyButton.tsx';
import { PageHeader } from '../lib/ui/PageHeader.tsx';
import { Section } from '../lib/ui/Section.tsx';
import { PendingState } from '../lib/ui/Status.tsx';
import { Downloads } from './Downloads.tsx';
import { DropZone } from './DropZone.tsx';
import { Imports } from './Imports.tsx';
import { useText } from './text.ts';

export default function TransferPage(): ReactNode {
  const text = useText();
  const [{ data, error }, reexecute] = useAccountExportsQuery();
  return (
    <>
      <PageHeader title={text.title} />
      <div className="page-body">
        <div className="column transfer">
          <Section title={text.import} description={text.importIntro}>
            <DropZone />
            <Imports />
          </Section>
          <Section title={text.exportAll} description={text.exportAllIntro}>
            {data ? <Downloads urls={data} /> : <PendingState error={error} onRetry={() => reexecute()} />}
          </Section>
          <Section title={text.capture} description={text.captureIntro}>
            <ol className="capture-steps">
              <li>{text.steps.manager}</li>
              <li>{text.steps.script}</li>
              <li>{text.steps.key}</li>
              <li>
                {text.steps.connect}
                <span className="row">
                  <code className="truncate">{location.origin}</code>
                  <CopyButton label={text.copyAddress} value={location.origin} />
                </span>
              </li>
            </ol>
            <div>
              <a className="button" href="/threadkeep.user.js" target="_blank">
                {text.install}
              </a>
            </div>
          </Section>
        </div>
      </div>
    </>
  );
}
