// Random conversations, and a reference implementation of the context reads that filters them in memory.
import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import type { TokenBudget } from '../../api/context/budget.ts';
import type { Database } from '../../api/db/database.ts';
import { sql } from '../../api/db/sql.ts';
import { getAnswerText, toTextParts, type Part } from '../../api/domain/parts.ts';
import type { Conversation, Message } from '../../api/domain/records.ts';
import { packParts } from '../../api/domain/swipe-content.ts';
import { createConversation } from '../../api/history/conversations/conversations.ts';
import { updateMessage, type MessageDraft } from '../../api/history/messages/messages.ts';
import type { Viewer } from '../../api/lib/viewer.ts';
import { appendDrafts, branchWithDrafts } from './support.ts';

export interface Node extends Message {
  parent?: Node;
  bytes: number;
  /** The stored `pruned_tokens`, or null if the swipe has not been counted. */
  storedTokens: number | null;
  checkpoint?: { id: string; isValid: boolean; kept: Node[] };
}

export interface RandomConversation {
  conversation: Conversation;
  nodes: Node[];
}

const length = fc.oneof({ arbitrary: fc.nat(60), weight: 6 }, fc.nat(600), fc.nat(6000));
const text = fc
  .tuple(fc.constantFrom('plain words ', '长对话的上下文，', '🙂x9 '), length)
  .map(([unit, count]) => unit.repeat(count / unit.length));
const tool = fc
  .option(text, { nil: undefined })
  .map((output): Part => ({ type: 'tool', callId: 'call', name: 'look', input: { at: 1 }, output }));
const rareBoolean = fc.nat(13).map((roll) => roll === 7);

const plan = fc.array(
  fc.record({
    text,
    tools: fc.oneof({ arbitrary: fc.constant([]), weight: 2 }, fc.array(tool, { maxLength: 3 })),
    isUser: fc.boolean(),
    branchAt: fc.nat(),
    branches: rareBoolean,
    pinned: rareBoolean,
    hidden: rareBoolean,
    checkpoint: rareBoolean,
    isValid: fc.nat(3),
    kept: fc.array(fc.nat(), { maxLength: 3 }),
    storedTokens: fc.option(fc.nat(400), { freq: 2 }),
  }),
  { minLength: 30, maxLength: 70 },
);

/** Returns the path up to and including `node`, oldest first. */
export function getPathTo(node: Node | undefined): Node[] {
  return node ? [...getPathTo(node.parent), node] : [];
}

/** With `useRandomCounts`, about half of the swipes get a stored token count unrelated to their text. */
export async function buildRandomConversation(
  db: Database,
  viewer: Viewer,
  seed: number,
  useRandomCounts: boolean,
): Promise<RandomConversation> {
  const conversation = await createConversation(db, viewer, { systemPrompt: seed % 2 ? 'Be brief.' : null });
  const nodes: Node[] = [];
  for (const step of (await fc.sample(plan, { seed, numRuns: 1, unbiased: true }))[0]!) {
    const parts = [...(step.isUser ? [] : step.tools), ...toTextParts(step.text)];
    const drafts: MessageDraft[] = [{ role: step.isUser ? 'USER' : 'ASSISTANT', swipe: { parts } }];
    const sibling = step.branches ? nodes.at(-1 - (step.branchAt % 12)) : undefined;
    const [added] = await (sibling
      ? branchWithDrafts(db, viewer, sibling.id, drafts)
      : appendDrafts(db, viewer, conversation.id, drafts));
    const { pinned, hidden } = step;
    const node: Node = {
      ...(pinned || hidden ? await updateMessage(db, viewer, added!.id, { pinned, hidden }) : added!),
      parent: sibling ? sibling.parent : nodes.at(-1),
      bytes: packParts(parts).bytes,
      storedTokens: useRandomCounts ? step.storedTokens : null,
    };
    nodes.push(node);
    if (node.storedTokens !== null) {
      await db.query(
        sql`UPDATE swipes SET tokens = 999, pruned_tokens = ${node.storedTokens} WHERE id = ${node.selectedSwipe.id}`,
      );
    }
    if (!step.checkpoint) continue;
    const path = getPathTo(node);
    const keptNodes = [...new Set(step.kept.map((selector) => path[selector % path.length]!))];
    node.checkpoint = { id: randomUUID(), isValid: step.isValid > 0, kept: keptNodes };
    await db.query(sql`
      INSERT INTO checkpoints (id, conversation_id, segment_id, position, summary, model, kept_ids, original_states)
      VALUES (${node.checkpoint.id}, ${conversation.id}, ${node.segmentId}, ${node.position}, ${`Summary: ${step.text}`},
        'model', ${keptNodes.map(({ id }) => id)}::uuid[], ${node.checkpoint.isValid ? {} : { [node.id]: 'hidden' }})`);
  }
  return { conversation, nodes };
}

function getWeight(
  { bytes, storedTokens }: Node,
  { maxRowBytes, maxMessageTokens, truncatedTokens }: TokenBudget,
) {
  const tokens = storedTokens ?? Math.floor(bytes / 4);
  if (bytes > maxRowBytes || tokens > maxMessageTokens) return 4 + truncatedTokens;
  return 4 + Math.max(tokens, Math.min(Math.floor(bytes / 32), truncatedTokens));
}

/** Returns the rows through the first whose cumulative weight exceeds `limit`. */
export function takeWithinLimit(nodes: Node[], budget: TokenBudget, limit: number) {
  let total = 0;
  const allRows = nodes.map((node) => buildExpectedRow(node, budget, (total += getWeight(node, budget))));
  return allRows.filter((_, index) => index === 0 || allRows[index - 1]!.cumulativeWeight! <= limit);
}

export function buildExpectedRow(
  { id, position, selectedSwipe, bytes }: Node,
  budget: TokenBudget,
  cumulativeWeight: number | null = null,
) {
  const fullText = getAnswerText(selectedSwipe.parts);
  const isPartiallyRead = bytes > budget.maxRowBytes;
  return {
    id,
    position,
    cumulativeWeight,
    text: isPartiallyRead
      ? Array.from(fullText)
          .slice(0, budget.truncatedTokens * 8)
          .join('')
      : fullText,
    layout: isPartiallyRead ? null : JSON.parse(packParts(selectedSwipe.parts).layout ?? 'null'),
  };
}

/** Splits `path` into the pinned or kept messages and the candidates for the walk, both newest first. */
export function partitionPath(path: Node[]) {
  const coveringNode = path.findLast(({ checkpoint }) => checkpoint?.isValid);
  const visibleNodes = path.filter(({ hidden }) => !hidden).reverse();
  const retainedNodes = visibleNodes.filter(
    (node) => node.pinned || coveringNode?.checkpoint!.kept.includes(node),
  );
  const uncoveredNodes = visibleNodes.filter(
    ({ pinned, position }) => !pinned && position > (coveringNode?.position ?? 0),
  );
  return { checkpointId: coveringNode?.checkpoint!.id, retained: retainedNodes, uncovered: uncoveredNodes };
}
