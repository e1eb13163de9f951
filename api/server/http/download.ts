import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { create as contentDisposition } from 'content-disposition';
import type { RouteContext } from './route.ts';

/** Image types that cannot contain scripts, which excludes SVG. */
const INLINE_IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif)$/;
/** A page on this origin could load these as a script or style, whatever the other headers say. */
const EXECUTABLE_TYPE = /script|css|html|xml|wasm/;

/**
 * Sends user content with headers that stop a browser from executing it. An error in `body` destroys the
 * connection.
 */
export async function sendDownload(
  { request, response }: Pick<RouteContext, 'request' | 'response'>,
  { fileName, mediaType, body }: { fileName: string; mediaType: string; body: Readable },
): Promise<void> {
  const type = INLINE_IMAGE_TYPE.test(mediaType) ? 'inline' : 'attachment';
  const fallback = fileName.replace(/[^\x20-\x7e]|["\\%]/gu, '_');
  response.setHeader(
    'content-type',
    EXECUTABLE_TYPE.test(mediaType) ? 'application/octet-stream' : mediaType,
  );
  response.setHeader('content-disposition', contentDisposition(fileName, { type, fallback }));
  response.setHeader('content-security-policy', "sandbox; default-src 'none'; frame-ancestors 'none'");
  if (request.method !== 'HEAD') return pipeline(body, response);
  body.destroy();
  response.end();
}
