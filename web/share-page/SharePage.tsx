import { type ReactNode, useEffect } from 'react';
import { Redirect, useSearchParams } from 'wouter';
import { Sources } from '../chat/message/Sources.tsx';
import { MessageText } from '../lib/markdown/MessageText.tsx';
import { usePreferences } from '../lib/preferences.ts';
import { Brand } from '../lib/ui/Brand.tsx';
import { PendingState, Placeholder } from '../lib/ui/Status.tsx';
import { useText } from '../shares/text.ts';
import { useSharedPage } from './use-shared-page.ts';
import '../chat/message/message.css';
import '../shares/shares.css';

/** Uses plain links, so that the browser resets the scroll position on each page. */
function Pagination({ page, pageCount }: { page: number; pageCount: number }): ReactNode {
  const text = useText();
  if (pageCount < 2) return null;
  return (
    <div className="share-pages">
      {page > 1 && (
        <a className="button" rel="prev" href={`?page=${page - 1}`}>
          {text.previous}
        </a>
      )}
      <span className="soft">{text.pageOf(page, pageCount)}</span>
      {page < pageCount && (
        <a className="button" rel="next" href={`?page=${page + 1}`}>
          {text.next}
        </a>
      )}
    </div>
  );
}

function Snapshot({ token, page }: { token: string; page: number }): ReactNode {
  const text = useText();
  const language = usePreferences((preferences) => preferences.language);
  const { data, error } = useSharedPage(token, page);
  useEffect(() => {
    if (data) document.title = `${data.title} · Threadkeep`;
  }, [data]);

  if (data === undefined) return <PendingState error={error} onRetry={() => location.reload()} />;
  if (data === null)
    return (
      <Placeholder title={text.notFound}>
        <p>{text.notFoundHint}</p>
      </Placeholder>
    );

  const { title, createdAt, messageCount, pageCount, messages } = data;
  const lastPage = Math.max(pageCount, 1);
  if (page > lastPage) return <Redirect to={`/share/${token}?page=${lastPage}`} replace />;
  return (
    <>
      <div>
        <h1 dir="auto">{title}</h1>
        <p className="soft">
          {text.messages(messageCount)} · {text.shared}{' '}
          {new Date(createdAt).toLocaleDateString(language, { dateStyle: 'long' })}
        </p>
      </div>
      {page > 1 && <Pagination page={page} pageCount={pageCount} />}
      <div>
        {messages.map(({ role, name, text: source, sources }, index) => (
          <article
            key={index}
            className="message"
            data-role={role}
            data-first={index === 0 || undefined}
            data-last={index === messages.length - 1 || undefined}
          >
            <header className="message-header row soft">
              <span className="message-author truncate">{name ?? text.roles[role]}</span>
            </header>
            <div className="message-parts">
              <MessageText source={source} role={role} />
              {sources && <Sources sources={sources} />}
            </div>
          </article>
        ))}
      </div>
      <Pagination page={page} pageCount={pageCount} />
    </>
  );
}

/** The public page of a share link. Its requests carry no credentials. */
export default function SharePage({ token }: { token: string }): ReactNode {
  const text = useText();
  const [search] = useSearchParams();
  const pageParameter = search.get('page') ?? '';
  const page = /^[1-9]\d{0,8}$/.test(pageParameter) ? Number(pageParameter) : 1;
  return (
    <div className="share-page">
      <header className="page-header row">
        <Brand />
        <span className="chip">{text.readOnly}</span>
      </header>
      <main className="column stack">
        <Snapshot key={`${token} ${page}`} token={token} page={page} />
      </main>
    </div>
  );
}
