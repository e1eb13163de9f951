import { memo, type ReactNode, useState } from 'react';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { BlockGroups } from './Blocks.tsx';
import { EMPTY_DOCUMENT, parseDocument } from './document.ts';
import { LinksContext } from './Inline.tsx';
import { StreamingText } from './StreamingText.tsx';
import { useThrottledText } from './use-throttled-text.ts';
import './markdown.css';

/** In characters. Longer text is rendered verbatim, because parsing it would block the main thread. */
const MAX_MARKDOWN_LENGTH = 300_000;

function Document({ fullSource }: { fullSource: string }): ReactNode {
  const source = useThrottledText(fullSource);
  const [parsed, setParsed] = useState(() => ({ source, document: parseDocument(source, EMPTY_DOCUMENT) }));
  if (parsed.source !== source) setParsed({ source, document: parseDocument(source, parsed.document) });
  return (
    <LinksContext value={parsed.document.links}>
      <BlockGroups tokens={parsed.document.blocks} />
    </LinksContext>
  );
}

/** Renders untrusted Markdown as React elements. No part of `source` is inserted as HTML. */
export const Markdown = memo(function Markdown({ source }: { source: string }): ReactNode {
  const plainText = <StreamingText className="markdown-source" value={source} />;
  return (
    <div className="markdown" dir="auto">
      <ErrorBoundary fallback={() => plainText}>
        {source.length > MAX_MARKDOWN_LENGTH ? plainText : <Document fullSource={source} />}
      </ErrorBoundary>
    </div>
  );
});
