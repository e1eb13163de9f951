import { buffer } from 'node:stream/consumers';
import { isPng } from '../../characters/png.ts';
import { assertAtMost, LIMITS } from '../../lib/limits.ts';
import type { FindAsset } from '../formats/attachments.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import { ASSET_NAMES_FILE, getAssetId, indexAssets } from './archive-assets.ts';
import { parseCardPng } from './card-png.ts';
import { formatNameList, type FileContext } from './parse-context.ts';
import {
  readConversations,
  toParseProblem,
  type ParseProblem,
  type ParseResult,
} from './read-conversations.ts';
import { findDataDirectories, readDataDirectory } from './sillytavern-directory.ts';
import { isZip, listZip, type RandomAccessFile, type ZipEntry } from './zip.ts';
import { decompressZstd, ZSTD_SUFFIX } from './zstd.ts';

export type ParseSettings = Pick<FileContext, 'timeZone' | 'spoolDirectory'>;

export interface UploadReadOptions extends ParseSettings {
  /** Extracts a nested archive to storage, because reading a zip archive requires random access. */
  extractArchive(entry: Pick<ZipEntry, 'size' | 'bytes'>): Promise<RandomAccessFile>;
  /** `fraction` is the part of the upload that has been read, from 0 to 1. */
  onProgress(fraction: number): void;
}

/** The files of an account export that hold account details, an index or a copy of the conversations. */
const COMPANION_FILES = new Set([
  ASSET_NAMES_FILE,
  'chat.html',
  'export_manifest.json',
  'prod-mc-auth-mgmt-api.json',
  'prod-mc-billing.json',
  'user.json',
  'user_settings.json',
  'users.json',
]);
const ACCOUNT_EXPORT_FILE = /^(conversations(-\d+)?|prod-grok-backend)\.json$/i;

function sumSizes(entries: { size: number }[]): number {
  return entries.reduce((total, { size }) => total + size, 0);
}

/**
 * Lists the archive's entries. A nested archive is replaced by its entries, unless it is an attached file. An
 * unreadable one is yielded as a problem.
 */
async function* listEntries(
  source: RandomAccessFile,
  options: UploadReadOptions,
): AsyncGenerator<ParseProblem, ZipEntry[]> {
  let entries = await listZip(source);
  const assertUnpackedSize = (): void =>
    assertAtMost('The archive', sumSizes(entries), LIMITS.importUnpackedBytes, 'bytes when unpacked');
  assertUnpackedSize();
  for (const outerEntry of entries.filter((entry) => /\.zip$/i.test(entry.name) && !getAssetId(entry))) {
    let innerEntries: ZipEntry[] = [];
    try {
      innerEntries = await listZip(await options.extractArchive(outerEntry));
    } catch (error) {
      yield toParseProblem(error, outerEntry.path);
    }
    entries = entries
      .filter((entry) => entry !== outerEntry)
      .concat(innerEntries.map((entry) => ({ ...entry, path: `${outerEntry.path}/${entry.path}` })));
    assertAtMost('The archive', entries.length, LIMITS.importArchiveEntries, 'entries');
    assertUnpackedSize();
  }
  return entries;
}

/** Returns the entries that may hold conversations. The shards of an account export come first, in order. */
function selectEntries(entries: ZipEntry[]): ZipEntry[] {
  const shards = entries.filter(({ name }) => ACCOUNT_EXPORT_FILE.test(name));
  shards.sort((a, b) => a.path.localeCompare(b.path, 'en', { numeric: true }));
  const otherEntries = entries.filter((entry) =>
    shards.length > 0
      ? !ACCOUNT_EXPORT_FILE.test(entry.name) && !COMPANION_FILES.has(entry.name) && !getAssetId(entry)
      : !getAssetId(entry) || /\.jsonl?$/i.test(entry.name),
  );
  return [...shards, ...otherEntries];
}

/**
 * Yields the upload's conversations and problems in a deterministic order. Throws `ImportParseError` if the
 * upload is unreadable.
 */
export async function* readUpload(
  source: RandomAccessFile,
  options: UploadReadOptions,
): AsyncGenerator<ParseResult> {
  let bytesRead = 0;
  async function* trackProgress(bytes: AsyncIterable<Buffer>, total: number): AsyncGenerator<Buffer> {
    for await (const chunk of bytes) {
      options.onProgress((bytesRead += chunk.length) / total);
      yield chunk;
    }
  }
  let totalBytes = source.size;
  async function* readFile(
    file: Omit<ZipEntry, 'path'>,
    isPicture: boolean,
    findAsset: FindAsset,
  ): AsyncGenerator<ParseResult> {
    const { name } = file;
    const bytes = trackProgress(file.bytes, totalBytes);
    if (isPicture) return yield await parseCardPng({ ...file, bytes });
    const { timeZone, spoolDirectory } = options;
    const context = { fileName: name.replace(ZSTD_SUFFIX, ''), findAsset, timeZone, spoolDirectory };
    yield* readConversations(ZSTD_SUFFIX.test(name) ? decompressZstd(bytes) : bytes, context);
  }
  async function* readEntry(entry: ZipEntry, findAsset: FindAsset): AsyncGenerator<ParseResult> {
    try {
      for await (const result of readFile(entry, /\.png$/i.test(entry.name), findAsset)) {
        if ('tree' in result) result.fileModifiedAt = entry.modifiedAt;
        yield { ...result, location: `${entry.path}, ${result.location}` };
      }
    } catch (error) {
      yield toParseProblem(error, entry.path);
    }
  }

  if (source.size === 0) throw new ImportParseError('The file is empty.');
  if (!(await isZip(source))) {
    const isPicture = isPng(await buffer(source.read(0, 8)));
    return yield* readFile({ ...source, bytes: source.read(0, source.size) }, isPicture, () => undefined);
  }

  const allEntries = yield* listEntries(source, options);
  // The innermost SillyTavern data directory that contains each entry, if any.
  const directories = findDataDirectories(allEntries).sort((a, b) => b.length - a.length);
  const groups = Map.groupBy(allEntries, ({ path }) =>
    directories.find((directory) => path.startsWith(directory)),
  );
  const entries = groups.get(undefined) ?? [];
  const entriesToParse = selectEntries(entries);
  totalBytes = sumSizes(allEntries) - sumSizes(entries) + sumSizes(entriesToParse);
  for (const [directory, group] of groups)
    if (directory !== undefined) yield* readDataDirectory(directory, group, readEntry);

  const assets = await indexAssets(entries);
  const unusedAssets = new Map(assets);
  for (const entry of entriesToParse) unusedAssets.delete(getAssetId(entry) ?? '');
  const findAsset: FindAsset = (id) => {
    unusedAssets.delete(id);
    return assets.get(id);
  };
  for (const entry of entriesToParse) yield* readEntry(entry, findAsset);
  if (unusedAssets.size === 0) return;
  const names = formatNameList(unusedAssets.values().map(({ name }) => name));
  yield { location: source.name, message: `These files belong to no message, and were skipped: ${names}.` };
}
