import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LiveQuery } from '../sync/use-live-query.ts';
import { Button } from './Button.tsx';
import { NextPage } from './NextPage.tsx';
import { ErrorCallout, PendingState } from './Status.tsx';
import './listing.css';

interface ListingProps {
  source: Omit<LiveQuery<unknown>, 'data'>;
  /** Undefined while loading. */
  entries: ReactNode[] | undefined;
  empty?: string | false;
  nextPage?: ReactNode;
}

/** A list with its loading, failed and empty states. */
export function Listing({ source: { error, refresh }, entries, empty, nextPage }: ListingProps): ReactNode {
  if (!entries) return <PendingState error={error} onRetry={refresh} />;
  return (
    <>
      {error && <ErrorCallout error={error} onRetry={refresh} />}
      {entries.length === 0 && empty && <p className="listing-empty">{empty}</p>}
      <ul className="card-list">{entries}</ul>
      {nextPage && <NextPage>{nextPage}</NextPage>}
    </>
  );
}

interface EntryProps {
  title: string;
  chips?: ReactNode;
  /** Secondary information, one element per item. */
  details: ReactNode;
  /** The entry's controls and their dialogs. */
  children?: ReactNode;
}

export function Entry({ title, chips, details, children }: EntryProps): ReactNode {
  return (
    <li className="entry row">
      <div className="grow">
        <p className="entry-title">
          <b>{title}</b>
          {chips}
        </p>
        <p className="entry-details soft">{details}</p>
      </div>
      {children}
    </li>
  );
}

export function AddButton({ label, onClick }: { label: string; onClick: () => void }): ReactNode {
  return (
    <Button tone="primary" onClick={onClick}>
      <Plus />
      {label}
    </Button>
  );
}
