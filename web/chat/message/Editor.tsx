import { GitBranch, Layers } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../../lib/ui/Button.tsx';
import { isComposing } from '../../lib/ui/keys.ts';
import { ErrorCallout } from '../../lib/ui/Status.tsx';
import { useCommonText } from '../../lib/ui/text.ts';
import { useText } from './text.ts';
import type { MessageActions } from './use-actions.ts';

interface Props {
  value: string;
  canBranch: boolean;
  actions: MessageActions;
  onChange: (value: string) => void;
  onClose: () => void;
}

export function Editor({ value, canBranch, actions, onChange, onClose }: Props): ReactNode {
  const text = useText();
  const common = useCommonText();
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: Error }>({});
  const disabled = busy || !value.trim();

  function saveEdit(action: MessageActions['edit']): void {
    if (disabled) return;
    setState({ busy: true });
    void action(value).then((result) => (result.error ? setState({ error: result.error }) : onClose()));
  }

  return (
    <div className="editor">
      <textarea
        className="input"
        aria-label={text.edit}
        value={value}
        readOnly={busy}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !isComposing(event))
            saveEdit(actions.edit);
        }}
      />
      {error && <ErrorCallout error={error} />}
      <div className="editor-choices">
        <Button disabled={disabled} onClick={() => saveEdit(actions.edit)}>
          <Layers />
          <span>
            {text.saveVersion}
            <span className="soft">{text.keepsWhatFollows}</span>
          </span>
        </Button>
        {canBranch && (
          <Button disabled={disabled} onClick={() => saveEdit(actions.branch)}>
            <GitBranch />
            <span>
              {text.branchHere}
              <span className="soft">{text.startsNewPath}</span>
            </span>
          </Button>
        )}
        <Button onClick={onClose}>{common.cancel}</Button>
      </div>
    </div>
  );
}
