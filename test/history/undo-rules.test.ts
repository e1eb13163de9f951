import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import {
  createConversation,
  deleteBranch,
  deleteInactiveBranches,
  deleteMessage,
  deleteSwipe,
  editMessage,
  getConversation,
  readFullPath,
  readFullTree,
  restoreDeletion,
  selectBranch,
  type DeletionResult,
} from '../../api/history/index.ts';
import { getPathLength, readTree } from '../../api/history/tree/segments.ts';
import { addUser, appendDrafts, branchWithDrafts, buildTextDraft } from '../context/support.ts';
import { databaseKinds, openTestDatabase } from '../support/databases.ts';
import { ReferenceTree, type ReferenceDeletion, type ReferenceMessage } from './reference-tree.ts';

const RUN_COUNT = Number(process.env.PROPERTY_RUNS ?? 6);

const db = await openTestDatabase(databaseKinds.at(-1));
afterAll(() => db.close());
const viewer = await addUser(db);
const restoreOutcomes = new Set<string>();
const compareIds = (a: { id: string }, b: { id: string }) => a.id.localeCompare(b.id);

function expectMatch(actual: unknown, expected: unknown) {
  expect({ value: actual }).toMatchObject({ value: expected });
}

/** Applies deletions, restores and other changes to a real conversation and to the reference tree. */
class UndoChecker {
  readonly tree = new ReferenceTree();
  readonly #conversationId: string;
  readonly #positions = new Map<string, number>();
  readonly #restoreActions: (() => Promise<boolean>)[] = [];

  constructor(conversationId: string) {
    this.#conversationId = conversationId;
  }

  async addMessages(sibling: ReferenceMessage | undefined, choice: number) {
    const drafts = Array.from({ length: (choice % 3) + 1 }, (_, index) =>
      buildTextDraft(`${choice}.${index}`, index),
    );
    const messages = await (sibling
      ? branchWithDrafts(db, viewer, sibling.id, drafts)
      : appendDrafts(db, viewer, this.#conversationId, drafts));
    let parent = sibling ? sibling.parent : this.tree.getPath().at(-1);
    for (const [index, { id, role, position, selectedSwipe }] of messages.entries()) {
      parent = this.tree.addMessage(parent, id, role, { id: selectedSwipe.id, text: `${choice}.${index}` });
      this.#positions.set(id, position);
    }
  }

  appendMessages(_message: ReferenceMessage, choice: number) {
    return this.addMessages(undefined, choice);
  }

  async selectBranch(message: ReferenceMessage) {
    await selectBranch(db, viewer, message.id);
    this.tree.activateBranch(message);
  }

  async deleteSwipe(message: ReferenceMessage, choice: number) {
    const { id } = (await editMessage(db, viewer, message.id, 'edit')).selectedSwipe;
    message.selected = message.swipes.push({ id, text: 'edit' }) - 1;
    const index = choice % message.swipes.length;
    const wasSelected = index === message.selected;
    const swipe = message.swipes.splice(index, 1)[0]!;
    message.selected--;
    const { deletionId } = await deleteSwipe(db, viewer, swipe.id);
    this.#restoreActions.push(async () => {
      if (!(await this.#tryRestore(deletionId!, this.tree.messages.includes(message)))) return false;
      const selectedSwipe = wasSelected ? swipe : message.swipes[message.selected]!;
      message.swipes = [...message.swipes, swipe].sort(compareIds);
      message.selected = message.swipes.indexOf(selectedSwipe);
      return true;
    });
  }

  deleteMessage(message: ReferenceMessage, choice: number) {
    return this.#deleteMessages(
      choice,
      () => deleteMessage(db, viewer, message.id),
      () => this.tree.deleteMessage(message),
    );
  }

  deleteBranch(message: ReferenceMessage, choice: number) {
    return this.#deleteMessages(
      choice,
      () => deleteBranch(db, viewer, message.id),
      () => this.tree.deleteBranch(message),
    );
  }

  async deleteInactiveBranches(_message: ReferenceMessage, choice: number) {
    if (this.tree.listLeaves().length > 1)
      await this.#deleteMessages(
        choice,
        () => deleteInactiveBranches(db, viewer, this.#conversationId),
        () => this.tree.deleteInactiveBranches(),
      );
  }

  async #deleteMessages(
    choice: number,
    deleteRows: () => Promise<DeletionResult>,
    deleteFromTree: () => ReferenceDeletion,
  ) {
    if (choice % 3 === 0) {
      // An immediate undo also restores the preferred child of every fork.
      const stateBefore = await this.#readState();
      await restoreDeletion(db, viewer, (await deleteRows()).deletionId!);
      expectMatch(await this.#readState(), stateBefore);
      return this.#resetActivationOrder(this.tree.getPath().at(-1));
    }
    const { deletionId } = await deleteRows();
    const deletion = deleteFromTree();
    this.#restoreActions.push(async () => {
      if (!(await this.#tryRestore(deletionId!, this.tree.canRestore(deletion)))) return false;
      const activeMessage = this.tree.restore(deletion);
      const pathIds = await this.#readPathIds();
      if (activeMessage) expectMatch(pathIds, expect.arrayContaining([activeMessage.id]));
      await this.#resetActivationOrder(this.tree.listLeaves().find(({ id }) => id === pathIds.at(-1))!);
      return true;
    });
  }

  async #tryRestore(deletionId: string, isRestorable: boolean) {
    const outcome = await restoreDeletion(db, viewer, deletionId).then(
      () => 'RESTORED',
      (error) => error.code,
    );
    expectMatch(outcome, isRestorable ? 'RESTORED' : 'CONFLICT');
    restoreOutcomes.add(outcome);
    return isRestorable;
  }

  /** The reference does not model the activation order of restored branches. */
  async #resetActivationOrder(activeLeaf?: ReferenceMessage) {
    const otherLeaves = this.tree.listLeaves().filter((leaf) => leaf !== activeLeaf);
    for (const leaf of [...otherLeaves, activeLeaf!]) await this.selectBranch(leaf);
  }

  async restoreDeletion(_message: ReferenceMessage | undefined, choice: number) {
    const index = choice % this.#restoreActions.length;
    if (await this.#restoreActions[index]?.()) this.#restoreActions.splice(index, 1);
  }

  async #readPathIds() {
    const conversation = await getConversation(db, viewer, this.#conversationId);
    const ids = await Array.fromAsync(readFullPath(db, conversation), ({ id }) => id);
    expectMatch(conversation.messageCount, ids.length);
    return ids;
  }

  async #readState() {
    const conversation = await getConversation(db, viewer, this.#conversationId);
    const messages = await Array.fromAsync(readFullTree(db, conversation));
    const { bytes } = await db.prisma.conversation.findUniqueOrThrow({ where: { id: conversation.id } });
    return { bytes, messages: messages.map((message) => ({ ...message, segmentId: null })).sort(compareIds) };
  }

  async expectReferenceState() {
    const { tree } = this;
    const { bytes, messages } = await this.#readState();
    expectMatch(
      messages,
      tree.messages.map((message) => ({
        id: message.id,
        parentId: message.parent?.id ?? null,
        position: this.#positions.get(message.id),
        branchIndex: tree.listChildren(message.parent).indexOf(message),
        branchCount: tree.listChildren(message.parent).length,
        swipeCount: message.swipes.length,
        swipes: message.swipes.map(({ id, text }, index) => ({ id, index, parts: [{ text }] })),
        selectedSwipe: { id: message.swipes[message.selected]!.id },
      })),
    );
    expectMatch(
      Number(bytes),
      tree.messages.flatMap(({ swipes }) => swipes.map(({ text }) => text)).join('').length,
    );
    expectMatch(
      await this.#readPathIds(),
      tree.getPath().map(({ id }) => id),
    );
    const segments = await readTree(db, this.#conversationId);
    const leaves =
      tree.messages.length > 0 ? segments.listLeavesThrough({ segmentId: null, position: 0 }) : [];
    expectMatch(
      leaves.map(getPathLength).sort((a, b) => a - b),
      tree
        .listLeaves()
        .map((leaf) => tree.getPathTo(leaf).length)
        .sort((a, b) => a - b),
    );
  }
}

const WEIGHTS = {
  appendMessages: 1,
  addMessages: 4,
  selectBranch: 2,
  deleteSwipe: 1,
  deleteMessage: 5,
  deleteBranch: 2,
  deleteInactiveBranches: 1,
  restoreDeletion: 6,
};
const actions = Object.entries(WEIGHTS).flatMap(([action, weight]) =>
  Array<keyof typeof WEIGHTS>(weight).fill(action as never),
);
const step = fc.record({ action: fc.constantFrom(...actions), target: fc.nat(999), choice: fc.nat(999) });

test(
  'a restore after any other changes gives the tree of the reference, or fails with CONFLICT',
  { timeout: RUN_COUNT * 20_000 },
  async () => {
    const property = fc.property(
      fc.array(fc.noBias(step), { minLength: 50, maxLength: 50 }),
      async (steps) => {
        const checker = new UndoChecker((await createConversation(db, viewer, {})).id);
        for (const { action, target, choice } of steps) {
          const message = checker.tree.messages[target % checker.tree.messages.length];
          await checker[message || action === 'restoreDeletion' ? action : 'addMessages'](message!, choice);
          await checker.expectReferenceState();
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: RUN_COUNT, endOnFailure: true });
    expect(restoreOutcomes).toEqual(new Set(['RESTORED', 'CONFLICT']));
  },
);
