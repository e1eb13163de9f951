import { memo, type ReactNode } from 'react';
import { CodeBlock } from '../../lib/markdown/CodeBlock.tsx';

/** Keeps each number's source text, because parsing rounds integers above 2^53 and long decimals. */
function preserveNumber(_key: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' && context?.source ? JSON.rawJSON(context.source) : value;
}

/** Renders `json`, which must be valid, with indentation. */
export const StructuredOutput = memo(function StructuredOutput({ json }: { json: string }): ReactNode {
  return (
    <div className="markdown">
      <CodeBlock code={JSON.stringify(JSON.parse(json, preserveNumber), null, 2)} infoString="json" />
    </div>
  );
});
