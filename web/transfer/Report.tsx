import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useImportedConversationsQuery, useImportProblemsQuery } from '../generated.ts';
import { paths } from '../lib/paths.ts';
import { NextPage } from '../lib/ui/NextPage.tsx';
import { PendingState } from '../lib/ui/Status.tsx';
import { useCommonText } from '../lib/ui/text.ts';
import { useText } from './text.ts';

interface Props {
  /** The import's id. */
  id: string;
  after?: string | null;
}

export function ImportedConversations({ id, after }: Props): ReactNode {
  const text = useText();
  const commonText = useCommonText();
  const [{ data, error }, reexecute] = useImportedConversationsQuery({ variables: { id, after } });
  if (data?.node?.__typename !== 'Import') return <PendingState error={error} onRetry={() => reexecute()} />;
  const { nodes, pageInfo } = data.node.conversations;
  return (
    <>
      {nodes.length === 0 && !after && <p className="soft">{text.allDeleted}</p>}
      {nodes.map((conversation) => (
        <Link key={conversation.id} className="truncate" href={paths.conversation(conversation.id)}>
          {conversation.title || commonText.untitled}
        </Link>
      ))}
      {pageInfo.hasNextPage && (
        <NextPage>
          <ImportedConversations id={id} after={pageInfo.endCursor} />
        </NextPage>
      )}
    </>
  );
}

export function Problems({ id, after, remaining }: Props & { remaining: number }): ReactNode {
  const text = useText();
  const [{ data, error }, reexecute] = useImportProblemsQuery({ variables: { id, after } });
  if (data?.node?.__typename !== 'Import') return <PendingState error={error} onRetry={() => reexecute()} />;
  const { nodes, pageInfo } = data.node.problems;
  const rest = remaining - nodes.length;
  return (
    <>
      {nodes.map(({ place, cause }, index) => (
        // Focusable, so that a long list scrolls by keyboard.
        <p key={index} tabIndex={index === 0 && !after ? 0 : undefined}>
          <strong>{place}</strong> <span className="soft">{cause}</span>
        </p>
      ))}
      {pageInfo.hasNextPage ? (
        <NextPage>
          <Problems id={id} after={pageInfo.endCursor} remaining={rest} />
        </NextPage>
      ) : (
        rest > 0 && <p className="soft">{text.unlisted(rest)}</p>
      )}
    </>
  );
}
