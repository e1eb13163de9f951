import { lockAndGetKeyAncestry } from '../accounts/key-ancestry.ts';
import type { Database, Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { withDiskReserve } from '../db/with-disk-reserve.ts';
import { Prisma } from '../generated/client.ts';
import { runIdempotently } from '../idempotency/idempotency.ts';
import { ApiError, createNotFoundError, quoteValue } from '../lib/errors.ts';
import { createId } from '../lib/ids.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';
import { requireScope, type Viewer, type Writer } from '../lib/viewer.ts';
import { assertProviderExists, type Providers } from '../providers/providers.ts';
import { assertStorageAvailable } from '../quotas/quotas.ts';
import type { ToolServices } from '../tools/execute-call.ts';
import { getAssistant, withoutPrivateTools } from './queries.ts';
import {
  applyAssistantInput,
  pickAssistantSettings,
  type Assistant,
  type AssistantInput,
  type AssistantSettings,
} from './settings.ts';
import { assertToolsAllowed, withoutUnavailableMcpTools } from './tool-access.ts';
import { hasNewToolUrl, recordToolKeys } from './tool-keys.ts';

export interface AssistantServices extends ToolServices {
  providers: Providers;
}

function measureSettings(settings: AssistantSettings): number {
  return Buffer.byteLength(JSON.stringify(settings));
}

/** Prisma requires `DbNull` for a null in a JSON column. */
function toColumns(
  settings: AssistantSettings,
): Omit<AssistantSettings, 'mcpTools'> & Pick<Prisma.AssistantCreateInput, 'mcpTools'> {
  return { ...settings, mcpTools: settings.mcpTools ?? Prisma.DbNull };
}

/** `settings` must come from `applyAssistantInput`. */
export async function insertAssistant(
  tx: Transaction,
  writer: Writer,
  settings: AssistantSettings,
  imported?: { originId: string; revision?: number },
): Promise<Assistant> {
  const { userId: ownerId } = writer;
  const bytes = measureSettings(settings);
  // The lock serializes the count.
  tx.write(sql`SELECT FROM users WHERE id = ${ownerId} FOR NO KEY UPDATE`);
  const assistantCount = await tx.prisma.assistant.count({ where: { ownerId } });
  assertAtMost('With this one, the account', assistantCount + 1, LIMITS.assistantsPerUser, 'assistants');
  await assertStorageAvailable(tx, writer, bytes);
  const data = { ...toColumns(settings), id: createId('Assistant'), ownerId, bytes, ...imported };
  return (await tx.prisma.assistant.create({ data })) as Assistant;
}

/** With `copyOf`, the omitted fields are those of that assistant, and otherwise the defaults. */
export function createAssistant(
  services: AssistantServices,
  viewer: Viewer,
  input: AssistantInput & { copyOf?: string | null; idempotencyKey?: string | null },
): Promise<Assistant> {
  const { db, providers } = services;
  // Computing the fingerprint recurses into `input`, so its depth must be validated first.
  applyAssistantInput(undefined, input);
  return runIdempotently(db, viewer, {
    name: 'createAssistant',
    input,
    async attempt(saveKey) {
      const source = input.copyOf == null ? undefined : await getAssistant(db, viewer, input.copyOf);
      const settings = applyAssistantInput(
        source && (await withoutUnavailableMcpTools(services, viewer, source)),
        input,
      );
      await assertProviderExists(providers, input.model);
      await assertToolsAllowed(services, viewer, settings);
      return db.transaction(async (tx) => {
        const keyIds = await lockAndGetKeyAncestry(tx, viewer);
        const assistant = await insertAssistant(tx, viewer, settings);
        if (hasNewToolUrl(settings)) recordToolKeys(tx, assistant.id, keyIds);
        saveKey(tx, [assistant.id]);
        return assistant;
      });
    },
    loadStoredResult: ([id]) => getAssistant(db, viewer, id!),
  });
}

/** Locks an assistant for a change. A published one affects every user, so it also needs the ADMIN scope. */
async function lockOwnedAssistant(tx: Transaction, viewer: Viewer, id: string): Promise<Assistant> {
  tx.write(sql`SELECT FROM assistants WHERE id = ${id} FOR NO KEY UPDATE`);
  const assistant = await tx.prisma.assistant.findUnique({ where: { id } });
  if (!assistant) throw createNotFoundError('assistant', id);
  if (assistant.ownerId !== viewer.userId)
    throw new ApiError('FORBIDDEN', `Only its owner can change the assistant ${quoteValue(id)}.`);
  if (assistant.published) requireScope(viewer, 'ADMIN');
  return assistant as Assistant;
}

/** Increments `revision`, unless `input` changes nothing. */
export async function updateAssistant(
  services: AssistantServices,
  viewer: Viewer,
  input: AssistantInput & { assistantId: string; revision?: number | null },
): Promise<Assistant> {
  const { db, providers } = services;
  const current = await getAssistant(db, viewer, input.assistantId);
  const { id, model } = current;
  // An unchanged model is accepted even if its provider has since been removed.
  if (input.model !== model) await assertProviderExists(providers, input.model);
  await assertToolsAllowed(services, viewer, applyAssistantInput(current, input), current);
  return db.transaction(async (tx) => {
    const keyIds = await lockAndGetKeyAncestry(tx, viewer);
    const assistant = await lockOwnedAssistant(tx, viewer, id);
    const settings = applyAssistantInput(assistant, input);
    // Compared as JSON, because the order of the properties in `responseSchema` is significant.
    if (JSON.stringify(settings) === JSON.stringify(pickAssistantSettings(assistant))) return assistant;
    if (input.revision != null && input.revision !== assistant.revision)
      throw new ApiError(
        'CONFLICT',
        `revision is ${input.revision}, but the assistant is at revision ${assistant.revision}. Load it again and repeat the edit.`,
        { inputPath: 'revision' },
      );
    const bytes = measureSettings(settings);
    await assertStorageAvailable(tx, viewer, bytes - assistant.bytes);
    if (hasNewToolUrl(settings, assistant)) recordToolKeys(tx, id, keyIds);
    const data = { ...toColumns(settings), bytes, revision: assistant.revision + 1, updatedAt: new Date() };
    return (await tx.prisma.assistant.update({ where: { id }, data })) as Assistant;
  });
}

/** Only an administrator can publish, and only their own assistant. Its owner or any administrator can unpublish it. */
export async function setAssistantPublished(
  db: Database,
  viewer: Viewer,
  { assistantId, published }: { assistantId: string; published: boolean },
): Promise<Assistant> {
  const { id, ownerId } = await getAssistant(db, viewer, assistantId);
  if (published || ownerId !== viewer.userId) requireScope(viewer, 'ADMIN');
  const where = ownerId === viewer.userId ? { id } : { id, published: true };
  const [assistant] = await db.prisma.assistant.updateManyAndReturn({ where, data: { published } });
  if (!assistant) throw createNotFoundError('assistant', id);
  return withoutPrivateTools(viewer, assistant as Assistant);
}

export async function rotateToolSecret(
  { db, httpTools }: AssistantServices,
  viewer: Viewer,
  assistantId: string,
): Promise<{ secret: string }> {
  const { id } = await getAssistant(db, viewer, assistantId);
  return db.transaction(async (tx) => {
    const keyIds = await lockAndGetKeyAncestry(tx, viewer);
    await lockOwnedAssistant(tx, viewer, id);
    recordToolKeys(tx, id, keyIds);
    return { secret: await httpTools.replaceSecret(tx, id) };
  });
}

/** Conversations keep the id, and reject new replies until their assistant is replaced or removed. */
export async function deleteAssistant(db: Database, viewer: Viewer, assistantId: string): Promise<void> {
  const { id } = await getAssistant(db, viewer, assistantId);
  await withDiskReserve(db).transaction(async (tx) => {
    await lockOwnedAssistant(tx, viewer, id);
    await tx.prisma.assistant.deleteMany({ where: { id } });
  });
}
