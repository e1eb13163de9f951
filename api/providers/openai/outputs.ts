import mime from 'mime';
import type { SourcePart } from '../../domain/parts.ts';
import { toStringOrEmpty } from '../adapter.ts';
import type { InlineFile } from '../model.ts';

export type SearchResult = { url?: string; title?: string } | null;
export type Annotation = { url_citation?: SearchResult } | null;
export type GeneratedImage = { image_url?: { url?: string } } | null;

const DATA_URL_PREFIX = /^data:([\w.+-]+\/[\w.+-]+);base64,/;

/** Collects the sources and generated images of one response. */
export class OutputCollector {
  /** The response's lists. Only their last values are read, so repeating them costs nothing. */
  citations: unknown;
  searchResults: unknown;
  readonly #annotatedSources: SearchResult[] = [];
  /** A set, because some servers repeat an image in the last chunk. */
  readonly #imageUrls = new Set<string>();

  addAnnotations(annotations: Annotation[]): void {
    for (const annotation of annotations) this.#annotatedSources.push(annotation?.url_citation ?? null);
  }

  addImages(images: GeneratedImage[]): void {
    for (const image of images) this.#imageUrls.add(toStringOrEmpty(image?.image_url?.url));
  }

  /** Sources are in the order of `citations`, to which markers such as `[1]` in the text refer. */
  getOutputs(): (SourcePart | InlineFile)[] | undefined {
    const references: SearchResult[] = [
      ...(Array.isArray(this.citations) ? this.citations.map((url) => ({ url })) : []),
      ...(Array.isArray(this.searchResults) ? this.searchResults : []),
      ...this.#annotatedSources,
    ];
    const files: InlineFile[] = [];
    for (const url of this.#imageUrls) {
      const [prefix, mediaType] = DATA_URL_PREFIX.exec(url) ?? [];
      if (prefix && mediaType) {
        const name = `image-${files.length + 1}.${mime.getExtension(mediaType) ?? 'bin'}`;
        files.push({ type: 'file', name, mediaType, bytes: Buffer.from(url.slice(prefix.length), 'base64') });
      } else {
        // The server never fetches a URL that a model chose, so a hosted image is stored as a link.
        references.push({ url, title: 'Generated image' });
      }
    }
    const sources = new Map<string, SourcePart>();
    for (const reference of references) {
      const url = toStringOrEmpty(reference?.url);
      const title = sources.get(url)?.title ?? toStringOrEmpty(reference?.title);
      if (url) sources.set(url, { type: 'source', url, ...(title && { title }) });
    }
    return files.length + sources.size > 0 ? [...files, ...sources.values()] : undefined;
  }
}
