import { stringify } from 'uuid';
import type { MessageIdResolver } from '../../domain/conversation-tree.ts';
import { MIN_UUID } from '../../lib/ids.ts';
import type { MessageSkeleton } from '../read/spool/spooled-messages.ts';

const ID_BYTES = 16;

/** The stored id of each message of a parsed conversation, by index. It is packed, and outside the heap. */
export class MessageIds {
  readonly #bytes: Buffer;
  readonly #referencedIndexes: Map<string, number>;

  constructor({ parents, referencedIndexes }: MessageSkeleton) {
    this.#bytes = Buffer.alloc(parents.length * ID_BYTES);
    this.#referencedIndexes = referencedIndexes;
  }

  /** Returns null if `index` is negative, or if its message has no id yet. */
  get(index: number): string | null {
    const id = index < 0 ? MIN_UUID : stringify(this.#bytes, index * ID_BYTES);
    return id === MIN_UUID ? null : id;
  }

  set(index: number, id: string): void {
    this.#bytes.write(id.replaceAll('-', ''), index * ID_BYTES, 'hex');
  }

  /** Resolves the ids in the file's checkpoints and recall links. */
  readonly resolve: MessageIdResolver = (sourceId) =>
    this.get(this.#referencedIndexes.get(sourceId) ?? -1) ?? undefined;
}
