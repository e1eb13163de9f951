import { type ReactNode, useState } from 'react';
import { useSaveProviderMutation, type ProviderFieldsFragment, type ProviderKind } from '../../generated.ts';
import { FormDialog } from '../../lib/ui/Dialog.tsx';
import { InputField, SelectField } from '../../lib/ui/Field.tsx';
import type { GetFormValue } from '../../lib/ui/Form.tsx';
import { useText } from './text.ts';

interface Preset {
  name: string;
  kind: ProviderKind;
  baseUrl?: string;
}

const PRESETS: Record<string, Preset> = {
  OpenAI: { name: 'openai', kind: 'OPENAI' },
  Anthropic: { name: 'anthropic', kind: 'ANTHROPIC' },
  Gemini: { name: 'gemini', kind: 'GEMINI' },
  'Azure OpenAI': { name: 'azure', kind: 'AZURE' },
  'Responses API': { name: 'responses', kind: 'OPENAI_RESPONSES' },
  OpenRouter: { name: 'openrouter', kind: 'OPENAI', baseUrl: 'https://openrouter.ai/api/v1' },
  DeepSeek: { name: 'deepseek', kind: 'OPENAI', baseUrl: 'https://api.deepseek.com/v1' },
  Ollama: { name: 'ollama', kind: 'OPENAI', baseUrl: 'http://127.0.0.1:11434/v1' },
  'llama.cpp': { name: 'llama.cpp', kind: 'OPENAI', baseUrl: 'http://127.0.0.1:8080/v1' },
};

/** The placeholders for the kinds that need an address. */
const ADDRESS_EXAMPLES: Partial<Record<ProviderKind, string>> = {
  AZURE: 'https://….openai.azure.com',
  OPENAI_RESPONSES: 'http://…/v1',
};

interface Props {
  provider?: ProviderFieldsFragment;
  onSaved: () => void;
  onClose: () => void;
}

export function ProviderDialog({ provider, onSaved, onClose }: Props): ReactNode {
  const text = useText();
  const [, saveProvider] = useSaveProviderMutation();
  const [service, setService] = useState('OpenAI');
  const initialValues: Preset = provider ?? PRESETS[service] ?? { name: '', kind: 'OPENAI' };
  const addressExample = service ? ADDRESS_EXAMPLES[initialValues.kind] : 'http://…/v1';

  const submitProvider = (getValue: GetFormValue): Promise<{ error?: Error }> =>
    saveProvider({
      input: {
        name: getValue('name'),
        kind: initialValues.kind,
        baseUrl: getValue('baseUrl') || null,
        apiKey: getValue('apiKey') || null,
        overwrite: provider !== undefined,
      },
    }).finally(onSaved);

  return (
    <FormDialog
      title={provider ? text.edit(provider.name) : text.add}
      onClose={onClose}
      onSubmit={submitProvider}
    >
      {!provider && (
        <SelectField
          label={text.service}
          value={service}
          onChange={(event) => setService(event.target.value)}
        >
          {Object.keys(PRESETS).map((label) => (
            <option key={label}>{label}</option>
          ))}
          <option value="">{text.otherService}</option>
        </SelectField>
      )}
      <div key={service} className="stack">
        <InputField
          label={text.name}
          name="name"
          defaultValue={initialValues.name}
          readOnly={Boolean(provider)}
          required
        />
        <InputField
          label={text.address}
          name="baseUrl"
          defaultValue={initialValues.baseUrl}
          placeholder={addressExample ?? text.usualAddress}
          required={addressExample !== undefined}
          inputMode="url"
        />
      </div>
      <InputField
        label={text.key}
        hint={provider?.hasKey ? text.keyKept : text.keyHint}
        name="apiKey"
        type="password"
        autoComplete="off"
      />
    </FormDialog>
  );
}
