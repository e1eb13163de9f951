import type { ReactNode } from 'react';
import { useUsageOverviewQuery, type UsageOverviewQuery } from '../../generated.ts';
import { useFormat } from '../../lib/i18n/use-format.ts';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { PendingState } from '../../lib/ui/Status.tsx';
import { countEstimatedTokens, markCostEstimate, markEstimate } from './estimates.ts';
import { useText } from './text.ts';

function DailyChart({
  days,
  usage,
}: {
  days: string[];
  usage: NonNullable<UsageOverviewQuery['days']>;
}): ReactNode {
  const text = useText();
  const format = useFormat();
  const tokens = new Map(
    usage.nodes.map(({ day, inputTokens, outputTokens }) => [day, inputTokens + outputTokens]),
  );
  const estimatedTokens = new Map(usage.nodes.map((total) => [total.day, countEstimatedTokens(total)]));
  const formatTokens = (day: string): string =>
    markEstimate(format.count(tokens.get(day) ?? 0), estimatedTokens.get(day) ?? 0);
  const maxTokenCount = Math.max(0, ...tokens.values());
  return (
    <figure className="usage-chart soft">
      <figcaption>{text.chart(format.count(maxTokenCount))}</figcaption>
      {/* Hidden from assistive technology: the table by day has the same values. */}
      <div className="usage-bars" aria-hidden>
        {days.map((day) => (
          <div key={day} title={`${format.day(day)}: ${formatTokens(day)}`}>
            {tokens.has(day) && (
              <div style={{ height: `${(100 * tokens.get(day)!) / (maxTokenCount || 1)}%` }} />
            )}
          </div>
        ))}
      </div>
      <div className="row" aria-hidden>
        <span className="grow">{format.day(days[0]!)}</span>
        {format.day(days.at(-1)!)}
      </div>
    </figure>
  );
}

interface Props {
  /** The days to include. If empty, all usage is included. */
  days: string[];
  everyone: boolean;
  /** Rendered only if there is any usage. */
  children: ReactNode;
}

export function Overview({ days, everyone, children }: Props): ReactNode {
  const text = useText();
  const format = useFormat();
  const { data, error, refresh } = useLiveQuery(
    useUsageOverviewQuery({ variables: { from: days[0], everyone, byDay: days.length > 0 } }),
    ({ kind }) => kind === 'REPLY_ENDED' || kind === 'COMPACTION_ENDED',
  );
  if (!data) return <PendingState error={error} onRetry={refresh} />;
  const [total] = data.total.nodes;
  if (!total?.requests) return <p className="listing-empty">{text.none}</p>;

  const estimatedTokenCount = countEstimatedTokens(total);
  const statistics = [
    [text.requests, format.count(total.requests)],
    [text.inputTokens, markEstimate(format.count(total.inputTokens), total.estimatedInputTokens)],
    [text.outputTokens, markEstimate(format.count(total.outputTokens), total.estimatedOutputTokens)],
    [text.cost, markCostEstimate(format.cost(total.cost), total)],
  ];
  return (
    <>
      <div className="usage-overview stack">
        <dl>
          {statistics.map(([label, statistic]) => (
            <div key={label}>
              <dt className="soft">{label}</dt>
              <dd>{statistic}</dd>
            </div>
          ))}
        </dl>
        {data.days && <DailyChart days={days} usage={data.days} />}
      </div>
      {total.reasoningTokens > 0 && (
        <p className="soft">{text.reasoningIncluded(format.count(total.reasoningTokens))}</p>
      )}
      {estimatedTokenCount > 0 && <p className="soft">{text.estimated(format.count(estimatedTokenCount))}</p>}
      {total.unpricedTokens > 0 && (
        <p className="soft">{text.unpriced(format.count(total.unpricedTokens))}</p>
      )}
      {children}
    </>
  );
}
