import { ApiError } from '../lib/errors.ts';
import { ADAPTERS } from './adapters.ts';
import { demoModel } from './demo.ts';
import { splitModelId, type Provider, type ProviderConfiguration } from './registry.ts';

/** A placeholder for the result of `selectAutomaticModel`. Clients see it only while the listing fails. */
export const AUTOMATIC_MODEL_NAME = '(automatic)';

/** Returns the newest model that matches `defaultModelPattern`, or else the first listed model. */
export async function selectAutomaticModel({ endpoint, catalog }: Provider): Promise<string> {
  await catalog.waitForModels();
  const names = [...catalog.models.keys()];
  const { defaultModelPattern } = ADAPTERS[endpoint.kind];
  const getVersion = (name: string): string => defaultModelPattern.exec(name)?.[0] ?? '';
  const namesNewestFirst = names
    .filter(getVersion)
    .sort(
      (a, b) =>
        getVersion(b).localeCompare(getVersion(a), 'en', { numeric: true }) || a.localeCompare(b, 'en'),
    );
  const name = namesNewestFirst[0] ?? names[0];
  if (name) return name;
  throw new ApiError(
    'PROVIDER_ERROR',
    catalog.error ?? `${endpoint.name} has no model yet. Load one, or name one.`,
  );
}

/**
 * Falls back only to the first provider. If a local provider is down, messages must not be sent to a hosted
 * provider or answered by the demo model.
 */
export function selectDefaultModelId(
  { providers, storedDefaultModelId }: ProviderConfiguration,
  configuredModelId: string | undefined,
): string {
  if (configuredModelId) return configuredModelId;
  if (
    storedDefaultModelId === demoModel.id ||
    (storedDefaultModelId && providers.has(splitModelId(storedDefaultModelId).providerName))
  ) {
    return storedDefaultModelId;
  }
  const [firstProviderName] = providers.keys();
  return firstProviderName ? `${firstProviderName}/${AUTOMATIC_MODEL_NAME}` : demoModel.id;
}
