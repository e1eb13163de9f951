// Interprets the times that had no zone in the source as times in a given zone.
import type { PortableMessage } from '../../domain/conversation-tree.ts';
import { WallClockDate } from '../formats/dates.ts';

export function resolveDate(date: Date, timeZone: string): Date {
  if (!(date instanceof WallClockDate)) return date;
  const dateTime = Temporal.PlainDateTime.from(date.toISOString().slice(0, -1));
  return new Date(dateTime.toZonedDateTime(timeZone).epochMilliseconds);
}

export function applyTimeZone(message: PortableMessage, timeZone: string): void {
  for (const item of [message, ...message.swipes]) {
    if (!(item.createdAt instanceof WallClockDate)) continue;
    item.wallClockTime = item.createdAt.getTime();
    item.createdAt = resolveDate(item.createdAt, timeZone);
  }
}
