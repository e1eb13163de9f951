import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { PartFieldsFragment, Role, SwipeFieldsFragment } from '../../generated.ts';
import { preloadMarkdownFonts } from '../../lib/markdown/fonts.ts';
import { Markdown } from '../../lib/markdown/Markdown.tsx';
import { MessageText } from '../../lib/markdown/MessageText.tsx';
import { ToolCall } from './ToolCall.tsx';
import { Attachment } from '../attachments/Attachment.tsx';
import { UnappliedSettings } from '../sampling/UnappliedSettings.tsx';
import { RequestNotice } from '../sampling/RequestNotice.tsx';
import { getAnswerText } from './live-parts.ts';
import { Sources } from './Sources.tsx';
import { StructuredOutput } from './StructuredOutput.tsx';
import { useText } from './text.ts';
import { useLiveParts } from './use-live-parts.ts';

function Reasoning({ source, isPartStreaming }: { source: string; isPartStreaming: boolean }): ReactNode {
  const text = useText();
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="reasoning" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="soft">
        <ChevronRight />
        {isPartStreaming ? text.thinking : text.reasoning}
      </summary>
      {isOpen && <Markdown source={source} />}
    </details>
  );
}

interface PartProps {
  part: PartFieldsFragment;
  role: Role;
  isPartStreaming: boolean;
  onChanged: () => void;
}

function Part({ part, role, isPartStreaming, onChanged }: PartProps): ReactNode {
  switch (part.__typename) {
    case 'TextPart':
      return <MessageText source={part.text} role={role} />;
    case 'ReasoningPart':
      return <Reasoning source={part.text} isPartStreaming={isPartStreaming} />;
    case 'ToolPart':
      return <ToolCall call={part} onDecided={onChanged} />;
    case 'FilePart':
      return <Attachment {...part} />;
    case 'SourcePart':
      return null;
  }
}

interface Props {
  swipe: SwipeFieldsFragment;
  role: Role;
  onEnded: () => void;
}

/** Renders a swipe's parts, including streamed ones. Must be keyed by the swipe's id. */
export function Parts({ swipe, role, onEnded }: Props): ReactNode {
  const text = useText();
  const parts = useLiveParts(swipe, onEnded);
  const isStreaming = swipe.status === 'STREAMING';
  useEffect(() => {
    if (isStreaming) preloadMarkdownFonts();
  }, [isStreaming]);
  const { unappliedSettings } = swipe;
  const isStructured = swipe.structuredOutput != null;
  const sources = parts.flatMap((part) =>
    part.__typename === 'SourcePart' ? [{ url: part.sourceUrl, title: part.title }] : [],
  );
  // Structured output is the text after the last tool call.
  const answerIndex = swipe.parts.findLastIndex((part) => part.__typename === 'ToolPart') + 1;
  const visibleParts = isStructured
    ? parts.filter((part, index) => index < answerIndex || part.__typename !== 'TextPart')
    : parts;
  return (
    <div className="message-parts" aria-busy={isStreaming}>
      {visibleParts.map((part, index) => (
        <Part
          key={index}
          part={part}
          role={role}
          isPartStreaming={isStreaming && index === parts.length - 1}
          onChanged={onEnded}
        />
      ))}
      {isStructured && <StructuredOutput json={getAnswerText(swipe.parts.slice(answerIndex))} />}
      {sources.length > 0 && <Sources sources={sources} />}
      {unappliedSettings.length > 0 && <UnappliedSettings names={unappliedSettings} />}
      {swipe.contextReductionCause && (
        <RequestNotice>{text.contextReduced(swipe.contextReductionCause)}</RequestNotice>
      )}
      {isStreaming && parts.length === 0 && <p className="message-waiting">{text.waiting}</p>}
    </div>
  );
}
