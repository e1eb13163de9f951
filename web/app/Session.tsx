import { type ReactNode, useLayoutEffect, useState } from 'react';
import { Provider } from 'urql';
import { useLocation, useRoute } from 'wouter';
import { SetUp, SignIn } from '../account/SignIn.tsx';
import { useSessionQuery } from '../generated.ts';
import { createApiClient } from '../lib/api/client.ts';
import { bindUser, useBoundUserId } from '../lib/api/user-scope.ts';
import { useOnReconnect } from '../lib/sync/changes.ts';
import { EventFeed } from '../lib/sync/EventFeed.tsx';
import { useLiveQuery } from '../lib/sync/use-live-query.ts';
import { createLazyComponent } from '../lib/ui/LazyComponent.tsx';
import { PendingState } from '../lib/ui/Status.tsx';
import { useWindowFocus } from '../lib/ui/use-window-focus.ts';
import { ViewerContext } from '../lib/viewer.ts';

const SharePage = createLazyComponent(() => import('../share-page/SharePage.tsx'));

/** Renders `children` for a signed-in user. Signing in again preserves the URL. */
export function Session({ children }: { children: ReactNode }): ReactNode {
  const [path, navigate] = useLocation();
  const [isShare, share] = useRoute('/share/:token');
  const [isSignedOut, setSignedOut] = useState(false);
  const [client] = useState(() => createApiClient(() => setSignedOut(true)));

  if (isShare) return <SharePage token={share.token} />;
  if (path === '/setup') return <SetUp onDone={() => navigate('/', { replace: true })} />;
  if (isSignedOut) return <SignIn onDone={() => setSignedOut(false)} />;
  return (
    <Provider value={client}>
      <SignedIn>{children}</SignedIn>
    </Provider>
  );
}

/** Omits `getUserHeaders`, because this query must return whichever user the cookie now identifies. */
const SESSION_QUERY_CONTEXT = { fetchOptions: {} };

function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const { data, error, refresh } = useLiveQuery(useSessionQuery({ context: SESSION_QUERY_CONTEXT }));
  // The server closes the socket of an administrator who is demoted. A promotion sends no signal.
  useOnReconnect(refresh);
  useWindowFocus(refresh);

  // Children render only for the bound user, after the previous user's storage is cleared.
  const userId = data?.viewer.id;
  const boundUserId = useBoundUserId();
  useLayoutEffect(() => {
    if (userId) bindUser(userId);
  }, [userId]);

  if (!data || userId !== boundUserId)
    return (
      <main className="auth-page">
        <PendingState error={error} onRetry={refresh} />
      </main>
    );
  return (
    <ViewerContext value={data.viewer}>
      <EventFeed startCursor={data.eventCursor} />
      {children}
    </ViewerContext>
  );
}
