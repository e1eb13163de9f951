import { Readable } from 'node:stream';
import { acceptAttachment } from '../../files/attachments.ts';
import { createInputError, quoteValue } from '../../lib/errors.ts';
import { LIMITS } from '../../lib/limits.ts';
import { sendDownload } from '../http/download.ts';
import { sendJson } from '../http/json.ts';
import type { Route } from '../http/route.ts';

export const fileRoutes: Route[] = [
  {
    method: 'POST',
    path: '/files',
    access: 'WRITE',
    slowBody: true,
    async handle({ services, viewer, request, response, url }) {
      const { 'content-type': mediaType, 'content-length': length } = request.headers;
      const name = url.searchParams.get('name');
      if (!name)
        throw createInputError('The query parameter name is required, as in /files?name=notes.txt.', 'name');
      if (/^multipart\/form-data/i.test(mediaType ?? ''))
        throw createInputError(
          "Content-Type multipart/form-data is not supported. Send the file's bytes as the body.",
        );
      const { purpose, model: modelId } = Object.fromEntries(url.searchParams);
      if (purpose !== undefined && purpose !== 'attachment')
        throw createInputError(
          `purpose must be "attachment" or omitted; received ${quoteValue(purpose)}.`,
          'purpose',
        );
      // An end user can only attach a file, and cannot choose a model.
      const isAttachment = purpose !== undefined || viewer.endUser !== undefined;
      const model = modelId && !viewer.endUser ? await services.providers.resolveModel(modelId) : undefined;
      // Destroying the request would close the socket before an error response could be sent.
      const bytes = request.iterator({ destroyOnReturn: false });
      const file = await services.files.save(viewer.userId, {
        name,
        mediaType,
        size: Number(length ?? 0),
        maxBytes: isAttachment ? LIMITS.attachedPdfBytes : undefined,
        bytes,
      });
      if (isAttachment) await acceptAttachment(services, viewer.userId, file, model);
      sendJson(response, 200, file);
    },
  },
  {
    method: 'GET',
    path: '/files/:id',
    access: 'READ',
    async handle({ services: { files }, viewer, request, response, params }) {
      const file = await files.get(viewer.userId, params.id!);
      // Files are immutable, but `no-cache` makes every request pass the ownership check.
      const etag = `"${file.id}"`;
      response.setHeader('cache-control', 'private, no-cache').setHeader('etag', etag);
      if (request.headers['if-none-match'] === etag) return void response.writeHead(304).end();
      response.setHeader('content-length', file.size);
      const body = Readable.from(files.read(file), { objectMode: false });
      await sendDownload({ request, response }, { fileName: file.name, mediaType: file.mediaType, body });
    },
  },
];
