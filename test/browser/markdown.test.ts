import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isChromiumMissing, setUpBrowser } from '../support/browser.ts';

/** Text that resembles inline markup, and must be displayed unchanged. */
const INLINE_LITERALS = [
  'PATH=$HOME/bin:$PATH',
  '${A}:${B}',
  '$a->$b',
  '$5 and $10',
  '__init__',
  'a*b*c',
  '2**3**4',
  'src/**/*.ts',
  '5~10',
  'a\\.b',
  '\\\\server\\share',
  'C:\\_data\\*.txt',
  'handlers[0](event)',
  '[readme](docs/a.md)',
  '![chart](chart.png)',
  'note[^1]',
  'cited [3]',
  '&region;',
  'List<String>',
];
/** Lines that resemble block markup, and must be displayed unchanged. */
const LINE_LITERALS = [
  '[3]: https://example.com/three',
  '[3]: https://example.com/duplicate "Title"',
  '[^1]: Footnote',
  '[status]: done',
  '>>> print(1)',
  '>= 5',
  'make \\\n  all',
  'if x:\n    indented',
  'a <br> tag',
  '[](https://example.com/empty)',
];
const BLOCK_TEMPLATES = [
  (text: string) => text,
  (text: string) => `## ${text}`,
  (text: string) => `- ${text}`,
  (text: string) => `> ${text}`,
  (text: string) => `A **bold ${text} phrase**`,
  (text: string) => `| a | b |\n|---|---|\n| 1 | ${text} |`,
  (text: string) => `| a | b |\n|---|---|\n| 1 | 2 | ${text} |`,
  (text: string) => `\`\`\`sh ${text.replaceAll('\\', '')}\n${text}\n\`\`\``,
];

const blockArbitrary = fc.oneof(
  fc.constantFrom(...LINE_LITERALS).map((line) => ({ source: line, literals: [line] })),
  fc
    .tuple(
      fc.constantFrom(...BLOCK_TEMPLATES),
      fc.array(fc.constantFrom(...INLINE_LITERALS), { minLength: 1, maxLength: 3 }),
    )
    .map(([applyTemplate, literals]) => ({ source: applyTemplate(literals.join(' and ')), literals })),
);

describe.skipIf(isChromiumMissing)('message text', () => {
  const app = setUpBrowser();

  /** A share page renders 100 messages at once. */
  async function openShare(texts: string[]) {
    const { id } = await app.seed(texts);
    const { share } = await app.server.api.mutate(
      'shareConversation',
      { conversationId: id },
      'share { url }',
    );
    const page = await app.open(share.url);
    await page.locator('article').first().waitFor();
    return page;
  }

  test('property: user text is verbatim, and assistant text keeps every literal in order', async () => {
    const documentArbitrary = fc.array(blockArbitrary, { minLength: 2, maxLength: 8, size: 'max' });
    const documents = await fc.sample(documentArbitrary, { seed: 7, numRuns: 50 });
    const sources = documents.map((blocks) => blocks.map(({ source }) => source).join('\n\n'));
    const page = await openShare(sources.flatMap((source) => [source, source]));
    expect.soft(await page.locator('[data-role=USER] .markdown').allInnerTexts()).toEqual(sources);

    const renderedTexts = await page.locator('[data-role=ASSISTANT] .markdown').allInnerTexts();
    expect(renderedTexts).toHaveLength(documents.length);
    for (const [index, blocks] of documents.entries()) {
      let remainingText = renderedTexts[index]!;
      for (const literal of blocks.flatMap(({ literals }) => literals)) {
        expect(remainingText, `Source: ${sources[index]}`).toContain(literal);
        remainingText = remainingText.slice(remainingText.indexOf(literal) + literal.length);
      }
    }
  });

  test('list numbers, link titles, info strings and percentages are displayed', async () => {
    const source = [
      '2. two\n7. seven',
      '[Docs][ref] and [guide](https://example.com/guide "Second edition")',
      '[ref]: https://example.com/docs',
      '```js title=app.js\nconst a = 1;\n```',
      '$x = 50% + 7$',
    ].join('\n\n');
    const page = await openShare(['Question', source]);
    await Promise.all([page.locator('.katex').waitFor(), page.locator('.hljs-keyword').waitFor()]);
    expect(await page.locator('li').evaluateAll((items) => items.map(({ value }) => value))).toEqual([2, 7]);
    expect(await page.getByRole('link', { name: 'Docs', exact: true }).getAttribute('href')).toBe(
      'https://example.com/docs',
    );
    expect(await page.locator('.markdown').last().innerText()).toMatch(/Second edition[^]*title=app\.js/);
    expect(await page.locator('.katex-html').textContent()).toBe('x=50%+7');
  });

  test('long lists, paragraphs and code keep every line, and a long line of code scrolls', async () => {
    const lines = Array.from({ length: 300 }, (_, index) => `Line ${index + 1}`);
    const code = [...lines, 'x'.repeat(500)].join('\n');
    const list = lines.map((line, index) => `${index + 1}. ${line}`).join('\n');
    const page = await openShare(['Question', `${lines.join('\n')}\n\n${list}\n\n\`\`\`\n${code}\n\`\`\``]);
    expect(await page.locator('.markdown p').first().innerText()).toBe(lines.join('\n'));
    expect(
      await page.locator('li').evaluateAll((items) => items.map(({ value }) => `Line ${value}`)),
    ).toEqual(lines);
    expect(await page.locator('pre').textContent()).toBe(`${code}\n`);
    expect(await page.locator('pre').evaluate((pre) => pre.scrollWidth / pre.clientWidth)).toBeGreaterThan(2);
  });

  test("a user's text is verbatim in the conversation and in the version list", async () => {
    const source = 'def __init__(self):\n    return a*b*c  # **see** (https://example.com/a_(b)).\n\n\tend';
    const { path, messageIds } = await app.seed(['First version']);
    await app.server.api.mutate('editMessage', { messageId: messageIds[0], text: source });
    const page = await app.open(path);
    expect(await page.locator('.markdown').innerText()).toBe(source);
    expect(await page.locator('.markdown a').getAttribute('href')).toBe('https://example.com/a_(b)');

    await page.locator('.pager-count').click();
    const card = page.locator('.swipe-card[aria-current=true]');
    await card.locator('.swipe-card-foot [aria-expanded]').click();
    expect(await card.locator('.markdown').innerText()).toBe(source);
  });
});
