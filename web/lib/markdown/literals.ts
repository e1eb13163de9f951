// CommonMark and TeX delimiters also occur in code, paths and arithmetic. These rules keep them visible there.
import type { Token } from './token.ts';

/** The end of an operand, a path segment or a regular expression atom, as in `a*b`, `src/*` or `x.*`. */
const OPERAND_END = /[A-Za-z\d)\]/\\.]$/;
/** The characters that models escape in plain text. Any other backslash is content, as in `a\.b`. */
const ESCAPED_DELIMITER = /^[*_`$|~#]$/;
/** A drive letter, or a backslash before a name, in the word that precedes an escape. */
const WINDOWS_PATH_END = /(?:\b[A-Z]:(?:\\\S*)?|\\[A-Za-z]\S*|^\.|\s\.)$/;
/** The number of source characters before a token that the rules inspect. */
const LOOKBEHIND_LENGTH = 100;

function createTextToken(text: string): Token {
  return { type: 'text', raw: text, text };
}

function isLiteralEmphasis({ type, raw }: Token, before: string, after: string): boolean {
  if (type === 'del') return !raw.startsWith('~~');
  if (raw.startsWith('_')) return /^__\w+__$/.test(raw);
  const closesInGlob = /\/\*+$/.test(raw) && /^[/.*]/.test(after);
  if (closesInGlob) return true;
  if (type === 'em') return OPERAND_END.test(before) || /^\w/.test(after) || /^\*\.\w/.test(raw);
  // Chinese has no spaces, so bold text may directly follow a Latin word.
  const opensAfterOperand = OPERAND_END.test(before) && /^\*\*[!-~]/.test(raw);
  const closesInExponent = /\w\*\*$/.test(raw) && /^\d/.test(after);
  return opensAfterOperand || closesInExponent;
}

function isLiteralDollar(raw: string, tex: string, before: string, after: string): boolean {
  if (!raw.startsWith('$')) return false;
  const isAdjacentToName = /\w$/.test(before) || /^[\w{]/.test(after);
  const endsWithSeparator = /(?<!\\)[/:=_"]$/.test(tex);
  const isPlainText = !/[\\^_={}+<>]/.test(tex) && /\s/.test(tex) && /[a-z]{3}|^\s[a-z]{2}\s$/.test(tex);
  return isAdjacentToName || endsWithSeparator || isPlainText;
}

function restoreToken(token: Token, before: string, after: string): Token[] {
  switch (token.type) {
    case 'strong':
    case 'em':
    case 'del': {
      const tokens = restoreLiterals(token.tokens as Token[]);
      if (!isLiteralEmphasis(token, before, after)) return [{ ...token, tokens }];
      const delimiter = createTextToken(token.raw.slice(0, (token.raw.length - token.text.length) / 2));
      return [delimiter, ...tokens, delimiter];
    }
    case 'link':
      return [{ ...token, tokens: restoreLiterals(token.tokens as Token[]) }];
    case 'math':
      return [isLiteralDollar(token.raw, token.text, before, after) ? createTextToken(token.raw) : token];
    case 'escape': {
      const isEscape = ESCAPED_DELIMITER.test(token.text) && !WINDOWS_PATH_END.test(before);
      return [isEscape ? token : createTextToken(token.raw)];
    }
    case 'br': {
      // The token includes a backslash that continues a shell command, and the next line's indentation.
      const backslash = token.raw.startsWith('\\') ? [createTextToken('\\')] : [];
      const indentation = /\n([ \t]+)$/.exec(token.raw)?.[1];
      return [...backslash, token, ...(indentation ? [createTextToken(indentation)] : [])];
    }
    default:
      return [token];
  }
}

/** Converts inline markup in `tokens` back to text wherever its delimiters are more likely content. */
export function restoreLiterals(tokens: Token[]): Token[] {
  let precedingText = '';
  return tokens.flatMap((token, index) => {
    const restoredToken = restoreToken(token, precedingText, tokens[index + 1]?.raw ?? '');
    precedingText = (precedingText + token.raw).slice(-LOOKBEHIND_LENGTH);
    return restoredToken;
  });
}
