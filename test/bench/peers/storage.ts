// Measurements of storing and reading one long conversation.
import { isDeepStrictEqual } from 'node:util';
import { measureMs, readMemoryMiB, waitUntilIdle } from '../measure.ts';
import { launchBrowser } from '../pages.ts';
import { generateText, WORDS } from '../workload.ts';
import { getPageTexts, PAGE_SIZE } from './chat.ts';
import {
  isThreadkeep,
  measureAndVerify,
  measureInRounds,
  type Comparison,
  type Measurements,
  type Product,
} from './products.ts';
import { createRatioTarget, type Row } from './rows.ts';

function assertLastText(product: Product, text: string) {
  return measureAndVerify(
    product,
    () => product.readPage(),
    ({ texts }) => texts.at(-1) === text,
  );
}

export async function measureImport({ products, chat }: Comparison): Promise<Row[]> {
  const [measurements, indexing]: [Measurements, Measurements] = [{}, {}];
  for (const product of products) {
    measurements[product.name] = await product.importChat();
    const readLastPage = () => assertLastText(product, chat.lastSwipes[0]!);
    const [busyMs] = await Promise.all([measureMs(() => waitUntilIdle(product.getPid())), readLastPage()]);
    if (isThreadkeep(product.name)) indexing[product.name] = busyMs;
  }
  return [
    {
      operation: `Import ${chat.sizeLabel}, until readable`,
      unit: 'ms',
      measurements,
      targets: [createRatioTarget('opencode', 2)],
      note: 'One run each. SillyTavern copies the uploaded file. opencode and Mastra have no swipes, so they store about half the text. opencode imports with its command, whose start is included, and Mastra saves 500 messages a request.',
    },
    {
      operation: 'Then index them for search, in the background',
      unit: 'ms',
      measurements: indexing,
      targets: [],
      note: 'Until the server is idle, which takes up to 3 s to see. Nothing else is timed meanwhile. The peers build no index.',
    },
  ];
}

export async function measurePaging({ products, chat }: Comparison): Promise<Row[]> {
  const [rounds, warmUpRounds] = [3, 1];
  const maxSamples = Math.floor(chat.messages.length / PAGE_SIZE / (rounds + warmUpRounds));
  const positions = new Map<Product, { pageIndex: number; cursor?: string }>();
  function measureNextPage(product: Product) {
    const { pageIndex, cursor } = positions.get(product) ?? { pageIndex: 0 };
    async function readPage() {
      const { texts, olderCursor } = await product.readPage(cursor);
      positions.set(product, { pageIndex: pageIndex + 1, cursor: olderCursor });
      return texts;
    }
    return measureAndVerify(product, readPage, (texts) =>
      isDeepStrictEqual(texts, getPageTexts(chat.messages, pageIndex)),
    );
  }
  return [
    {
      operation: `Newest ${PAGE_SIZE} of ${chat.sizeLabel}, then each older page`,
      unit: 'ms',
      measurements: await measureInRounds(products, measureNextPage, { rounds, warmUpRounds, maxSamples }),
      targets: [
        createRatioTarget('sillytavern', 500),
        createRatioTarget('opencode', 2),
        createRatioTarget('mastra', 2),
      ],
      note: 'Each product pages backwards from the newest message, so every timed page is read for the first time. Threadkeep and opencode use their cursors, and Mastra its page numbers. SillyTavern can only send the whole chat. Every time includes parsing the response.',
    },
  ];
}

export async function measureSearch({ products, chat }: Comparison): Promise<Row[]> {
  const searchers = products.filter((product) => 'search' in product);
  const words = {
    'a word of the first one': WORDS.early,
    'a common word': WORDS.common,
    'a common Chinese word': WORDS.commonChinese,
  };
  const note =
    "SillyTavern's figure is always its best case, a word of the first message, and it names only the chat. Threadkeep returns up to 20 messages with snippets. opencode searches only titles.";
  const rows: Row[] = [];
  for (const [kind, word] of Object.entries(words)) {
    const measurements = await measureInRounds(searchers, (product) =>
      measureAndVerify(
        product,
        () => product.search!(isThreadkeep(product.name) ? word : WORDS.early),
        (hits) => hits > 0,
      ),
    );
    rows.push({
      operation: `Search ${chat.sizeLabel} for ${kind}`,
      unit: 'ms',
      measurements,
      targets: [createRatioTarget('sillytavern', 20)],
    });
  }
  rows[0]!.note = note;
  return rows;
}

export async function measureBrowser({ products, chat }: Comparison): Promise<Row[]> {
  const browser = await launchBrowser();
  const openers = new Map<Product, () => Promise<number>>();
  for (const product of products)
    if (product.prepareBrowser) openers.set(product, await product.prepareBrowser(browser));
  const measurements = await measureInRounds([...openers.keys()], (product) => openers.get(product)!(), {
    warmUpRounds: 0,
  });
  await browser.close();
  const note =
    'From another conversation until the last message is painted. SillyTavern draws its newest 100 messages, and Threadkeep those in view. Threadkeep is reloaded each time, to empty its cache.';
  return [
    {
      operation: `Open ${chat.sizeLabel} in Chromium`,
      unit: 'ms',
      measurements,
      targets: [createRatioTarget('sillytavern', 20)],
      note,
    },
  ];
}

export async function measureSwipe({ products, chat }: Comparison): Promise<Row[]> {
  const supportingProducts = products.filter((product) => 'selectSwipe' in product);
  const selectedIndexes = new Map<Product, number>();
  const measurements = await measureInRounds(supportingProducts, (product) => {
    const index = 1 - (selectedIndexes.get(product) ?? 0);
    selectedIndexes.set(product, index);
    return measureMs(() => product.selectSwipe!(index));
  });
  for (const product of supportingProducts) {
    if (selectedIndexes.get(product) === 0) await product.selectSwipe!(1);
    await assertLastText(product, chat.lastSwipes[1]!);
  }
  const note =
    "SillyTavern's client sends the whole chat, here and to store a message. opencode has no swipes, so it edits the text. Mastra has neither swipes nor a route for edits.";
  const targets = [createRatioTarget('sillytavern', 500), createRatioTarget('opencode', 2)];
  return [
    {
      operation: `Store a swipe choice at ${chat.sizeLabel}`,
      unit: 'ms',
      measurements,
      targets,
      note,
    },
  ];
}

export async function measureStore({ products, chat }: Comparison): Promise<Row[]> {
  const lastTexts = new Map<Product, string>();
  const measurements = await measureInRounds(products, (product) => {
    const text = generateText(300);
    lastTexts.set(product, text);
    return measureMs(() => product.storeMessage(text));
  });
  for (const [product, text] of lastTexts) await assertLastText(product, text);
  const note =
    'Each has its default durability. Threadkeep syncs every commit to disk before it responds, as Mastra does. Mastra has no authentication, here or in any other row.';
  const targets = [
    createRatioTarget('sillytavern', 500),
    createRatioTarget('opencode', 2),
    createRatioTarget('mastra', 2),
  ];
  return [
    {
      operation: `Store a message after ${chat.sizeLabel}`,
      unit: 'ms',
      measurements,
      targets,
      note,
    },
  ];
}

function buildMemoryRow({ products }: Comparison, operation: string, note: string): Row {
  const measurements = Object.fromEntries(
    products.map((product) => [product.name, readMemoryMiB(product.getPid()).peak]),
  );
  const targets = [
    createRatioTarget('sillytavern', 4),
    createRatioTarget('opencode', 1, ['postgres']),
    createRatioTarget('mastra', 2, ['postgres']),
  ];
  return { operation, unit: 'MiB', measurements, targets, note };
}

export function measureMemoryBeforeReplies(comparison: Comparison): Row[] {
  const note =
    "The server process, up to here. That excludes PostgreSQL's own processes and opencode's import.";
  return [buildMemoryRow(comparison, 'Peak memory before any reply', note)];
}

export function measureMemoryAfterReplies(comparison: Comparison): Row[] {
  return [
    buildMemoryRow(comparison, 'Peak memory after the replies', 'The same processes, over all rows above.'),
  ];
}

export async function measureStartup({ products }: Comparison): Promise<Row[]> {
  async function measureRestart(product: Product) {
    await product.stop();
    return measureMs(() => product.start());
  }
  const measurements = await measureInRounds(products, measureRestart, { warmUpRounds: 0, maxSamples: 1 });
  const note = 'From launch to the first answer, after a clean stop. PostgreSQL itself keeps running.';
  return [
    {
      operation: 'Start with existing data',
      unit: 'ms',
      measurements,
      targets: [createRatioTarget('sillytavern', 1)],
      note,
    },
  ];
}
