// Identifies imported content, so that importing it twice creates one record.
import { v5 } from 'uuid';
import type { Transaction } from '../db/database.ts';
import { sql } from '../db/sql.ts';
import { isObject, omitKeys, toObject, type Json, type JsonObject } from '../lib/json.ts';
import type { Owner } from '../lib/viewer.ts';

/** Part of stored ids: never change it. */
const NAMESPACE = '6f0c6d1e-3b57-4c1a-9a53-0d2f6c1b7e48';
/** SillyTavern rewrites these top-level keys of a card as it is used. */
const USAGE_KEYS = ['chat', 'create_date', 'avatar', 'fav'];

function sortKeys(_key: string, value: Json): Json {
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** Returns a UUID that depends only on `content`, regardless of its key order. */
export function hashToUuid(content: Json): string {
  return v5(Buffer.from(JSON.stringify(content, sortKeys)), NAMESPACE);
}

export function getCardOriginId(document: JsonObject): string {
  if (!isObject(document.data)) return hashToUuid(omitKeys(document, ...USAGE_KEYS));
  return hashToUuid({ ...document.data, extensions: omitKeys(toObject(document.data.extensions), 'fav') });
}

/** Removes the suffix that a browser adds to the name of a repeated download. */
export function removeCopySuffix(fileStem: string): string {
  return fileStem.replace(/ ?\(\d+\)$/, '');
}

/** Identifies a SillyTavern card across edits. A duplicate of it has its `create_date`, but another file name. */
export function getCardFileKey({ create_date: date }: JsonObject, fileStem?: string): string | undefined {
  return date && fileStem ? hashToUuid([date, removeCopySuffix(fileStem)]) : undefined;
}

/** The file from which a card or lorebook is imported. */
export interface SourceFile {
  /** Its name, without the extension. */
  fileStem?: string;
  /** Known only for an archive entry. */
  fileModifiedAt?: Date;
}

interface VersionHistory {
  supersededOriginIds: string[];
  fileModifiedAt: Date | null;
}

export const VERSION_HISTORY_FIELDS = { supersededOriginIds: true, fileModifiedAt: true } as const;

/** Returns true if an import has already replaced the version `originId` in `stored`, or if its file is older. */
export function isSupersededBy(stored: VersionHistory, originId: string, fileModifiedAt?: Date): boolean {
  if (stored.supersededOriginIds.includes(originId)) return true;
  return Boolean(fileModifiedAt && stored.fileModifiedAt && fileModifiedAt < stored.fileModifiedAt);
}

/** Serializes a user's additions of characters and lorebooks, so that a duplicate always finds the first. */
export function lockCharacterLibrary(tx: Transaction, { userId }: Owner): void {
  tx.write(sql`SELECT pg_advisory_xact_lock(hashtext('characters'), hashtext(${userId}))`);
}
