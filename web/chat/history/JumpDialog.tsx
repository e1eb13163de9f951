import { ArrowDownToLine, ArrowUpToLine } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { useMessageAtQuery } from '../../generated.ts';
import { Time } from '../../lib/i18n/Time.tsx';
import { useLiveQuery } from '../../lib/sync/use-live-query.ts';
import { Button } from '../../lib/ui/Button.tsx';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { InputField } from '../../lib/ui/Field.tsx';
import { ErrorCallout } from '../../lib/ui/Status.tsx';
import { useCommonText } from '../../lib/ui/text.ts';
import { useDebouncedValue } from '../../lib/ui/use-debounced-value.ts';
import { useText } from './text.ts';

const EXCERPT_LENGTH = 400;

interface Props {
  conversationId: string;
  onShow: (messageId?: string) => void;
  onClose: () => void;
}

export default function JumpDialog({ conversationId, onShow, onClose }: Props): ReactNode {
  const text = useText();
  const { roles } = useCommonText();
  const [inputValue, setInputValue] = useState('');
  const [isSubmitted, setSubmitted] = useState(false);
  const messageNumber = Math.min(Math.max(1, Math.trunc(Number(inputValue))), 1e9);
  const debouncedNumber = useDebouncedValue(messageNumber);
  const index = (isSubmitted ? messageNumber : debouncedNumber) - 1;
  const query = useMessageAtQuery({ variables: { conversationId, index } });
  const { data, error, refresh } = useLiveQuery(query);
  const messageCount = data?.conversation?.messageCount;
  const message = data?.conversation?.messageAt;

  // The form can be submitted before the query for `index` has resolved.
  const [{ fetching, operation, data: latestData }] = query;
  const foundId =
    isSubmitted && !fetching && operation?.variables.index === index
      ? latestData?.conversation?.messageAt?.id
      : undefined;
  const showMessage = useEffectEvent(onShow);
  useEffect(() => {
    if (foundId) showMessage(foundId);
  }, [foundId]);

  function updateInput(value: string, isFinal = false): void {
    setInputValue(value);
    setSubmitted(isFinal);
  }

  return (
    <Dialog title={text.jump} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          setSubmitted(true);
        }}
      >
        <InputField
          label={text.number}
          hint={messageCount === undefined ? '…' : text.count(messageCount)}
          type="number"
          min={1}
          max={messageCount}
          placeholder="1"
          value={inputValue}
          onChange={({ target }) => updateInput(target.value)}
        />
        <input
          className="jump-slider"
          type="range"
          aria-label={text.position}
          min={1}
          max={messageCount ?? 1}
          value={messageNumber}
          onChange={({ target }) => updateInput(target.value)}
        />
        {error && <ErrorCallout error={error} onRetry={refresh} />}
        <div className="jump-preview">
          {message ? (
            <>
              <p className="soft">
                {message.name || roles[message.role]} · <Time value={message.createdAt} />
              </p>
              <p className="excerpt">{message.text.slice(0, EXCERPT_LENGTH)}</p>
            </>
          ) : (
            data && <p className="soft">{text.noSuchMessage}</p>
          )}
        </div>
        <div className="row">
          <Button onClick={() => updateInput('1', true)}>
            <ArrowUpToLine />
            {text.first}
          </Button>
          <Button onClick={() => onShow()}>
            <ArrowDownToLine />
            {text.last}
          </Button>
          <span className="grow" />
          <Button type="submit" tone="primary">
            {text.go}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
