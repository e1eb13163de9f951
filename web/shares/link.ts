/** Returns an absolute URL. A share's `url` is only a path unless the server has a public URL configured. */
export function getShareUrl({ url }: { url: string }): string {
  return new URL(url, location.origin).href;
}
