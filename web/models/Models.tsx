import { createContext, type ReactNode, use } from 'react';
import { useModelsQuery, type ModelsQuery } from '../generated.ts';
import { useLiveQuery, type LiveQuery } from '../lib/sync/use-live-query.ts';
import { usePolling } from '../lib/sync/use-polling.ts';

const RETRY_INTERVAL_MS = 5000;

const ModelsContext = createContext<LiveQuery<ModelsQuery>>({
  data: undefined,
  error: undefined,
  refresh() {},
});

/** Fetches the models once for all pages, because a provider can be slow to list them. */
export function ModelsProvider({ children }: { children: ReactNode }): ReactNode {
  const models = useLiveQuery(useModelsQuery());
  usePolling(models.refresh, RETRY_INTERVAL_MS, models.data && !isDefaultListed(models.data));
  return <ModelsContext value={models}>{children}</ModelsContext>;
}

export function useModels(): LiveQuery<ModelsQuery> {
  return use(ModelsContext);
}

/** False while the default model's provider fails to list any model. */
export function isDefaultListed({ models, defaultModel }: ModelsQuery): boolean {
  return models.some(({ id }) => id === defaultModel);
}

/** Returns a function that gives a model's name, or its full id if another provider lists the same name. */
export function useModelLabel(): (id: string) => string {
  const models = useModels().data?.models;
  return (id) => {
    const name = getModelName(id);
    return models?.some((model) => model.id !== id && getModelName(model.id) === name) ? id : name;
  };
}

export function getProviderName(id: string): string {
  return id.split('/', 1)[0]!;
}

/** A model's id is `provider/name`. */
export function getModelName(id: string): string {
  return id.slice(id.indexOf('/') + 1);
}
