import { Menu } from '@base-ui/react/menu';
import { Brain, Check } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ReasoningEffort } from '../../generated.ts';
import { MenuPopup } from '../../lib/ui/Menu.tsx';
import { useCapabilities } from '../../models/capabilities.ts';
import { useModels } from '../../models/Models.tsx';
import { useText } from './text.ts';
import './sampling.css';

interface Props {
  /** Null selects the server's default model. */
  model: string | null;
  /** Null selects the model's default effort. */
  value: ReasoningEffort | null;
  onChange: (effort: ReasoningEffort | null) => void;
}

/** Offers the reasoning efforts that `model` supports. Renders nothing if there are none. */
export function EffortPicker({ model, value, onChange }: Props): ReactNode {
  const text = useText();
  const { reasoningEfforts } = useCapabilities(model);
  const { data: models } = useModels();
  if (!models || reasoningEfforts.length === 0) return null;
  const getLabel = (effort: ReasoningEffort | null): string => (effort ? text.efforts[effort] : text.default);
  const label = text.effort(getLabel(value));
  // `value` can have been chosen for another model.
  const isValueUnsupported = value !== null && !reasoningEfforts.includes(value);

  return (
    <Menu.Root>
      <Menu.Trigger
        className="row model-trigger effort-trigger"
        aria-label={label}
        title={label}
        data-effort={value ?? undefined}
      >
        <Brain />
        {value && <span>{getLabel(value)}</span>}
      </Menu.Trigger>
      <MenuPopup>
        <Menu.RadioGroup value={value} onValueChange={onChange}>
          <Menu.GroupLabel className="effort-heading soft">{text.settings.reasoningEffort}</Menu.GroupLabel>
          {[null, ...reasoningEfforts, ...(isValueUnsupported ? [value] : [])].map((effort) => (
            <Menu.RadioItem key={effort} value={effort} className="popup-item" closeOnClick>
              <span className="grow">
                {getLabel(effort)}
                {isValueUnsupported && effort === value && <span className="soft">{text.nearestEffort}</span>}
              </span>
              {effort === value && <Check />}
            </Menu.RadioItem>
          ))}
        </Menu.RadioGroup>
      </MenuPopup>
    </Menu.Root>
  );
}
