import pg from 'pg';

const parseAnyTimestamp = pg.types.getTypeParser(pg.types.builtins.TIMESTAMPTZ) as (text: string) => Date;

const ZERO_CODE = '0'.charCodeAt(0);
const UTC_SUFFIX = '+00';

/** Parses the digits of `text` from `start` to `end`. Those from `limit` on count as zeros. */
function parseDigits(text: string, start: number, end: number, limit = end): number {
  let value = 0;
  for (let index = start; index < end; index++)
    value = 10 * value + (index < limit ? text.charCodeAt(index) - ZERO_CODE : 0);
  return value;
}

/**
 * Parses a `timestamptz`. The form `2027-01-31 09:30:00.5+00` is read by offset, which is several times faster than
 * the driver's regular expressions. A page of messages has two timestamps in each row.
 */
export function parseTimestamp(text: string): Date {
  // `Date.UTC` maps the years before 100 to the 20th century.
  if (text[4] !== '-' || text[0] === '0' || !text.endsWith(UTC_SUFFIX)) return parseAnyTimestamp(text);
  return new Date(
    Date.UTC(
      parseDigits(text, 0, 4),
      parseDigits(text, 5, 7) - 1,
      parseDigits(text, 8, 10),
      parseDigits(text, 11, 13),
      parseDigits(text, 14, 16),
      parseDigits(text, 17, 19),
      parseDigits(text, 20, 23, text.length - UTC_SUFFIX.length),
    ),
  );
}
