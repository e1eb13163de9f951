import { formatNumber } from '../report.ts';
import { PRODUCT_NAMES, type ProductName } from './products.ts';
import type { Row } from './rows.ts';

// Mid tones, which have a contrast of at least 3:1 on both white and near-black.
const TEXT_COLOUR = '#757d89';
const COLOURS: Record<ProductName, string> = {
  embedded: '#12936f',
  postgres: '#3b82d6',
  sillytavern: '#cc6d14',
  opencode: '#a765c9',
  mastra: '#d6527c',
};
const [WIDTH, LEFT, RIGHT, TOP, LINE] = [820, 180, 750, 44, 14];

function renderText(x: number, y: number, content: string, attributes = '') {
  return `<text x="${x}" y="${y}" ${attributes}>${content}</text>`;
}

/** Renders the rows that are durations and have a target, as an SVG dot plot on a logarithmic axis. */
export function renderPlot(allRows: Row[]) {
  const rows = allRows.filter(({ unit, targets }) => unit === 'ms' && targets.length > 0);
  const powers = rows.flatMap(({ measurements }) => Object.values(measurements).map(Math.log10));
  const [minPower, maxPower] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const toX = (ms: number) =>
    Math.round(LEFT + ((Math.log10(ms) - minPower) / (maxPower - minPower)) * (RIGHT - LEFT));

  const shapes: string[] = [];
  let y = TOP;
  for (const { operation, measurements } of rows) {
    shapes.push(renderText(8, (y += LINE + 10), operation, 'font-size="13" font-weight="600"'));
    for (const [name, ms] of Object.entries(measurements) as [ProductName, number][]) {
      const [x, colour] = [toX(ms), COLOURS[name]];
      y += LINE;
      shapes.push(
        renderText(LEFT - 10, y, PRODUCT_NAMES[name], `text-anchor="end" fill="${colour}"`),
        `<path d="M${LEFT} ${y - 4}H${x}" stroke="${colour}" stroke-width="2"/>`,
        `<circle cx="${x}" cy="${y - 4}" r="4" fill="${colour}"/>`,
        renderText(x + 9, y, formatNumber(ms)),
      );
    }
  }
  for (let power = minPower; power <= maxPower; power++) {
    const x = toX(10 ** power);
    shapes.push(
      `<path d="M${x} ${TOP + 4}V${y + 6}" stroke="${TEXT_COLOUR}" opacity="0.2"/>`,
      renderText(x, TOP - 2, formatNumber(10 ** power), 'text-anchor="middle"'),
    );
  }
  const title = 'Milliseconds, on a logarithmic scale. Less is better.';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 14}" width="${WIDTH}" role="img" font-family="system-ui, sans-serif" font-size="12" fill="${TEXT_COLOUR}">
<title>${title}</title>
${[renderText(LEFT, 18, title, 'font-size="13"'), ...shapes].join('\n')}
</svg>
`;
}
