import type { ReactNode } from 'react';
import { useSharesQuery } from '../generated.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { Listing } from '../lib/ui/Listing.tsx';
import { Section } from '../lib/ui/Section.tsx';
import { ShareEntry } from './ShareEntry.tsx';
import { useText } from './text.ts';

function ShareList({ after }: { after?: string | null }): ReactNode {
  const text = useText();
  const source = useLiveQuery(useSharesQuery({ variables: { after } }), ({ kind }) =>
    kind.startsWith('CONVERSATION_'),
  );
  const page = source.data?.shares;
  return (
    <Listing
      source={source}
      empty={!after && text.none}
      entries={page?.nodes.map((share) => (
        <ShareEntry key={share.id} share={share} onChanged={source.refresh} />
      ))}
      nextPage={page?.pageInfo.hasNextPage && <ShareList after={page.pageInfo.endCursor} />}
    />
  );
}

export default function ShareSettings(): ReactNode {
  const text = useText();
  return (
    <Section title={text.sharedLinks} description={text.description}>
      <ShareList />
    </Section>
  );
}
