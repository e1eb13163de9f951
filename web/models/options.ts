import type { ModelsQuery } from '../generated.ts';
import { getProviderName, getModelName } from './Models.tsx';

/** Some providers list hundreds of models. Typing finds the rest. */
const MAX_LISTED_OPTIONS = 100;

/** Returns the ids that `query` can mean if it names a model that no provider lists. */
function getUnlistedIds({ models, defaultModel }: ModelsQuery, query: string, hasMatches: boolean): string[] {
  const providers = new Set([getProviderName(defaultModel), ...models.map(({ provider }) => provider)]);
  providers.delete('demo');
  const provider = getProviderName(query).toLowerCase();
  const fullIds = /^[^/]+\/./.test(query) ? [`${provider}/${getModelName(query)}`] : [];
  if (providers.has(provider)) return fullIds;
  if (hasMatches) return [];
  // A model's name can contain a slash, and a provider that lists no models is missing from `providers`.
  return [...[...providers].map((name) => `${name}/${query}`), ...fullIds];
}

/** Returns the ids of the listed models that match `input`, followed by ids of unlisted models. */
export function getModelOptions(data: ModelsQuery, input: string): string[] {
  const query = input.trim();
  const matches = data.models
    .filter(({ id, name }) => `${name} ${id}`.toLowerCase().includes(query.toLowerCase()))
    .slice(0, MAX_LISTED_OPTIONS)
    .map(({ id }) => id);
  return query ? [...new Set([...matches, ...getUnlistedIds(data, query, matches.length > 0)])] : matches;
}
