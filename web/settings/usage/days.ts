/** Returns the last `count` dates up to today, in UTC like the server's usage records. */
export function listRecentDays(count: number): string[] {
  const now = Date.now();
  return Array.from({ length: count }, (_, index) =>
    new Date(now - (count - 1 - index) * 86_400_000).toISOString().slice(0, 10),
  );
}
