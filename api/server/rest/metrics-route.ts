import { isSameSecret, parseBearerToken } from '../../accounts/secrets.ts';
import { collectMetrics } from '../../lib/metrics.ts';
import { requireScope } from '../../lib/viewer.ts';
import type { Route, RouteContext } from '../http/route.ts';

export const metricsRoute: Route = {
  method: 'GET',
  path: '/metrics',
  access: 'per-field',
  async handle({ services: { config }, viewer, request, response }: RouteContext) {
    const token = parseBearerToken(request.headers.authorization);
    const isScraper = token && config.metricsToken && isSameSecret(token, config.metricsToken);
    if (!isScraper) requireScope(viewer, 'ADMIN');
    const { contentType, text } = await collectMetrics();
    response.setHeader('content-type', contentType).end(text);
  },
};
