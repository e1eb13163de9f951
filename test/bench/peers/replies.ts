// Measurements of reply generation.
import { getMedian, measureMs, waitUntilIdle } from '../measure.ts';
import { measureTimeToFirstToken, measureTokens } from '../token-load.ts';
import {
  measureInRounds,
  PRODUCT_NAMES,
  waitUntilAllIdle,
  type Comparison,
  type Measurements,
  type Product,
  type Streams,
} from './products.ts';
import { BOTH_DATABASES, createRatioTarget, type Row, type Target } from './rows.ts';

const MAX_STREAM_ROUNDS = 3;
/** A product whose rounds have taken this long gets no further round. */
const STREAM_TIME_LIMIT_MS = 20_000;
const NEAR_SILLYTAVERN: Target = {
  label: 'within 20 ms of SillyTavern',
  subjects: BOTH_DATABASES,
  peer: 'sillytavern',
  getLimit: (peerValue) => peerValue + 20,
};

async function measureStreamStart(pendingStreams: Promise<Streams>) {
  const { streams, close } = await pendingStreams;
  return measureTimeToFirstToken(streams[0]!).finally(close);
}

export async function measureFirstToken({ products }: Comparison): Promise<Row[]> {
  const measurements = await measureInRounds(
    products,
    (product) => measureStreamStart(product.openStreams(1)),
    {
      warmUpRounds: 3,
      rounds: 4,
    },
  );
  const note =
    'The conversation exists and is empty. SillyTavern only relays the request, and stores nothing. opencode also builds an agent prompt.';
  return [
    {
      operation: 'Send to first token, new conversation',
      unit: 'ms',
      measurements,
      targets: [createRatioTarget('opencode', 2), createRatioTarget('mastra', 2)],
      note,
    },
  ];
}

export async function measureFirstTokenInLongChat(comparison: Comparison): Promise<Row[]> {
  const supportingProducts = comparison.products.filter((product) => 'continueChat' in product);
  const measureSend = (product: Product) => measureStreamStart(product.continueChat!());
  // The first reply triggers a compaction in Threadkeep, which must finish before another product is
  // measured.
  await measureInRounds(supportingProducts, measureSend, { warmUpRounds: 0, rounds: 1 });
  await waitUntilAllIdle(comparison);
  const measurements = await measureInRounds(supportingProducts, measureSend, {
    warmUpRounds: 0,
    maxSamples: 10,
  });
  const note =
    "opencode's compaction is off, so it sends the model everything. Threadkeep sends what fits its default budget, after a summary. Mastra sends the last 10 messages, its default. SillyTavern builds its prompt in the browser.";
  return [
    {
      operation: `Send to first token, after ${comparison.chat.sizeLabel}`,
      unit: 'ms',
      measurements,
      targets: [createRatioTarget('opencode', 50), createRatioTarget('mastra', 2)],
      note,
    },
  ];
}

async function runLoad(product: Product, count: number, tokenCount: number) {
  const { streams, close } = await product.openStreams(count);
  const result = await measureTokens(streams, tokenCount, product.getPid()).finally(close);
  if (result.lost > 0) throw new Error(`${PRODUCT_NAMES[product.name]} lost ${result.lost} tokens.`);
  return result;
}

type LoadResult = Awaited<ReturnType<typeof runLoad>>;

/** Returns each product's results. Products alternate, so that noise affects them equally. */
async function runLoadRounds(products: Product[], count: number, tokenCount: number) {
  const runs = products.map((product) => ({ product, elapsedMs: 0, results: [] as LoadResult[] }));
  for (let round = 0; round < MAX_STREAM_ROUNDS; round++) {
    for (const run of runs.filter(({ elapsedMs }) => elapsedMs < STREAM_TIME_LIMIT_MS)) {
      run.elapsedMs += await measureMs(async () =>
        run.results.push(await runLoad(run.product, count, tokenCount)),
      );
      await waitUntilIdle(run.product.getPid());
    }
  }
  return runs;
}

export async function measureStreaming(comparison: Comparison): Promise<Row[]> {
  const { products, quick } = comparison;
  const [count, tokenCount] = quick ? [10, 10] : [200, 250];
  await Promise.all(products.map((product) => runLoad(product, count / 10, tokenCount)));
  await waitUntilAllIdle(comparison);
  const runs = await runLoadRounds(products, count, tokenCount);
  const getMedians = (metric: keyof LoadResult): Measurements =>
    Object.fromEntries(
      runs.map(({ product, results }) => [product.name, getMedian(results.map((result) => result[metric]))]),
    );
  const roundCounts = runs.map(({ product, results }) => `${PRODUCT_NAMES[product.name]} ${results.length}`);
  return [
    {
      operation: `First token when ${count} replies start within a second`,
      unit: 'ms',
      measurements: getMedians('first'),
      targets: [createRatioTarget('mastra', 20)],
      note: `The median reply. This row and the next two are medians of rounds of ${tokenCount} tokens a stream, after a warm-up with ${count / 10} streams. A product gets no further round after ${STREAM_TIME_LIMIT_MS / 1000} s: ${roundCounts.join(', ')}.`,
    },
    {
      operation: `${count} streams of 50 tokens/s, p99 delay`,
      unit: 'ms',
      measurements: getMedians('p99'),
      targets: [NEAR_SILLYTAVERN, createRatioTarget('opencode', 20), createRatioTarget('mastra', 2)],
      note: "From the model to the client. Threadkeep stores each token before it sends it, and has a user for each 50 streams, its default cap. opencode and Mastra store a reply's text at its end, and SillyTavern stores nothing.",
    },
    {
      operation: `Server CPU a token at ${count} streams`,
      unit: 'µs',
      measurements: getMedians('cpuMicroseconds'),
      targets: [createRatioTarget('opencode', 2), createRatioTarget('mastra', 2)],
      note: "The embedded database is counted, and PostgreSQL's own processes are not.",
    },
  ];
}
