import type { KeyboardEvent } from 'react';

const IME_KEY_CODE = 229;

/** Safari ends a composition before the confirming `keydown`, which only `keyCode` then identifies. */
export function isComposing({ nativeEvent }: KeyboardEvent): boolean {
  return nativeEvent.isComposing || nativeEvent.keyCode === IME_KEY_CODE;
}
