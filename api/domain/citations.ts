import { getAnswerText, listSources, type Part } from './parts.ts';

/**
 * Returns the sources with a URL as OpenAI's `annotations`, or undefined if there are none. A source has no
 * range of its own, so each covers the whole answer.
 */
export function toUrlCitations(parts: Part[]): object[] | undefined {
  const sources = listSources(parts).filter(({ url }) => url);
  if (sources.length === 0) return undefined;
  const range = { start_index: 0, end_index: getAnswerText(parts).length };
  return sources.map(({ url, title = url }) => ({
    type: 'url_citation',
    url_citation: { url, title, ...range },
  }));
}
