import { usePreferences, type Language } from '../preferences.ts';

/** Creates a feature's `useText` hook. `en` defines the type, so a missing translation is a type error. */
export function defineText<Text>(
  translations: { en: Text } & Record<Exclude<Language, 'en'>, NoInfer<Text>>,
): () => Text {
  return function useText() {
    return translations[usePreferences((preferences) => preferences.language)];
  };
}
