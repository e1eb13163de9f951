// A user agent string often also matches later patterns, so the first match is used.
const BROWSERS = {
  Edge: /Edg/,
  Opera: /OPR/,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  iOS: /iPhone|iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
};

/** Returns a label such as "Firefox · Windows", or `userAgent` itself if no pattern matches. */
export function describeDevice(userAgent: string): string {
  const names = [BROWSERS, SYSTEMS].flatMap(
    (patterns) => Object.entries(patterns).find(([, pattern]) => pattern.test(userAgent))?.[0] ?? [],
  );
  return names.join(' · ') || userAgent;
}
