import type { CapabilityFieldsFragment } from '../generated.ts';
import { useModels } from './Models.tsx';

/** For a model that no provider lists. The server omits what it rejects, and reports that on the swipe. */
const ASSUMED_CAPABILITIES: CapabilityFieldsFragment = {
  reasoningEfforts: ['NONE', 'LOW', 'MEDIUM', 'HIGH'],
  structuredOutput: true,
  tools: true,
  images: true,
  unsupportedSettings: [],
};

/** Returns what the model `id` supports. Null selects the server's default model. */
export function useCapabilities(id: string | null): CapabilityFieldsFragment {
  const { data } = useModels();
  const model = data?.models.find((candidate) => candidate.id === (id ?? data.defaultModel));
  return model?.capabilities ?? ASSUMED_CAPABILITIES;
}
