// No label takes its value from a caller, so the number of series is bounded.
import { collectDefaultMetrics, Counter, Gauge, Histogram, register } from 'prom-client';

const LATENCY_BUCKETS_SECONDS = [0.002, 0.01, 0.05, 0.25, 1, 5, 30];

export const httpRequestDurations = new Histogram({
  name: 'threadkeep_http_request_seconds',
  help: 'Time to the end of a response.',
  labelNames: ['route', 'status'],
  buckets: LATENCY_BUCKETS_SECONDS,
});

export const operationDurations = new Histogram({
  name: 'threadkeep_graphql_operation_seconds',
  help: 'Time to run a query or mutation, over HTTP or WebSocket, by its first field.',
  labelNames: ['field'],
  buckets: LATENCY_BUCKETS_SECONDS,
});

export const graphqlErrors = new Counter({
  name: 'threadkeep_graphql_errors_total',
  help: 'Errors returned to GraphQL clients.',
  labelNames: ['code'],
});

export const openSockets = new Gauge({ name: 'threadkeep_sockets', help: 'Open WebSockets.' });

export const openSubscriptions = new Gauge({ name: 'threadkeep_subscriptions', help: 'Open subscriptions.' });

export const runningReplies = new Gauge({
  name: 'threadkeep_running_replies',
  help: 'Replies being generated.',
});

export const replyDurations = new Histogram({
  name: 'threadkeep_reply_seconds',
  help: 'Time to generate a reply, by its final status.',
  labelNames: ['status'],
  buckets: [0.5, 2, 5, 15, 60, 300],
});

export const tokensUsed = new Counter({
  name: 'threadkeep_tokens_total',
  help: 'Tokens that providers reported.',
  labelNames: ['direction'],
});

let isCollectingProcessMetrics = false;

/** Process metrics start at the first scrape, because monitoring the event loop wakes it 100 times a second. */
export async function collectMetrics(): Promise<{ contentType: string; text: string }> {
  if (!isCollectingProcessMetrics) collectDefaultMetrics();
  isCollectingProcessMetrics = true;
  return { contentType: register.contentType, text: await register.metrics() };
}
