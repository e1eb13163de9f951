import type { Links, Tokens } from 'marked';
import { createContext, Fragment, memo, type ReactNode, use } from 'react';
import { EMPTY_DOCUMENT } from './document.ts';
import { ExternalLink } from './ExternalLink.tsx';
import { Formula } from './Formula.tsx';
import { RemoteImage } from './RemoteImage.tsx';
import { StreamingText } from './StreamingText.tsx';
import { lexInline } from './syntax.ts';
import type { Token } from './token.ts';

export const LinksContext = createContext<Links>(EMPTY_DOCUMENT.links);

function decodeEntities(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) => {
    const decodedEntity = new DOMParser().parseFromString(`<body>${entity}`, 'text/html').body.textContent;
    // The HTML parser also decodes a prefix, such as `&reg` in `&region;`.
    return /.;$/.test(decodedEntity) ? entity : decodedEntity;
  });
}

function getSafeUrl(href: string): string | undefined {
  return /^(https?:\/\/|mailto:)/i.test(href) && URL.canParse(href) ? href : undefined;
}

/** Falls back to the source if the URL is not allowed or the link has no text. */
function renderLink(token: Tokens.Link | Tokens.Image, isTableCell: boolean): ReactNode {
  const isAutolink = token.type === 'link' && token.autolink;
  const href = getSafeUrl(isAutolink ? token.href : decodeEntities(token.href));
  if (!href || (token.type === 'link' && !token.text.trim())) return token.raw;
  // A citation such as `[3]` keeps its brackets.
  const literalText = isAutolink ? token.text : token.raw === `[${token.text}]` && token.raw;
  return (
    <>
      {token.type === 'image' ? (
        <RemoteImage url={href} description={token.text} />
      ) : (
        <ExternalLink href={href}>{literalText || renderTokens(token.tokens, isTableCell)}</ExternalLink>
      )}
      {token.title && ` (${token.title})`}
    </>
  );
}

function renderTokens(tokens: unknown[], isTableCell: boolean): ReactNode {
  return (tokens as Token[]).map((token, index) => {
    switch (token.type) {
      case 'strong':
      case 'em':
      case 'del':
        return <token.type key={index}>{renderTokens(token.tokens, isTableCell)}</token.type>;
      case 'codespan':
        return <code key={index}>{token.text}</code>;
      case 'br':
        return token.raw.startsWith('<') && !isTableCell ? token.raw : <br key={index} />;
      case 'math':
        return <Formula key={index} tex={token.text} display={token.display} />;
      case 'escape':
        return token.text;
      case 'link':
      case 'image':
        return <Fragment key={index}>{renderLink(token, isTableCell)}</Fragment>;
      default:
        return <StreamingText key={index} value={decodeEntities(token.raw)} />;
    }
  });
}

interface Props {
  source: string;
  isTableCell?: boolean;
}

export const Inline = memo(function Inline({ source, isTableCell = false }: Props): ReactNode {
  return renderTokens(lexInline(source, use(LinksContext)), isTableCell);
});
