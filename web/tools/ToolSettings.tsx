import type { ReactNode } from 'react';
import { useAllowToolMutation, useToolsQuery } from '../generated.ts';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { Entry } from '../lib/ui/Listing.tsx';
import { Section } from '../lib/ui/Section.tsx';
import { PendingState } from '../lib/ui/Status.tsx';
import { useViewer } from '../lib/viewer.ts';
import { Grants } from './Grants.tsx';
import { useText } from './text.ts';
import { Toggle } from './Toggle.tsx';
import './tools.css';

export function ToolSettings(): ReactNode {
  const text = useText();
  const { isAdmin } = useViewer();
  const { data, error, refresh } = useLiveQuery(useToolsQuery({ variables: { isAdmin } }));
  const [, allowTool] = useAllowToolMutation();
  if (!data) return <PendingState error={error} onRetry={refresh} />;
  const { tools, toolServers = [] } = data;

  return (
    <>
      <Section title={text.tools} description={text.toolsIntro}>
        {tools.length + toolServers.length === 0 && (
          <p className="listing-empty">{isAdmin ? text.noServers : text.noTools}</p>
        )}
        <ul className="card-list">
          {tools.map(({ name, description, alwaysAllowed }) => (
            <li key={name} className="row">
              <div className="grow">
                <code className="tool-name">{name}</code>
                <p className="soft excerpt">{description}</p>
              </div>
              <Toggle
                name={`${text.alwaysAllow} ${name}`}
                stored={alwaysAllowed}
                onChange={(always) => allowTool({ input: { name, always } })}
              >
                {text.alwaysAllow}
              </Toggle>
            </li>
          ))}
        </ul>
      </Section>
      {toolServers.length > 0 && (
        <>
          <Section title={text.servers} description={text.serversIntro}>
            <ul className="card-list">
              {toolServers.map((server) => (
                <Entry
                  key={server.name}
                  title={server.name}
                  chips={
                    <span className={`chip ${server.connected ? 'good' : 'danger'}`}>
                      {server.connected ? text.connected : text.notConnected}
                    </span>
                  }
                  details={server.error && <span className="entry-error">{server.error}</span>}
                />
              ))}
            </ul>
          </Section>
          <Section title={text.grants} description={text.grantsIntro}>
            <Grants toolNames={tools.map(({ name }) => name)} />
          </Section>
        </>
      )}
    </>
  );
}
