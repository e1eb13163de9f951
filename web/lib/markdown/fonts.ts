/** The faces of emphasis and headings. */
const FONTS = ['italic 1em "Instrument Sans Variable"', '1em "Newsreader Variable"'];

/** Call before a reply grows: when a font arrives, the browser lays out all of the page's text again. */
export function preloadMarkdownFonts(): void {
  void Promise.allSettled(FONTS.map((font) => document.fonts.load(font)));
}
