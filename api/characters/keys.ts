// Matches lorebook keys. Regular expressions run on RE2 in linear time, and matching yields to the event
// loop.
import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { yieldToEventLoop } from '../lib/time-slice.ts';

const REGEX_KEY = /^\/(.+)\/([dgimsuvy]*)$/s;
const METACHARACTER = /[\\^$.|?*+()[\]{}]/;
/** Other scripts match as substrings, as in SillyTavern: many have no spaces, or attach suffixes to names. */
const WORD_CHARACTER = /[\p{Script=Latin}\d_]/u;
/** The number of a key's occurrences that are tested for word boundaries. */
const MAX_OCCURRENCES = 1000;
const MAX_PATTERN_LENGTH = 500;
/** Compiling a range such as `[一-龥]` case-insensitively takes one step for each character in it. */
const WIDE_RANGE = /-(?:\P{ASCII}|\\[xu])/gu;
const MAX_WIDE_RANGES = 8;
/** In RE2 instructions. A pattern compiles to about one instruction per character. */
const MAX_PATTERN_INSTRUCTIONS = 600;
const MAX_TOTAL_INSTRUCTIONS = 50_000;
/** The number of trailing characters that are searched for each kind of key. */
const LITERAL_SCAN_LENGTH = 64_000;
const PATTERN_SCAN_LENGTH = 8000;
const LITERALS_PER_YIELD = 200;

const patternCache = new LRUCache<string, { pattern?: RE2JS }>({ max: 2000 });

async function compilePattern(key: string): Promise<RE2JS | undefined> {
  const { RE2JS } = await import('re2js');
  const flagBits = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL };
  const [, source, flagLetters] = REGEX_KEY.exec(key)!;
  const flags = Object.entries(flagBits).reduce(
    (mask, [name, bit]) => mask | (flagLetters!.includes(name) ? bit : 0),
    0,
  );
  try {
    const pattern = RE2JS.compile(RE2JS.translateRegExp(source!), flags);
    return pattern.programSize() <= MAX_PATTERN_INSTRUCTIONS ? pattern : undefined;
  } catch {
    return undefined;
  }
}

/** Returns undefined if `key` is malformed or too large, or has a lookaround or a backreference. */
async function getPattern(key: string): Promise<RE2JS | undefined> {
  if (key.length > MAX_PATTERN_LENGTH || (key.match(WIDE_RANGE)?.length ?? 0) > MAX_WIDE_RANGES)
    return undefined;
  await yieldToEventLoop();
  if (!patternCache.has(key)) patternCache.set(key, { pattern: await compilePattern(key) });
  return patternCache.get(key)!.pattern;
}

export interface KeyOptions {
  caseSensitive: boolean;
  matchWholeWords: boolean;
  useRegex: boolean;
}

/** Returns `key` in the form `/pattern/flags`, or undefined if it is a literal. */
export function toPatternKey(key: string, { useRegex, caseSensitive }: KeyOptions): string | undefined {
  if (REGEX_KEY.test(key)) return key;
  return useRegex && METACHARACTER.test(key) ? `/${key}/${caseSensitive ? '' : 'i'}` : undefined;
}

/** Returns the `keys` that are regular expressions but cannot be compiled, and so never match. */
export async function findInvalidPatterns(keys: string[], options: KeyOptions): Promise<string[]> {
  const invalidKeys: string[] = [];
  for (const key of keys) {
    const patternKey = toPatternKey(key, options);
    if (patternKey && !(await getPattern(patternKey))) invalidKeys.push(key);
  }
  return invalidKeys;
}

function isInsideWord(text: string, index: number): boolean {
  return WORD_CHARACTER.test(text.charAt(index - 1)) && WORD_CHARACTER.test(text.charAt(index));
}

function includesWord(text: string, word: string): boolean {
  let index = text.indexOf(word);
  for (let count = 0; index >= 0 && count < MAX_OCCURRENCES; count++) {
    if (!isInsideWord(text, index) && !isInsideWord(text, index + word.length)) return true;
    index = text.indexOf(word, index + 1);
  }
  return false;
}

/** Joins `texts`, which are newest first. The result returns the suffix that has the first `count` of them. */
function joinScannedTexts(texts: string[]): (count: number) => string {
  const joinedText = texts.toReversed().join('\n');
  let length = -1;
  const suffixLengths = texts.map((text) => (length += text.length + 1));
  return (count) => joinedText.slice(joinedText.length - suffixLengths[Math.min(count, texts.length) - 1]!);
}

export type KeyMatcher = (key: string, options: KeyOptions, scanDepth: number) => Promise<boolean>;

/** The matcher searches the first `scanDepth` of `messages`, which are newest first, and `loreText`. */
export function createKeyMatcher(messages: string[], loreText: string): KeyMatcher {
  const texts: string[] = [];
  let remainingLength = LITERAL_SCAN_LENGTH;
  for (const text of [loreText.slice(-LITERAL_SCAN_LENGTH / 2), ...messages]) {
    if (remainingLength <= 0) break;
    texts.push(text.slice(-remainingLength));
    remainingLength -= text.length;
  }
  const normalizedTexts = texts.map((text) => text.normalize('NFKC'));
  const getOriginalText = joinScannedTexts(texts);
  const getNormalizedText = joinScannedTexts(normalizedTexts);
  const getLowercaseText = joinScannedTexts(normalizedTexts.map((text) => text.toLowerCase()));
  let [literalCount, instructionCount] = [0, 0];
  return async (key, options, scanDepth) => {
    const patternKey = toPatternKey(key, options);
    if (patternKey) {
      if (instructionCount > MAX_TOTAL_INSTRUCTIONS) return false;
      const pattern = await getPattern(patternKey);
      instructionCount += pattern?.programSize() ?? MAX_PATTERN_INSTRUCTIONS;
      return (
        pattern
          ?.matcher(
            getOriginalText(scanDepth + 1)
              .trimEnd()
              .slice(-PATTERN_SCAN_LENGTH),
          )
          .find() ?? false
      );
    }
    if (++literalCount % LITERALS_PER_YIELD === 0) await yieldToEventLoop();
    const normalizedKey = key.normalize('NFKC');
    const [text, literal] = options.caseSensitive
      ? [getNormalizedText(scanDepth + 1), normalizedKey]
      : [getLowercaseText(scanDepth + 1), normalizedKey.toLowerCase()];
    // As in SillyTavern, a key of several words matches as a substring.
    return options.matchWholeWords && !/\s/.test(literal)
      ? includesWord(text, literal)
      : text.includes(literal);
  };
}
