import type { Links } from 'marked';
import { lexBlocks } from './syntax.ts';
import type { Token } from './token.ts';

export interface MarkdownDocument {
  blocks: Token[];
  links: Links;
  /** The prefix of the source that appended text cannot affect, and its parse result. */
  stablePrefix: { source: string; blocks: Token[]; links: Links };
}

const NO_LINKS: Links = Object.create(null) as Links;
export const EMPTY_DOCUMENT: MarkdownDocument = {
  blocks: [],
  links: NO_LINKS,
  stablePrefix: { source: '', blocks: [], links: NO_LINKS },
};

/** The last block is incomplete and can still merge with the previous one, as when "2" becomes a list item. */
function findFirstOpenBlockIndex(blocks: Token[]): number {
  const starts = blocks.flatMap((block, index) =>
    blocks[index - 1]?.type === 'space' && block.type !== 'space' ? [index] : [],
  );
  return starts.at(-2) ?? 0;
}

/**
 * Parses `text`, reusing `previous.stablePrefix`, so that the cost per token is independent of the text's
 * length.
 */
export function parseDocument(text: string, previous: MarkdownDocument): MarkdownDocument {
  const source = text.replace(/\r\n?/g, '\n');
  const { stablePrefix } = source.startsWith(previous.stablePrefix.source) ? previous : EMPTY_DOCUMENT;
  const tail = lexBlocks(source.slice(stablePrefix.source.length), stablePrefix.links);
  const blocks = [...stablePrefix.blocks, ...tail.blocks];
  // Keeps the object's identity, because a new one would re-render every paragraph.
  const links = JSON.stringify(tail.links) === JSON.stringify(previous.links) ? previous.links : tail.links;

  const closedBlocks = tail.blocks.slice(0, findFirstOpenBlockIndex(tail.blocks));
  const closedSource = closedBlocks.map((block) => block.raw).join('');
  if (!closedSource || !source.startsWith(closedSource, stablePrefix.source.length))
    return { blocks, links, stablePrefix };
  return {
    blocks,
    links,
    stablePrefix: {
      source: stablePrefix.source + closedSource,
      blocks: [...stablePrefix.blocks, ...closedBlocks],
      links: lexBlocks(closedSource, stablePrefix.links).links,
    },
  };
}
