// The digests by which a later import recognises content. They are stored: never change how they are computed.
import { createHash, type Hash } from 'node:crypto';
import { getSourceTime, type PortableMessage } from '../../../domain/conversation-tree.ts';
import type { Part } from '../../../domain/parts.ts';

/** `digest` hashes the swipe's content except its files. `time` is in epoch milliseconds, or 0 if unknown. */
export type SwipeFingerprint = [digest: string, time: number, fileCount: number];

export function toDigest(hash: Hash): string {
  return hash.digest('base64url').slice(0, 16);
}

export function hashStrings(values: Iterable<string>): string {
  const hash = createHash('sha256');
  for (const value of values) hash.update(value).update('\0');
  return toDigest(hash);
}

export function hashParts(parts: Part[]): string {
  return hashStrings(
    parts.flatMap((part) => {
      if (part.type === 'tool') return JSON.stringify([part.name, part.input, part.output]);
      return 'text' in part ? [part.type, part.text] : [];
    }),
  );
}

export function getFingerprints({ swipes }: PortableMessage): SwipeFingerprint[] {
  return swipes.map((swipe) => [
    hashParts(swipe.parts),
    getSourceTime(swipe) ?? 0,
    swipe.parts.filter(({ type }) => type === 'file').length,
  ]);
}
