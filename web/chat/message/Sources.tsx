import type { ReactNode } from 'react';
import { ExternalLink } from '../../lib/markdown/ExternalLink.tsx';
import { useText } from './text.ts';

export interface Source {
  url?: string | null;
  title?: string | null;
}

/** A link shows its host, because `title` is chosen by the cited page. Other URL schemes are plain text. */
function SourceItem({ url, title }: Source): ReactNode {
  const parsedUrl = URL.parse(url ?? '');
  const isWebUrl = parsedUrl?.protocol === 'https:' || parsedUrl?.protocol === 'http:';
  const label = <bdi>{title || url}</bdi>;
  return (
    <li>
      {isWebUrl ? <ExternalLink href={parsedUrl.href}>{label}</ExternalLink> : label}{' '}
      {title && <bdi className="soft">{isWebUrl ? parsedUrl.host : url}</bdi>}
    </li>
  );
}

export function Sources({ sources }: { sources: Source[] }): ReactNode {
  const text = useText();
  return (
    <div className="sources">
      <p className="soft" aria-hidden>
        {text.sources}
      </p>
      <ol aria-label={text.sources}>
        {sources.map((source, index) => (
          <SourceItem key={index} {...source} />
        ))}
      </ol>
    </div>
  );
}
