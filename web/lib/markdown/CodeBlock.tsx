import { memo, type ReactNode } from 'react';
import { CopyButton } from '../ui/CopyButton.tsx';
import { haveSameItems, splitIntoGroups } from './groups.ts';
import type { Run } from './highlight.worker.ts';
import { StreamingText } from './StreamingText.tsx';
import { useText } from './text.ts';
import { useHighlight } from './use-highlight.ts';

const LINES_PER_GROUP = 25;

/** Returns the runs of `highlighted` that match a prefix of `line`, followed by the remainder unstyled. */
function getLineRuns(line: string, highlighted: string): Run[] {
  const runs = JSON.parse(highlighted) as Run[];
  const highlightedPrefix = runs.map(([text]) => text).join('');
  return line.startsWith(highlightedPrefix)
    ? [...runs, [`${line.slice(highlightedPrefix.length)}\n`, '']]
    : [[`${line}\n`, '']];
}

const Line = memo(function Line({
  line,
  highlighted = '[]',
}: {
  line: string;
  highlighted?: string;
}): ReactNode {
  return (
    <span className="code-line">
      {getLineRuns(line, highlighted).map(([text, className], index) => (
        <StreamingText key={index} value={text} className={className || undefined} />
      ))}
    </span>
  );
});

const LineGroup = memo(
  function LineGroup({ lines, highlighted }: { lines: string[]; highlighted: string[] }): ReactNode {
    return (
      <span className="code-lines">
        {lines.map((line, index) => (
          <Line key={index} line={line} highlighted={highlighted[index]} />
        ))}
      </span>
    );
  },
  (before, after) =>
    haveSameItems(before.lines, after.lines) && haveSameItems(before.highlighted, after.highlighted),
);

export function CodeBlock({ code, infoString }: { code: string; infoString: string }): ReactNode {
  const text = useText();
  const highlightedCode = useHighlight(code, infoString.replace(/\s.*/, '').toLowerCase());
  const highlightedGroups = splitIntoGroups(highlightedCode, LINES_PER_GROUP);
  return (
    <div className="code-block" dir="ltr">
      <div className="code-header row">
        <span className="soft grow">{infoString}</span>
        <CopyButton label={text.copyCode} value={code} />
      </div>
      <pre tabIndex={0}>
        <code>
          {splitIntoGroups(code.split('\n'), LINES_PER_GROUP).map((lines, index) => (
            <LineGroup key={index} lines={lines} highlighted={highlightedGroups[index] ?? []} />
          ))}
        </code>
      </pre>
    </div>
  );
}
