import { hash } from 'node:crypto';
import type { RouteContext } from '../http/route.ts';
import { EXAMPLES } from './examples.ts';

interface RenderedPage {
  html: Buffer;
  policy: string;
  etag: string;
}

const OPTIONS = {
  title: 'Threadkeep API',
  endpoint: '/graphql',
  // GraphiQL sends the Headers pane with HTTP requests only, not over a WebSocket.
  subscriptionsProtocol: 'SSE',
  // Keeps subscription variables out of URLs, which proxies log.
  method: 'POST',
  credentials: 'same-origin',
  defaultQuery: EXAMPLES,
  // Disables localStorage, where headers, variables and history would be visible to the next user.
  storage: null,
  shouldPersistHeaders: false,
} as const;

/** Reloads the page without its query string when the web client's user changes. See web/lib/api/user-scope.ts. */
const USER_CHANGE_SCRIPT = `{
  const getUserId = () => localStorage.getItem('threadkeep:user');
  const initialUserId = getUserId();
  let isUnloading = false;
  const checkUser = () => {
    if (isUnloading || getUserId() === initialUserId) return;
    isUnloading = true;
    location.replace(location.pathname);
  };
  addEventListener('storage', checkUser);
  addEventListener('pageshow', checkUser);
}`;

let renderedPage: Promise<RenderedPage> | undefined;

/** The page is self-contained and 9 MB, so it is loaded on the first request for it. */
async function renderPage(): Promise<RenderedPage> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  const html = renderGraphiQL(OPTIONS).replace('<script>', `<script>${USER_CHANGE_SCRIPT}`);
  const script = html.slice(html.indexOf('<script>') + '<script>'.length, html.lastIndexOf('</script>'));
  const digest = hash('sha256', script, 'base64');
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${digest}' blob:`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    'font-src data:',
    'worker-src blob:',
    "connect-src 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  return { html: Buffer.from(html), policy, etag: `"${digest}"` };
}

export async function sendGraphiQL({ request, response }: RouteContext): Promise<void> {
  const { html, policy, etag } = await (renderedPage ??= renderPage());
  const headers = { 'content-security-policy': policy, 'cache-control': 'no-cache', vary: 'accept', etag };
  if (request.headers['if-none-match'] === etag) response.writeHead(304, headers).end();
  else response.writeHead(200, { ...headers, 'content-type': 'text/html; charset=utf-8' }).end(html);
}
