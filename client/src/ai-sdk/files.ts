import type { FileUIPart, UIMessageChunk } from 'ai';
import type { ThreadkeepClient } from '../client.ts';
import { readJson } from '../http.ts';

/** Stores the content of `part`, and returns the file's id. */
export async function uploadFile(client: ThreadkeepClient, part: FileUIPart): Promise<string> {
  const name = part.filename ?? 'attachment';
  const source = await fetch(part.url);
  if (!source.ok) throw new Error(`The request for the file ${name} failed with status ${source.status}.`);
  const init = { method: 'POST', headers: { 'content-type': part.mediaType }, body: await source.blob() };
  return (await readJson<{ id: string }>(client.fetch(`/files?name=${encodeURIComponent(name)}`, init))).id;
}

/**
 * Gives a file chunk an absolute URL or, for an image, a data URL, because `<img>` cannot send a token. Unlike
 * an object URL, a data URL does not give an SVG the page's origin.
 */
export async function resolveFileUrl(
  client: ThreadkeepClient,
  chunk: UIMessageChunk,
): Promise<UIMessageChunk> {
  if (chunk.type !== 'file') return chunk;
  const linkedChunk = { ...chunk, url: new URL(chunk.url, client.graphqlUrl).href };
  if (!chunk.mediaType.startsWith('image/')) return linkedChunk;
  try {
    const response = await client.fetch(chunk.url);
    if (!response.ok) return linkedChunk;
    return { ...chunk, url: `data:${chunk.mediaType};base64,${(await response.bytes()).toBase64()}` };
  } catch {
    // A failed download must not hide the rest of the message.
    return linkedChunk;
  }
}
