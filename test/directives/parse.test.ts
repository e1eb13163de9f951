import * as fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { parseDirectives } from '../../api/domain/directives.ts';
import { extractDirectives } from '../../api/history/messages/directives.ts';
import { LIMITS } from '../../api/lib/limits.ts';

const parseActions = (text: string) => parseDirectives(text).map(({ action }) => action);

test('a directive has a target, an action and the rest of its line', () => {
  expect(parseDirectives('Hi.\r\n@my-app::get_status \r\n@files::read\t a b::c  \n')).toEqual([
    { line: 2, target: 'my-app', action: 'get_status', argument: null },
    { line: 3, target: 'files', action: 'read', argument: 'a b::c' },
  ]);
});

test.each(['see @a::b', ' @a::b', '> @a::b', '`@a::b`', '@a::b(c)', '@a::', '@::b', '@a:b'])(
  '%j is not a directive',
  (line) => expect(parseDirectives(`${line}\n`)).toEqual([]),
);

test('a fence that opens a list item does not invert the later fences', () => {
  expect(parseActions('- ```sh\n  ls\n  ```\n@a::outside\n```\n@a::inside\n```\n')).toEqual(['outside']);
});

test('the count is bounded, and an overlong line is ignored, not truncated', () => {
  expect(parseDirectives('@a::b\n'.repeat(5000))).toHaveLength(LIMITS.directivesPerReply);
  expect(parseActions(`@a::long ${'x'.repeat(LIMITS.directiveLength)}\n@a::short\n`)).toEqual(['short']);
});

test('a tool call ends a line, and reasoning contains no directive', () => {
  const foundDirectives = extractDirectives({
    status: 'STREAMING',
    finishReason: null,
    parts: [
      { type: 'reasoning', text: '@a::thought\n' },
      { type: 'text', text: '@a::said' },
      { type: 'tool', callId: '1', name: 'look', input: {} },
      { type: 'text', text: 'Next.\n@a::cut' },
    ],
  });
  expect(foundDirectives).toMatchObject([{ action: 'said', argument: null }]);
});

const fence = fc
  .tuple(
    fc.constantFrom('', ' ', '   '),
    fc.constantFrom('```', '````', '~~~', '~~~~'),
    fc.constantFrom('', ' ', 'js', ' a`b'),
  )
  .map((components) => components.join(''));
const lines = fc
  .array(fc.oneof(fence, fc.constantFrom('@', '@', 'text', '', '    ```')), { maxLength: 25, size: 'max' })
  .map((all) => all.map((line, index) => (line === '@' ? `@app::n${index} some words` : line)));
const PROPERTY_OPTIONS = { seed: 6, numRuns: 500 };

test('with LF or CRLF, it finds the directives that a Markdown parser puts outside code', async () => {
  await fc.assert(
    fc.property(lines, fc.constantFrom('\n', '\r\n'), (all, end) => {
      const textTokens = marked.lexer(`${all.join('\n')}\n`).filter(({ type }) => type !== 'code');
      const expected = textTokens.flatMap(({ raw }) => raw.match(/(?<=^@app::)\w+/gm) ?? []);
      expect(parseActions(all.join(end) + end)).toEqual(expected);
    }),
    PROPERTY_OPTIONS,
  );
});

test('any prefix of a text yields a prefix of its directives', async () => {
  await fc.assert(
    fc.property(lines, fc.nat(), (all, length) => {
      const text = `${all.join('\r\n')}\r\n`;
      const prefixDirectives = parseDirectives(text.slice(0, length % (text.length + 1)));
      expect(prefixDirectives).toEqual(parseDirectives(text).slice(0, prefixDirectives.length));
    }),
    PROPERTY_OPTIONS,
  );
});
