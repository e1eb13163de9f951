import type { Transaction } from '../../db/database.ts';
import type { TreeSwipe } from '../../domain/conversation-tree.ts';
import { getFileIds, type FilePart, type Part } from '../../domain/parts.ts';
import { lockOwnedFiles } from '../../history/index.ts';
import { LIMITS } from '../../lib/limits.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import type { ImportRun } from './run.ts';
import type { ValidatedConversation } from './validated-conversation.ts';

/** Copies one conversation's attachments from the upload into file storage, each once. */
export class AttachedFiles {
  readonly #run: ImportRun;
  readonly #validated: ValidatedConversation;
  readonly #conversationId: string;
  readonly #fileIdsByKey = new Map<string, string | undefined>();

  constructor(run: ImportRun, validated: ValidatedConversation, conversationId: string) {
    this.#run = run;
    this.#validated = validated;
    this.#conversationId = conversationId;
  }

  /**
   * Stores the files of `swipes` and updates each part's `fileId`. An unreadable file is reported and its
   * part is removed.
   */
  async storeFiles(swipes: TreeSwipe[]): Promise<void> {
    for (const swipe of swipes.filter(({ parts }) => getFileIds(parts).length > 0))
      swipe.parts = await this.#storeParts(swipe.parts);
  }

  async #storeParts<PartType extends Part>(parts: PartType[]): Promise<PartType[]> {
    const stored: PartType[] = [];
    for (const part of parts) {
      if (part.type === 'tool' && part.files)
        stored.push({ ...part, files: await this.#storeParts(part.files) });
      else if (part.type !== 'file') stored.push(part);
      else {
        if (!this.#fileIdsByKey.has(part.fileId))
          this.#fileIdsByKey.set(part.fileId, await this.#saveFile(part));
        const fileId = this.#fileIdsByKey.get(part.fileId);
        if (fileId) stored.push({ ...part, fileId });
      }
    }
    return stored;
  }

  lockFiles(tx: Transaction, swipes: TreeSwipe[]): Promise<void> {
    const ids = swipes.flatMap(({ parts }) => getFileIds(parts));
    return lockOwnedFiles(tx, this.#run.ownerId, ids);
  }

  async #saveFile(part: FilePart): Promise<string | undefined> {
    const { location, attachments } = this.#validated;
    const name =
      part.name
        .replace(/\p{Cc}/gu, '')
        .trim()
        .slice(-LIMITS.nameLength) || 'attachment';
    try {
      const upload = { name, mediaType: part.mediaType, bytes: attachments.readBytes(part) };
      return (await this.#run.files.save(this.#run.ownerId, upload)).id;
    } catch (error) {
      if (!(error instanceof ImportParseError)) throw error;
      this.#run.reportProblem({
        location: `${location}, ${name}`,
        message: error.message,
        conversationId: this.#conversationId,
      });
      return undefined;
    }
  }
}
