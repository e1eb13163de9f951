import type { ReactNode } from 'react';
import type { Role } from '../../generated.ts';
import { ExternalLink } from './ExternalLink.tsx';
import { Markdown } from './Markdown.tsx';

/** Excludes trailing punctuation. The group makes `split` return each URL at an odd index. */
const URL_PATTERN = /(https?:\/\/(?:[\w\-.~:/?#@!$&*+,;=%]|\([\w%-]*\))+(?<![.,:;!?*]))/;

/** Renders an assistant's text as Markdown, and any other text verbatim, with its URLs as links. */
export function MessageText({ source, role }: { source: string; role: Role }): ReactNode {
  if (role === 'ASSISTANT') return <Markdown source={source} />;
  return (
    <div className="markdown markdown-source" dir="auto">
      {source.split(URL_PATTERN).map((text, index) =>
        index % 2 === 1 && URL.canParse(text) ? (
          <ExternalLink key={index} href={text}>
            {text}
          </ExternalLink>
        ) : (
          text
        ),
      )}
    </div>
  );
}
