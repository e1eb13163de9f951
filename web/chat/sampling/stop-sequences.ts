// The text format has one stop sequence per line. Spaces are significant, and a line break is escaped as \n.

export function formatStopSequences(stops: string[]): string {
  const escapeSequence = (stop: string): string =>
    stop.replaceAll('\\', '\\\\').replaceAll('\n', '\\n').replaceAll('\r', '\\r');
  return stops.map(escapeSequence).join('\n');
}

export function parseStopSequences(inputValue: string): string[] | null {
  const unescapeSequence = (line: string): string =>
    line.replace(/\\([\\nr])/g, (_, letter: string) => ({ n: '\n', r: '\r' })[letter] ?? letter);
  return inputValue.match(/[^\r\n]+/g)?.map(unescapeSequence) ?? null;
}
