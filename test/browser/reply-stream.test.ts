import type { Route } from 'playwright-core';
import { describe, expect, test } from 'vitest';
import {
  getButton,
  getMessageTexts,
  isChromiumMissing,
  sendFromComposer,
  setUpBrowser,
} from '../support/browser.ts';

/**
 * Runs in the page. Buffers the messages of `replyStream` until the reply is rendered as complete, and
 * dispatches one before React runs the effect that unsubscribes.
 */
function delayReplyEvents() {
  const pendingEvents: (() => void)[] = [];
  Object.defineProperty(WebSocket.prototype, 'onmessage', {
    set(this: WebSocket, listener: (event: MessageEvent) => void) {
      this.addEventListener('message', (event) => {
        if (!/"replyStream"|"type":"complete"/.test(event.data)) return listener(event);
        pendingEvents.push(() => listener(event));
        document.body.dataset.hasPendingEvents = 'true';
      });
    },
  });
  HTMLElement.prototype.setAttribute = function (name, value) {
    Element.prototype.setAttribute.call(this, name, value);
    // Only the first: a `ReplyEnded` event would trigger a refetch, which replaces the rendered parts.
    if (name === 'data-status' && value === 'COMPLETE') pendingEvents.splice(0)[0]?.();
  };
}

describe.skipIf(isChromiumMissing)('the reply stream', () => {
  const app = setUpBrowser();

  test('an event that arrives after the stored reply does not repeat its text', async () => {
    const page = await app.open((await app.seed([])).path);
    await page.addInitScript(delayReplyEvents);
    await page.reload();
    const request = app.server.model.hold('First');
    await sendFromComposer(page, 'First');
    await page.getByText('Waiting for the model').waitFor();
    const reply = (await request).text('Once.');
    await page.locator('[data-has-pending-events]').waitFor();
    reply.finish();
    await page.getByText('Once.').waitFor();
    // React renders the parts at a low priority.
    await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
    expect(await getMessageTexts(page)).toEqual(['First', 'Once.']);
  });

  test('the streamed text stays on screen until the stored reply has loaded', async () => {
    const page = await app.open('/healthz');
    const socket = page.waitForEvent('websocket');
    await page.goto((await app.seed([])).path);
    const request = app.server.model.hold('Second');
    await sendFromComposer(page, 'Second');
    await page.getByText('Waiting for the model').waitFor();
    const reply = await request;
    // Pinning refetches the message while it has no text.
    await getButton(page.getByRole('article').last(), 'More actions').click();
    await page.getByRole('menuitem', { name: /^Pin/ }).click();
    await page.getByRole('article').last().getByText('Pinned').waitFor();
    const heldRoutes: Route[] = [];
    await page.route('**/graphql', (route) => void heldRoutes.push(route));
    reply.text('Streamed.');
    const textElement = await page.getByText('Streamed.').elementHandle();

    const endEvent = (await socket).waitForEvent('framereceived', ({ payload }) =>
      payload.includes('ReplyEnded'),
    );
    reply.finish();
    await endEvent;
    await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve)));
    await page.route('**/graphql', (route) => route.continue());
    for (const route of heldRoutes) await route.continue();
    await page.locator('[data-last][data-status=COMPLETE]').waitFor();
    expect(await textElement!.evaluate((element) => element.isConnected)).toBe(true);
  });
});
