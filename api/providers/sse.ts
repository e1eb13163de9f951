import { createParser } from 'eventsource-parser';

export interface SseReader {
  /** Accepts decoded text, split at any offset. Throws if an event exceeds `MAX_EVENT_LENGTH`. */
  feed(text: string): void;
  /** Emits a final event that has no terminating blank line. Its data may be truncated. */
  end(): void;
}

const MAX_EVENT_LENGTH = 32 * 2 ** 20;

export function createSseReader(onEvent: (data: string, name: string | undefined) => void): SseReader {
  let hasOverflowed = false;
  const parser = createParser({
    maxBufferSize: MAX_EVENT_LENGTH,
    onEvent: (event) => onEvent(event.data, event.event),
    onError(error) {
      // Versions of llama.cpp before late 2025 report failures in a non-standard `error` field.
      if (error.field === 'error') onEvent(error.value ?? '', 'error');
      if (error.type !== 'max-buffer-size-exceeded') return;
      hasOverflowed = true;
      throw error;
    },
  });
  return {
    feed: (text) => parser.feed(text),
    end() {
      if (!hasOverflowed) parser.feed('\n\n');
    },
  };
}
