import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { assembleContext } from '../../api/context/assemble.ts';
import { createTokenBudget } from '../../api/context/budget.ts';
import { saveTokenCounts } from '../../api/context/token-counts.ts';
import { listHistoryMessages, readContextHistory } from '../../api/context/history.ts';
import { countContentTokens } from '../../api/context/parts.ts';
import {
  findPositionBeyondTokenLimit,
  readContextRows,
  readOlderRows,
  readRowsToSummarise,
} from '../../api/context/reads.ts';
import type { Database } from '../../api/db/database.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';
import {
  getPathTo,
  buildRandomConversation,
  partitionPath,
  buildExpectedRow,
  takeWithinLimit,
  type RandomConversation,
} from './reference.ts';
import { addUser } from './support.ts';

const RUN_COUNT = Number(process.env.DIFFERENTIAL_RUNS ?? 300);
const SAMPLE_COUNT = Math.ceil(Math.sqrt(RUN_COUNT) / 5);
const TIMEOUT_MS = 60_000 + RUN_COUNT * 200;

const pathSelector = fc.record({ sample: fc.nat(), node: fc.nat(), isIncluded: fc.boolean() });
const settings = { seed: 1, unbiased: true };

/** Returns the path that ends at the selected node or, unless `isIncluded`, at its parent. */
function resolvePath(
  samples: RandomConversation[],
  selector: { sample: number; node: number; isIncluded: boolean },
) {
  const { conversation, nodes } = samples[selector.sample % samples.length]!;
  const node = nodes[selector.node % nodes.length]!;
  const beforePosition = node.position + Number(selector.isIncluded);
  const span = { conversationId: conversation.id, leafId: node.segmentId, before: beforePosition };
  return { conversation, span, path: getPathTo(selector.isIncluded ? node : node.parent) };
}

describe.each(databaseKinds)('on %s', (kind) => {
  let db: Database;
  beforeAll(async () => void (db = await openTestDatabase(kind)));
  afterAll(() => db.close());

  async function buildRandomConversations(useRandomCounts: boolean) {
    const viewer = await addUser(db);
    const samples: RandomConversation[] = [];
    for (let seed = 0; seed < SAMPLE_COUNT; seed++)
      samples.push(await buildRandomConversation(db, viewer, seed, useRandomCounts));
    return samples;
  }

  test('the bounded reads agree with the reference implementation', { timeout: TIMEOUT_MS }, async () => {
    const samples = await buildRandomConversations(true);
    const budgets = fc.record({
      tokens: fc.nat(4000),
      maxMessageTokens: fc.nat(800),
      truncatedTokens: fc.nat(200),
      maxRowBytes: fc.nat(9000),
    });
    const property = fc.property(pathSelector, budgets, fc.nat(), async (selector, budget, afterSeed) => {
      const { span, path } = resolvePath(samples, selector);
      const { checkpointId, retained, uncovered } = partitionPath(path);
      const contextRows = await readContextRows(db, span, budget);
      expect(contextRows.checkpoint?.id).toBe(checkpointId);
      expect(contextRows.retained).toMatchObject(retained.map((node) => buildExpectedRow(node, budget)));
      expect(contextRows.recent).toMatchObject(takeWithinLimit(uncovered, budget, budget.tokens));

      const [after, limit] = [afterSeed % span.before, budget.tokens];
      const laterNodes = path.filter(({ position, hidden }) => position > after && !hidden);
      const olderNodes = takeWithinLimit(laterNodes.filter(({ pinned }) => !pinned).reverse(), budget, limit);
      expect(await readRowsToSummarise(db, span, after, budget, limit)).toMatchObject(
        takeWithinLimit(laterNodes, budget, limit),
      );
      expect(await readOlderRows(db, span, after, budget, limit)).toMatchObject(olderNodes);
      expect(await findPositionBeyondTokenLimit(db, span, after, budget, limit)).toBe(
        olderNodes.find(({ cumulativeWeight }) => cumulativeWeight! > limit)?.position,
      );
    });
    await fc.assert(property, { ...settings, numRuns: RUN_COUNT });
  });

  test(
    'a context fits its budget, is contiguous and reports omitted messages',
    { timeout: TIMEOUT_MS },
    async () => {
      const samples = await buildRandomConversations(false);
      const property = fc.property(
        pathSelector,
        fc.integer({ min: 256, max: 6000 }),
        async (selector, tokens) => {
          const { conversation, span, path } = resolvePath(samples, selector);
          const { retained, uncovered } = partitionPath(path);
          const budget = createTokenBudget(tokens);
          const history = await readContextHistory(db, conversation.ownerId, span, budget);
          const context = await assembleContext(db, conversation, history, budget);
          await saveTokenCounts(db, listHistoryMessages(history));
          const cachedContext = await assembleContext(
            db,
            conversation,
            await readContextHistory(db, conversation.ownerId, span, budget),
            budget,
          );
          expect(cachedContext.messages.map(({ parts }) => parts)).toEqual(
            context.messages.map(({ parts }) => parts),
          );
          if (context.error) return;

          expect(context.tokens).toBeLessThanOrEqual(tokens);
          for (const item of context.messages)
            expect(await countContentTokens(item.parts, new Map())).toBeLessThan(item.tokens);
          const sentIds = new Set(context.messages.map(({ row }) => row.id));
          const areSent = (nodes: typeof path) =>
            nodes.filter(({ bytes }) => bytes > 0).map(({ id }) => sentIds.has(id));
          expect(areSent(retained.filter(({ pinned }) => pinned))).not.toContain(false);
          expect(areSent(path.filter(({ hidden }) => hidden))).not.toContain(true);
          expect(areSent(uncovered).join()).not.toContain('false,true');
          expect(context.truncated || !areSent(uncovered).includes(false)).toBe(true);
          expect(context.hasOmittedMessages && uncovered.every(({ id }) => sentIds.has(id))).toBe(false);
        },
      );
      await fc.assert(property, { ...settings, numRuns: Math.ceil(RUN_COUNT / 3) });
    },
  );
});
