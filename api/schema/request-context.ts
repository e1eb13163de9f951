import type { OperationBudget } from '../lib/read-budget.ts';
import type { Viewer } from '../lib/viewer.ts';
import type { Services } from '../services.ts';

/** Contains no cache, so a subscription can keep it for its whole lifetime. */
export interface RequestContext {
  services: Services;
  viewer: Viewer | null;
  /** The id of the HTTP request, or of the upgrade request for a WebSocket. */
  requestId: string;
  /** Calls `listener` once the response to a query or mutation is written to the network, or abandoned. */
  onDelivered(listener: () => void): void;
}

/** Every root field rejects unauthenticated requests, so `viewer` is never null in a resolver. */
export interface ResolverContext extends RequestContext {
  viewer: Viewer;
  /** Pass it to every history read. A subscription gets a new budget for each event. */
  readBudget: OperationBudget;
}
