import type { Tokens } from 'marked';
import { memo, type ReactNode } from 'react';
import { CodeBlock } from './CodeBlock.tsx';
import { Formula } from './Formula.tsx';
import { haveSameItems, splitIntoGroups, splitParagraph } from './groups.ts';
import { Inline } from './Inline.tsx';
import { getTableRows } from './table-rows.ts';
import { useText } from './text.ts';
import type { Token } from './token.ts';

const BLOCKS_PER_GROUP = 8;
const ITEMS_PER_GROUP = 50;

const ListItem = memo(
  function ListItem({ item }: { item: Tokens.ListItem }): ReactNode {
    const text = useText();
    const tokens = item.tokens as Token[];
    // Displays the source's own marker: numbers can skip, and `+` can mean an addition.
    const marker = /\d+|[-+*]/.exec(item.raw)?.[0] ?? '';
    if (!item.task)
      return (
        <li value={/\d/.test(marker) ? marker : undefined} data-marker={marker}>
          <Blocks tokens={tokens} />
        </li>
      );
    const tokensWithoutCheckbox = tokens.map((token, index) =>
      index === 0 && token.type === 'paragraph'
        ? { ...token, raw: token.raw.replace(/^\[.\] +/, '') }
        : token,
    );
    return (
      <li className="markdown-task">
        <input type="checkbox" checked={item.checked} disabled aria-label={text.done} />
        <Blocks tokens={tokensWithoutCheckbox} />
      </li>
    );
  },
  (before, after) => before.item.raw === after.item.raw,
);

const TableRow = memo(
  function TableRow({ cells }: { cells: Tokens.TableCell[] }): ReactNode {
    return (
      <tr>
        {cells.map(({ header, align, text }, index) => {
          const Cell = header ? 'th' : 'td';
          return (
            <Cell key={index} data-align={align}>
              <Inline source={text} isTableCell />
            </Cell>
          );
        })}
      </tr>
    );
  },
  (before, after) =>
    before.cells.length === after.cells.length &&
    before.cells.every(
      ({ text, align }, index) => text === after.cells[index]?.text && align === after.cells[index].align,
    ),
);

const Block = memo(function Block({ token }: { token: Token }): ReactNode {
  switch (token.type) {
    // Tight and loose list items render identically, so text nodes survive when a list becomes loose.
    case 'text':
    case 'paragraph':
      // Unlike `text`, `raw` keeps each line's indentation.
      return (
        <p>
          {splitParagraph(token.raw.trimEnd()).map((source, index) => (
            <span key={index} className="markdown-lines">
              <Inline source={source} />
            </span>
          ))}
        </p>
      );
    case 'heading': {
      const Heading = `h${Math.min(token.depth + 1, 6)}` as 'h2';
      return (
        <Heading>
          <Inline source={token.text} />
        </Heading>
      );
    }
    case 'blockquote':
      return (
        <blockquote>
          <Blocks tokens={token.tokens as Token[]} />
        </blockquote>
      );
    case 'list': {
      // A list's children must be its items, so each group is a list.
      const List = token.ordered ? 'ol' : 'ul';
      return splitIntoGroups(token.items, ITEMS_PER_GROUP).map((items, groupIndex) => (
        <List
          key={groupIndex}
          className={groupIndex > 0 ? 'markdown-continuation' : undefined}
          start={token.ordered ? parseInt(items[0]!.raw) : undefined}
        >
          {items.map((item, index) => (
            <ListItem key={index} item={item} />
          ))}
        </List>
      ));
    }
    case 'table':
      return (
        <div className="markdown-table" tabIndex={0}>
          <table>
            <thead>
              <TableRow cells={token.header} />
            </thead>
            <tbody>
              {getTableRows(token).map((cells, index) => (
                <TableRow key={index} cells={cells} />
              ))}
            </tbody>
          </table>
        </div>
      );
    case 'code':
      return <CodeBlock code={token.text} infoString={token.lang ?? ''} />;
    case 'math':
      return <Formula tex={token.text} display />;
    case 'hr':
      return <hr />;
    default:
      return null;
  }
});

function Blocks({ tokens }: { tokens: Token[] }): ReactNode {
  return tokens.map((token, index) => token.type !== 'space' && <Block key={index} token={token} />);
}

const BlockGroup = memo(
  function BlockGroup({ tokens }: { tokens: Token[] }): ReactNode {
    return (
      <div className="markdown-group">
        <Blocks tokens={tokens} />
      </div>
    );
  },
  (before, after) => haveSameItems(before.tokens, after.tokens),
);

export function BlockGroups({ tokens }: { tokens: Token[] }): ReactNode {
  const blocks = tokens.filter(({ type }) => type !== 'space');
  return splitIntoGroups(blocks, BLOCKS_PER_GROUP).map((group, index) => (
    <BlockGroup key={index} tokens={group} />
  ));
}
