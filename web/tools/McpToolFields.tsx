import type { ReactNode } from 'react';
import { useToolsQuery, type McpToolChoiceInput } from '../generated.ts';
import { SelectField } from '../lib/ui/Field.tsx';
import { ErrorCallout } from '../lib/ui/Status.tsx';
import { useText } from './text.ts';
import './tools.css';

type Rule = 'off' | 'ask' | 'allow';

interface Props {
  /** Null if replies have the user's own tools. */
  choices: McpToolChoiceInput[] | null;
  onChange: (choices: McpToolChoiceInput[] | null) => void;
}

function getRule(choice: McpToolChoiceInput | undefined): Rule {
  if (!choice) return 'off';
  return choice.requiresApproval ? 'ask' : 'allow';
}

/** Selects an assistant's MCP tools and their approval rules. Renders nothing if there are none to select. */
export function McpToolFields({ choices, onChange }: Props): ReactNode {
  const text = useText();
  const [{ data, error }, refetch] = useToolsQuery({ variables: { isAdmin: false } });
  if (error) return <ErrorCallout error={error} onRetry={() => refetch()} />;
  const availableNames = data?.tools.map(({ name }) => name) ?? [];
  if (availableNames.length === 0 && !choices) return null;
  const choicesByName = new Map(choices?.map((choice) => [choice.name, choice]));
  const names = [...new Set([...availableNames, ...choicesByName.keys()])];

  function setRule(name: string, rule: Rule): void {
    const otherChoices = (choices ?? []).filter((choice) => choice.name !== name);
    const choice = { ...choicesByName.get(name), name, requiresApproval: rule === 'ask' };
    onChange(rule === 'off' ? otherChoices : [...otherChoices, choice]);
  }

  return (
    <>
      <SelectField
        label={text.tools}
        hint={choices ? text.selectedToolsHint : undefined}
        value={choices ? 'selected' : 'own'}
        onChange={({ target }) => onChange(target.value === 'own' ? null : [])}
      >
        <option value="own">{text.ownTools}</option>
        <option value="selected">{text.selectedTools}</option>
      </SelectField>
      {choices && names.length > 0 && (
        <ul className="card-list">
          {names.map((name) => (
            <li key={name} className="row">
              <code className="tool-name grow">{name}</code>
              {data && !availableNames.includes(name) && (
                <span className="chip caution">{text.unavailable}</span>
              )}
              <select
                className="input tool-rule"
                aria-label={name}
                value={getRule(choicesByName.get(name))}
                onChange={({ target }) => setRule(name, target.value as Rule)}
              >
                {Object.entries(text.rules).map(([rule, label]) => (
                  <option key={rule} value={rule}>
                    {label}
                  </option>
                ))}
              </select>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
