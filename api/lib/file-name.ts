/** Converts `title` to a file name that is valid on every file system. */
export function toSafeFileName({ title }: { title: string | null }): string {
  const words = (title ?? '')
    .slice(0, 300)
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069/\\:*?"<>|%~\s]+/gu, ' ');
  const name = Array.from(words)
    .slice(0, 50)
    .join('')
    .replace(/^[. ]+|[. ]+$/g, '');
  return !name || /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name) ? `Conversation ${name}`.trim() : name;
}
