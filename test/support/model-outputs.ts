import type { ModelCall } from './model-server.ts';

/** A PNG of one pixel. */
export const PNG_BASE64 =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
export const PNG_DATA_URL = `data:image/png;base64,${PNG_BASE64}`;
export const SOURCE = { url: 'https://example.com/tides', title: 'Tide tables' };

/** Sends `SOURCE` and a generated image in OpenRouter's format. */
export function sendSourceAndImage(reply: ModelCall) {
  return reply
    .delta({ annotations: [{ type: 'url_citation', url_citation: SOURCE }] })
    .delta({ images: [{ type: 'image_url', image_url: { url: PNG_DATA_URL } }] });
}
