import { buffer } from 'node:stream/consumers';
import { ApiError } from '../../lib/errors.ts';
import { assertAtMost, LIMITS } from '../../lib/limits.ts';
import { Attachments } from '../formats/attachments.ts';
import { characterCard, readCardPng } from '../formats/cards.ts';
import { ImportParseError } from '../formats/parse-error.ts';
import type { ParsedConversation } from './read-conversations.ts';
import { NO_MESSAGES } from './spool/message-spool.ts';
import type { ZipEntry } from './zip.ts';

/** Throws `ImportParseError` unless the file is a PNG with a card. */
export async function parseCardPng({
  name,
  size,
  bytes,
}: Omit<ZipEntry, 'path'>): Promise<ParsedConversation> {
  const attachments = new Attachments(() => undefined);
  try {
    assertAtMost('The file', size, LIMITS.cardFileBytes, 'bytes');
    const tree = readCardPng(await buffer(bytes), name, attachments);
    return { location: 'card', format: characterCard.name, tree, messages: NO_MESSAGES, attachments };
  } catch (error) {
    const isContentError = error instanceof ApiError && error.code !== 'INTERNAL';
    throw isContentError ? new ImportParseError(error.message) : error;
  }
}
