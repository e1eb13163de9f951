import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';

export interface HighlightRequest {
  id: number;
  code: string;
  language: string;
}

export interface HighlightResponse {
  id: number;
  /** Each line's runs as JSON, so that string comparison detects an unchanged line. */
  lines: string[];
}

export type Run = [text: string, className: string];

const lowlight = createLowlight(common);

function highlightLines(code: string, language: string): string[] {
  const lines: Run[][] = [[]];
  const visitNode = (node: RootContent, className: string): void => {
    if (node.type === 'element') {
      for (const child of node.children) visitNode(child, (node.properties.className as string[]).join(' '));
    } else if (node.type === 'text') {
      node.value.split('\n').forEach((text, index) => {
        if (index > 0) lines.push([]);
        if (text) lines.at(-1)?.push([text, className]);
      });
    }
  };
  for (const node of lowlight.highlight(language, code).children) visitNode(node, '');
  return lines.map((runs) => JSON.stringify(runs));
}

addEventListener('message', ({ data: { id, code, language } }: MessageEvent<HighlightRequest>) => {
  const lines = lowlight.registered(language) ? highlightLines(code, language) : [];
  postMessage({ id, lines } satisfies HighlightResponse);
});
