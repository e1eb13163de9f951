import type { ReactNode } from 'react';
import { useQuotaLimitsQuery, useQuotaUsageQuery } from '../../generated.ts';
import { useFormat } from '../../lib/i18n/use-format.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { Listing } from '../../lib/ui/Listing.tsx';
import { Section } from '../../lib/ui/Section.tsx';
import { ErrorCallout } from '../../lib/ui/Status.tsx';
import { useText } from './text.ts';

const QUOTAS = ['tokenQuota', 'conversationQuota', 'storageQuota'] as const;

function Meters(variables: Record<(typeof QUOTAS)[number], boolean>): ReactNode {
  const text = useText();
  const format = useFormat();
  const source = useLiveQuery(useQuotaUsageQuery({ variables }));
  const viewer = source.data?.viewer;
  return (
    <Listing
      source={source}
      entries={
        viewer &&
        QUOTAS.map((name) => {
          const quota = viewer[name];
          if (quota?.limit == null) return null;
          const { used, limit } = quota;
          const formatAmount = name === 'storageQuota' ? format.bytes : format.count;
          return (
            <li key={name} className="quota" data-full={used >= limit || undefined}>
              <span>{text.quotaNames[name]}</span>
              <span className="soft">{text.usedOf(formatAmount(used), formatAmount(limit))}</span>
              <progress aria-label={text.quotaNames[name]} value={used} max={limit} />
            </li>
          );
        })
      }
    />
  );
}

/** Fetches the limits first, so that the server computes usage only for quotas that are set. */
export function Quotas(): ReactNode {
  const text = useText();
  const { data, error, refresh } = useLiveQuery(useQuotaLimitsQuery());
  if (!data) return error && <ErrorCallout error={error} onRetry={refresh} />;
  const isSet = (name: (typeof QUOTAS)[number]): boolean => data.viewer[name].limit !== null;
  if (!QUOTAS.some(isSet)) return null;
  return (
    <Section title={text.quotas} description={text.quotasIntro}>
      <Meters
        tokenQuota={isSet('tokenQuota')}
        conversationQuota={isSet('conversationQuota')}
        storageQuota={isSet('storageQuota')}
      />
    </Section>
  );
}
