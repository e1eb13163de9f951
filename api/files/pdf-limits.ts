import { LIMITS } from '../lib/limits.ts';

export const PDF_MEDIA_TYPE = 'application/pdf';
/**
 * Providers also render each page as an image, so a longer PDF would fill the context and is sent as text.
 */
export const MAX_INLINE_PAGES = 20;
/** A scanned PDF has no text to fall back on, so its limit is higher. */
const MAX_INLINE_SCANNED_PAGES = 100;

/** Returns true if a model that accepts PDFs receives the file itself instead of its extracted text. */
export function canSendPdfInline(size: number, pageCount: number, hasText: boolean): boolean {
  return (
    size <= LIMITS.attachedBytesPerRequest &&
    pageCount <= (hasText ? MAX_INLINE_PAGES : MAX_INLINE_SCANNED_PAGES)
  );
}
