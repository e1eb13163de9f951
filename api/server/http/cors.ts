// CORS headers for origins that the guard has allowed. Credentialed requests (cookies) are never allowed.
import type { IncomingMessage, ServerResponse } from 'node:http';

export function allowOrigin(origin: string, response: ServerResponse): void {
  response.setHeader('access-control-allow-origin', origin).setHeader('vary', 'origin');
  response.setHeader('access-control-expose-headers', '*');
}

export function sendPreflightResponse(
  origin: string,
  request: IncomingMessage,
  response: ServerResponse,
): void {
  allowOrigin(origin, response);
  response.writeHead(204, {
    'access-control-allow-methods': 'GET, POST, PUT, DELETE',
    'access-control-allow-headers': request.headers['access-control-request-headers'] ?? '',
    'access-control-max-age': '7200',
  });
  response.end();
}
