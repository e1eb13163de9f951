import type { ReactNode } from 'react';
import {
  useGrantedToolsQuery,
  useGranteesQuery,
  useGrantToolMutation,
  useRevokeToolMutation,
} from '../generated.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { Disclosure } from '../lib/ui/Disclosure.tsx';
import { Listing } from '../lib/ui/Listing.tsx';
import { PendingState } from '../lib/ui/Status.tsx';
import { useText } from './text.ts';
import { Toggle } from './Toggle.tsx';

function UserGrants({ userId, toolNames }: { userId: string; toolNames: string[] }): ReactNode {
  const { data, error, refresh } = useLiveQuery(useGrantedToolsQuery({ variables: { userId } }));
  const [, grant] = useGrantToolMutation();
  const [, revoke] = useRevokeToolMutation();
  if (!data) return <PendingState error={error} onRetry={refresh} />;
  // Includes granted tools whose server is offline, so that those grants can be revoked.
  return [...new Set([...toolNames, ...data.grantedTools])].map((name) => (
    <Toggle
      key={name}
      stored={data.grantedTools.includes(name)}
      onChange={(isGranted) => (isGranted ? grant : revoke)({ input: { userId, name } })}
    >
      <code className="tool-name">{name}</code>
    </Toggle>
  ));
}

export function Grants({ toolNames, after }: { toolNames: string[]; after?: string | null }): ReactNode {
  const text = useText();
  const source = useLiveQuery(useGranteesQuery({ variables: { after } }));
  const page = source.data?.users;
  return (
    <Listing
      source={source}
      nextPage={
        page?.pageInfo.hasNextPage && <Grants toolNames={toolNames} after={page.pageInfo.endCursor} />
      }
      entries={page?.nodes.map(({ id, name, email, isAdmin }) => {
        const user = (
          <span className="grow truncate">
            <b>{name}</b> <span className="soft">{email}</span>
          </span>
        );
        return isAdmin ? (
          <li key={id} className="row tool-administrator">
            {user}
            <span className="chip">{text.everyTool}</span>
          </li>
        ) : (
          <li key={id}>
            <Disclosure summary={user}>
              <UserGrants userId={id} toolNames={toolNames} />
            </Disclosure>
          </li>
        );
      })}
    />
  );
}
