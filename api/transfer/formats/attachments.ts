import mime from 'mime';
import type { FilePart } from '../../domain/parts.ts';
import type { Bytes } from '../../files/byte-store.ts';

/** A non-conversation file in an archive. `bytes` is read lazily. */
export interface Asset {
  name: string;
  bytes: Bytes;
}

export type FindAsset = (id: string) => Asset | undefined;

const DATA_URL = /^data:([^;,]*)[^,]*;base64,/;

/**
 * The attachments of one conversation. Until a file is stored, its part's `fileId` is a key into this
 * collection, so that only the files of new messages are stored.
 */
export class Attachments {
  /** The names of files that the conversation references but the export does not contain. */
  readonly missingNames = new Set<string>();
  readonly #contents: Bytes[] = [];
  readonly #keys = new Map<Bytes, string>();
  readonly #findAsset: FindAsset;
  readonly #onConverted: (source: string | undefined) => void;
  readonly #retainBytes: (bytes: Buffer) => Bytes;

  /**
   * `onConverted` is called with each string of the source that becomes a file or names a missing one.
   * `retainBytes` holds the content of an inline file until it is read.
   */
  constructor(
    findAsset: FindAsset,
    onConverted: (source: string | undefined) => void = () => {},
    retainBytes: (bytes: Buffer) => Bytes = (bytes) => [bytes],
  ) {
    this.#findAsset = findAsset;
    this.#onConverted = onConverted;
    this.#retainBytes = retainBytes;
  }

  readBytes(part: FilePart): Bytes {
    return this.#contents[Number(part.fileId)]!;
  }

  add(name: string, mediaType: string | undefined, bytes: Bytes): FilePart {
    const fileId = this.#keys.getOrInsertComputed(bytes, () => String(this.#contents.push(bytes) - 1));
    mediaType ||= mime.getType(name) ?? 'application/octet-stream';
    return { type: 'file', fileId, name, mediaType };
  }

  addText(name: string | undefined, content: string): FilePart[] {
    this.#onConverted(content);
    return [this.add(name ?? 'attachment.txt', 'text/plain', this.#retainBytes(Buffer.from(content)))];
  }

  /** Decodes a data URL. Any other URL is recorded as missing and is never fetched. */
  addDataUrl(name: string | undefined, url = ''): FilePart[] {
    this.#onConverted(url);
    const match = DATA_URL.exec(url);
    return match
      ? this.addBase64(name, match[1], url.slice(match[0].length))
      : this.recordMissing(name ?? url);
  }

  addBase64(name: string | undefined, mediaType: string | undefined, data = ''): FilePart[] {
    this.#onConverted(data);
    name ??= `attachment.${mime.getExtension(mediaType ?? '') ?? 'bin'}`;
    return data
      ? [this.add(name, mediaType, this.#retainBytes(Buffer.from(data, 'base64')))]
      : this.recordMissing(name);
  }

  addArchiveFile(id: string, name?: string, mediaType?: string): FilePart[] {
    const asset = this.#findAsset(id);
    return asset ? [this.add(name ?? asset.name, mediaType, asset.bytes)] : this.recordMissing(name ?? id);
  }

  recordMissing(name: string | undefined): FilePart[] {
    this.#onConverted(name);
    this.missingNames.add(name?.slice(0, 100) || 'a file with no name');
    return [];
  }
}
