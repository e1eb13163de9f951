import { Lexer, type Links, Marked, type TokenizerExtension } from 'marked';
import { restoreLiterals } from './literals.ts';
import type { MathToken, Token } from './token.ts';

function createMathExtension(
  level: 'block' | 'inline',
  display: boolean,
  pattern: RegExp,
): TokenizerExtension {
  return {
    name: 'math',
    level,
    tokenizer(source): MathToken | undefined {
      const match = pattern.exec(source);
      return match ? { type: 'math', raw: match[0], text: match[1] ?? match[2] ?? '', display } : undefined;
    },
  };
}

/** `<br>` is the only supported HTML tag, because a table cell has no other line break. */
const lineBreakExtension: TokenizerExtension = {
  name: 'br',
  level: 'inline',
  tokenizer(source) {
    const raw = /^<br ?\/?>/i.exec(source)?.[0];
    return raw ? { type: 'br', raw } : undefined;
  },
};

/** CommonMark requires a space next to bold text that ends in punctuation, but Chinese has no spaces. */
const hanBoldExtension: TokenizerExtension = {
  name: 'strong',
  level: 'inline',
  tokenizer(source) {
    const [raw, text] = /^\*\*(?!\s)([^*\n]+)(?<!\s)\*\*(?!\*)/.exec(source) ?? [];
    if (!raw || !text || !/\p{Script=Han}/u.test(text)) return undefined;
    return { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) };
  },
};

const { defaults } = new Marked({
  breaks: true,
  // Returning undefined leaves the source as text. Returning false runs the default rule.
  tokenizer: {
    html: () => undefined,
    tag: () => undefined,
    // Link definitions and footnotes stay visible. `lexBlocks` collects the definitions.
    def: () => undefined,
    // A Python prompt or a comparison is not a quotation.
    blockquote: (source) => (/^ {0,3}(?:>>> |>=)/.test(source) ? undefined : false),
  },
  extensions: [
    // As in TeX, a formula ends at an empty line, so an unmatched $$ cannot span blocks.
    createMathExtension(
      'block',
      true,
      /^ {0,3}(?:\$\$((?:(?!\n\n)[^$])+)\$\$|\\\[((?:(?!\n\n|\\\])[^])+)\\\]) *(?:\n|$)/,
    ),
    createMathExtension('inline', true, /^(?:\$\$([^$]+)\$\$|\\\[(\s[^]{1,2000}?)\\\])/),
    {
      // The whitespace and digit conditions prevent "$5 and $10" from parsing as a formula.
      ...createMathExtension(
        'inline',
        false,
        /^(?:\$(?!\s)([^$\n`]+)(?<![\s\\])\$(?!\d)|\\\((.{1,1000}?)\\\))/,
      ),
      start: (source) => source.indexOf('$'),
    },
    lineBreakExtension,
    hanBoldExtension,
  ],
});

const LINK_DEFINITION = /^ {0,3}\[([^\]\n]+)\]: *<?((?:https?:\/\/|mailto:)[^\s>]+)/gim;

/** Tokenizes blocks only. Inline content is parsed during rendering, and only if it has changed. */
export function lexBlocks(source: string, knownLinks: Links): { blocks: Token[]; links: Links } {
  const links = Object.assign(Object.create(null) as Links, knownLinks);
  for (const [, label, href] of source.matchAll(LINK_DEFINITION))
    links[label!.toLowerCase().replace(/\s+/g, ' ')] ??= { href: href! };
  return { blocks: new Lexer(defaults).blockTokens(source, []) as Token[], links };
}

export function lexInline(source: string, links: Links): Token[] {
  const lexer = new Lexer(defaults);
  lexer.tokens.links = links;
  return restoreLiterals(lexer.inlineTokens(source) as Token[]);
}
