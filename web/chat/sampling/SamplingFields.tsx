import type { ReactNode } from 'react';
import { useToolNamesQuery, type SamplingInput } from '../../generated.ts';
import { InputField, SelectField, TextAreaField } from '../../lib/ui/Field.tsx';
import { useCapabilities } from '../../models/capabilities.ts';
import { getProviderName, useModels } from '../../models/Models.tsx';
import { useFormText } from './form-text.ts';
import { formatToolChoice, NUMERIC_SETTINGS } from './form-values.ts';
import { JsonObjectField } from './JsonObjectField.tsx';
import { formatStopSequences } from './stop-sequences.ts';
import { useText } from './text.ts';

type SettingName = keyof SamplingInput;

interface Props {
  /** Null selects the server's default model. */
  model: string | null;
  /** The initial values. */
  sampling: SamplingInput;
}

/**
 * The form controls for the settings that `model` supports, to be read by `readSampling`. An unsupported
 * setting is rendered only if it has a value, so that it can be cleared.
 */
export function SamplingFields({ model, sampling }: Props): ReactNode {
  const text = useText();
  const formText = useFormText();
  const capabilities = useCapabilities(model);
  const defaultModel = useModels().data?.defaultModel ?? '';
  const [{ data }] = useToolNamesQuery();
  const toolNames = new Set([sampling.toolName ?? [], data?.tools.map(({ name }) => name) ?? []].flat());
  const efforts = new Set([capabilities.reasoningEfforts, sampling.reasoningEffort ?? []].flat());

  const hasCapability: Partial<Record<SettingName, boolean>> = {
    reasoningEffort: capabilities.reasoningEfforts.length > 0,
    toolChoice: capabilities.tools,
    toolName: capabilities.tools,
    responseSchema: capabilities.structuredOutput,
  };
  const isSupported = (name: SettingName): boolean =>
    hasCapability[name] !== false && !capabilities.unsupportedSettings.includes(name);
  const isVisible = (name: SettingName): boolean => isSupported(name) || sampling[name] != null;
  const getFieldProps = (
    name: SettingName,
    hint?: string,
  ): { name: string; label: string; hint?: string } => ({
    name,
    label: text.settings[name],
    hint: isSupported(name) ? hint : formText.unsupported,
  });

  return (
    <>
      <div className="field-grid">
        {isVisible('reasoningEffort') && (
          <SelectField {...getFieldProps('reasoningEffort')} defaultValue={sampling.reasoningEffort ?? ''}>
            <option value="">{text.default}</option>
            {[...efforts].map((effort) => (
              <option key={effort} value={effort}>
                {text.efforts[effort]}
              </option>
            ))}
          </SelectField>
        )}
        {NUMERIC_SETTINGS.filter(({ name }) => isVisible(name)).map((field) => (
          <InputField
            key={field.name}
            {...field}
            {...getFieldProps(field.name)}
            type="number"
            placeholder={text.default}
            defaultValue={sampling[field.name] ?? ''}
          />
        ))}
      </div>
      {isVisible('stop') && (
        <TextAreaField
          {...getFieldProps('stop', formText.stopHint)}
          rows={2}
          defaultValue={formatStopSequences(sampling.stop ?? [])}
        />
      )}
      {(formatToolChoice(sampling) || (isSupported('toolChoice') && toolNames.size > 0)) && (
        <SelectField {...getFieldProps('toolChoice')} defaultValue={formatToolChoice(sampling)}>
          <option value="">{text.default}</option>
          {Object.entries(formText.toolChoices).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
          {isVisible('toolName') &&
            [...toolNames].map((toolName) => (
              <option key={toolName} value={formatToolChoice({ toolName })}>
                {formText.callTool(toolName)}
              </option>
            ))}
        </SelectField>
      )}
      {isVisible('responseSchema') && (
        <JsonObjectField
          {...getFieldProps('responseSchema', formText.responseSchemaHint)}
          placeholder='{ "type": "object", "properties": { … } }'
          defaultValue={sampling.responseSchema}
        />
      )}
      {isVisible('providerOptions') && (
        <JsonObjectField
          {...getFieldProps('providerOptions', formText.providerOptionsHint)}
          placeholder={`{ "${getProviderName(model ?? defaultModel)}": { … } }`}
          defaultValue={sampling.providerOptions}
        />
      )}
    </>
  );
}
