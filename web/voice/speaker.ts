import { useSyncExternalStore } from 'react';

const SCRIPTS = [
  { language: 'ja', pattern: /[\p{Script=Hiragana}\p{Script=Katakana}]/u },
  { language: 'ko', pattern: /\p{Script=Hangul}/u },
  { language: 'zh', pattern: /\p{Script=Han}/u },
];

const synthesis = globalThis.speechSynthesis as SpeechSynthesis | undefined;

/** Excludes remote voices, which would send the text to their vendor's server. */
function listLocalVoices(): SpeechSynthesisVoice[] {
  return synthesis?.getVoices().filter((voice) => voice.localService) ?? [];
}

function subscribeToVoices(onChange: () => void): () => void {
  synthesis?.addEventListener('voiceschanged', onChange);
  return () => synthesis?.removeEventListener('voiceschanged', onChange);
}

export function useCanSpeak(): boolean {
  return useSyncExternalStore(subscribeToVoices, () => listLocalVoices().length > 0);
}

function selectVoice(sentence: string): SpeechSynthesisVoice | undefined {
  const script = SCRIPTS.find(({ pattern }) => pattern.test(sentence))?.language;
  const userLanguages = navigator.languages.filter((tag) =>
    script ? tag.startsWith(script) : !SCRIPTS.some(({ language }) => tag.startsWith(language)),
  );
  const preferredTags = [...userLanguages.flatMap((tag) => [tag, tag.split('-')[0]!]), script ?? 'en', ''];
  const voices = listLocalVoices().toSorted((a, b) => Number(b.default) - Number(a.default));
  return preferredTags.flatMap(
    (tag) => voices.find(({ lang }) => lang.replace('_', '-').startsWith(tag)) ?? [],
  )[0];
}

/** Queues `sentence` after any current speech. */
export function speakSentence(sentence: string): void {
  const voice = selectVoice(sentence);
  if (voice)
    synthesis?.speak(Object.assign(new SpeechSynthesisUtterance(sentence), { voice, lang: voice.lang }));
}

export function cancelSpeech(): void {
  synthesis?.cancel();
}
