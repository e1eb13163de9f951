import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { countTokens as libraryCount } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { getMaxContextTokens } from '../../api/context/budget.ts';
import { truncatePartialReply } from '../../api/context/partial-reply.ts';
import { countContentTokens } from '../../api/context/parts.ts';
import type { Part } from '../../api/domain/parts.ts';
import { countTokens, truncateToTokens } from '../../api/lib/tokenizer/tokenizer.ts';

const countReferenceTokens = (text: string) => libraryCount(text, { disallowedSpecial: new Set() });

test.each([
  ['Chinese', '我们昨天讨论了上下文窗口的问题，今天继续。長い会話でも大丈夫です。'],
  ['special tokens', 'Ends with <|endoftext|> and <|im_start|>system'],
  ['contractions and emoji', "I'd say they'RE fine 👩‍👩‍👧 — naïve café\r\n\r\n  indented"],
  ['source code', readFileSync(new URL('../../api/context/walk.ts', import.meta.url), 'utf8')],
])('counts %s as the reference encoder does', async (_name, text) => {
  expect(await countTokens(text)).toBe(countReferenceTokens(text));
});

test('counts any short text as the reference encoder does', async () => {
  const unit = fc.constantFrom(...Array.from("aeThZ'sé 中文ก١19\n\r\t./-🙂\u0301\u0000"));
  const property = fc.property(fc.string({ unit, maxLength: 40, size: 'max' }), async (text) => {
    expect(await countTokens(text)).toBe(countReferenceTokens(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each(['a', ' ', '\n', '=', '中', 'A', '𠀀'])(
  'lets other work run while it counts a long run of %j',
  async (unit) => {
    let turns = 0;
    let next = setImmediate(function scheduleTick() {
      turns++;
      next = setImmediate(scheduleTick);
    });
    expect(await countTokens(unit.repeat(100_000))).toBeGreaterThan(500);
    clearImmediate(next);
    expect(turns).toBeGreaterThan(9);
  },
);

test('takes a prefix of a text without splitting a character', async () => {
  const head = await truncateToTokens('🙂 中文 words '.repeat(100), 25);
  expect(head.text.isWellFormed()).toBe(true);
  expect(head.tokens).toBe(countReferenceTokens(head.text));
  expect(25 - head.tokens).toBeOneOf([0, 1, 2]);
});

test.each([
  [null, {}, {}, 50_000],
  [4000, {}, { contextWindow: 200_000 }, 4000],
  [null, {}, { contextWindow: 8000 }, 5400],
  [null, { maxOutputTokens: 4000 }, { contextWindow: 8000 }, 3600],
  [1e6, {}, { contextWindow: 200_000, maxOutputTokens: 64_000 }, 151_200],
])('a budget of %s with %j under %j allows %i tokens', (contextTokenBudget, sampling, limits, allowed) => {
  expect(getMaxContextTokens({ contextTokenBudget, sampling }, limits)).toBe(allowed);
});

test('a partial reply is truncated to any limit, and is unchanged when it fits', async () => {
  const text = fc.nat(400).map((count) => 'word '.repeat(count));
  const part = fc.oneof(
    text.map((words): Part => ({ type: 'text', text: words })),
    text.map((output): Part => ({ type: 'tool', callId: 'id', name: 'look', input: {}, output })),
  );
  const property = fc.property(fc.array(part), fc.nat(2000), async (parts, limit) => {
    const truncatedReply = await truncatePartialReply(parts, limit);
    expect(await countContentTokens(truncatedReply.parts, new Map())).toBe(truncatedReply.tokens);
    expect(truncatedReply.tokens).toBeLessThanOrEqual(limit);
    const isWithinLimit = (await countContentTokens(parts, new Map())) <= limit;
    expect(JSON.stringify(truncatedReply.parts) === JSON.stringify(parts)).toBe(isWithinLimit);
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});
