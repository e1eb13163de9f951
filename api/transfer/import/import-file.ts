import pg from 'pg';
import type { StoredFile } from '../../domain/stored-file.ts';
import { ApiError } from '../../lib/errors.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import { threadkeep } from '../formats/threadkeep.ts';
import { readUploadInChildProcess } from '../read/process/read-in-child-process.ts';
import type { ParsedConversation, ParseProblem, ParseResult } from '../read/read-conversations.ts';
import type { UploadReadOptions } from '../read/read-upload.ts';
import type { RandomAccessFile } from '../read/zip.ts';
import { importAccountData } from './account-data.ts';
import { addConversation } from './add.ts';
import { matchCapturedConversation } from './captured.ts';
import { linkReferencedCharacter, updateImportedChat } from './character.ts';
import { mergeConversation } from './merge.ts';
import { computeOrigin, findPreviousImport } from './origins.ts';
import { findThreadkeepSource, reportMissingContent } from './own-exports.ts';
import type { ImportRun } from './run.ts';
import { hasContent, validateConversation } from './validated-conversation.ts';

/** The SQLSTATE classes "data exception" and "program limit exceeded". */
const DATA_ERROR_SQLSTATE = /^(22|54)/;

function isContentError(error: unknown): error is Error {
  if (error instanceof pg.DatabaseError) return DATA_ERROR_SQLSTATE.test(error.code ?? '');
  return error instanceof ImportParseError || (error instanceof ApiError && error.code !== 'INTERNAL');
}

/** Returns the id of the stored conversation that corresponds to `parsed`, or null if there is none. */
async function importConversation(run: ImportRun, parsed: ParsedConversation): Promise<string | null> {
  async function markUnchanged(conversationId: string): Promise<string> {
    await run.write({ outcome: 'unchanged', conversationId }, () => {});
    return conversationId;
  }

  let conversationId: string | null = null;
  try {
    const validatedConversation = validateConversation(parsed);
    const source =
      parsed.format === threadkeep.name &&
      (await findThreadkeepSource(run.db, run.ownerId, validatedConversation));
    if (source) {
      await reportMissingContent(run, validatedConversation, source.id);
      return await markUnchanged(source.id);
    }

    const origin = await computeOrigin(run.ownerId, validatedConversation);
    const previousImport = await matchCapturedConversation(
      run,
      validatedConversation,
      await findPreviousImport(run, validatedConversation, origin),
    );
    conversationId =
      previousImport?.conversationId ?? (await addConversation(run, validatedConversation, origin));
    if (previousImport) await updateImportedChat(run, parsed, conversationId);
    await linkReferencedCharacter(run, parsed, conversationId);
    if (!previousImport) return conversationId;
    if (!previousImport.matches) return await markUnchanged(conversationId);
    await mergeConversation(run, validatedConversation, origin, {
      ...previousImport,
      matches: previousImport.matches,
    });
  } catch (error) {
    if (!isContentError(error)) throw error;
    await run.discardDraft();
    await run.skipResult({
      location: parsed.location,
      message: `The conversation was not imported. ${error.message}`,
      conversationId,
    });
  }
  return conversationId;
}

/** Returns the id of the conversation to which the warnings after `result` belong, if one is stored. */
async function importParseResult(run: ImportRun, result: ParseResult): Promise<string | null> {
  if ('message' in result) await run.skipResult(result);
  else if (result.tree.account) await importAccountData(run, result);
  else if (!hasContent(result)) await run.skipResult();
  else return importConversation(run, result);
  return null;
}

/** Reports a warning about result `number`, which an earlier run handled, unless its conversation is gone. */
async function reportResumedWarning(run: ImportRun, warning: ParseProblem, number: number): Promise<void> {
  const imported = await run.db.prisma.importConversation.findUnique({
    where: { importId_number: { importId: run.claim.id, number } },
    select: { conversationId: true },
  });
  await (imported ? run.skipResult({ ...warning, ...imported }) : run.markHandled());
}

/**
 * Resumes after the results that earlier runs handled. Throws `ImportParseError` if the file has no
 * conversation.
 */
export async function importFile(run: ImportRun): Promise<void> {
  const { files, ownerId, claim } = run;
  const toRandomAccessFile = (file: StoredFile): RandomAccessFile => ({
    ...file,
    read: (start, end) => files.read(file, start, end),
  });
  const extractedFiles: StoredFile[] = [];
  const readOptions: UploadReadOptions = {
    timeZone: claim.timeZone,
    spoolDirectory: files.tempDirectory,
    onProgress: (fraction) => run.setReadProgress(fraction),
    async extractArchive({ size, bytes }) {
      extractedFiles.push(await files.save(ownerId, { name: 'inner.zip', size, bytes }));
      return toRandomAccessFile(extractedFiles.at(-1)!);
    },
  };

  if (claim.draftId) await run.discardDraft();
  let resultCount = 0;
  /** The last result that is not a warning. */
  let subject = { number: 0, conversationId: null as string | null };
  let hasConversation = false;
  let firstProblem: ParseProblem | undefined;
  try {
    const upload = toRandomAccessFile(await files.get(ownerId, claim.fileId));
    for await (const result of readUploadInChildProcess(upload, readOptions)) {
      if ('message' in result) firstProblem ??= result;
      else hasConversation = true;
      const isWarning = 'message' in result && result.isWarning;
      resultCount++;
      if (!isWarning) subject = { number: resultCount, conversationId: null };
      if (resultCount <= claim.handled) continue;
      if (!isWarning) subject.conversationId = await importParseResult(run, result);
      else if (subject.number <= claim.handled) await reportResumedWarning(run, result, subject.number);
      else await run.skipResult({ ...result, conversationId: subject.conversationId });
    }
  } finally {
    for (const { id } of extractedFiles) await files.release(id);
  }
  if (hasConversation) return;
  const reason = firstProblem ? ` At ${firstProblem.location}: ${firstProblem.message}` : '';
  throw new ImportParseError(`No conversation was found in the file.${reason}`);
}
