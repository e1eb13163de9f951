import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LIMITS } from '../../api/lib/limits.ts';
import { OperationBudget, POOL_WAIT_TIMEOUT_MS } from '../../api/lib/read-budget.ts';

const MiB = 2 ** 20;

/** A finished operation whose response fills the pool of `callerId`. */
async function fillPool(callerId: string) {
  const budget = new OperationBudget(callerId);
  await budget.reserve(LIMITS.pendingResponseBytes);
  budget.finish();
  return budget;
}

test('a full pool delays only its own caller, until the response is delivered', async () => {
  const undeliveredBudget = await fillPool('slow');
  const onReserved = vi.fn<() => void>();
  const reservation = new OperationBudget('slow').reserve(MiB).then(onReserved);
  await new OperationBudget('other').reserve(MiB);
  await yieldToEventLoop();
  expect(onReserved).not.toHaveBeenCalled();
  undeliveredBudget.release();
  await reservation;
  expect(onReserved).toHaveBeenCalledOnce();
});

test('a reservation fails with LIMIT_EXCEEDED after the wait timeout', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  await fillPool('stalled');
  const reservation = new OperationBudget('stalled').reserve(MiB);
  vi.advanceTimersByTime(POOL_WAIT_TIMEOUT_MS);
  await expect(reservation).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('a single read above the limit, such as an imported message, is allowed', async () => {
  const budget = new OperationBudget('importer');
  await budget.reserve(LIMITS.importSwipeBytes);
  await expect(budget.reserveResponse(2 * LIMITS.importSwipeBytes)).resolves.toBeUndefined();
});

test('concurrent operations all end, hold a bounded total, and leave the pool empty', async () => {
  const reads = fc.array(fc.record({ mebibytes: fc.nat(16), isEstimate: fc.boolean() }), { maxLength: 6 });
  const property = fc.asyncProperty(fc.array(reads, { maxLength: 20, size: 'max' }), async (operations) => {
    let [totalBytes, peakBytes] = [0, 0];
    async function runOperation(plannedReads: (typeof operations)[number]) {
      const budget = new OperationBudget('property');
      let ownBytes = 0;
      async function simulateLoad(byteCount: number) {
        ownBytes += byteCount;
        peakBytes = Math.max(peakBytes, (totalBytes += byteCount));
        await yieldToEventLoop();
        return byteCount;
      }
      await Promise.allSettled(
        plannedReads.map(({ mebibytes, isEstimate }) => {
          const byteCount = mebibytes * MiB;
          return isEstimate
            ? budget.read(
                byteCount,
                () => simulateLoad(byteCount),
                (size) => size,
              )
            : budget.reserve(byteCount).then(() => simulateLoad(byteCount));
        }),
      );
      const plannedBytes = plannedReads.reduce((sum, { mebibytes }) => sum + mebibytes * MiB, 0);
      expect(budget.error !== undefined).toBe(plannedBytes > LIMITS.operationBytes);
      budget.finish();
      if (!budget.error) await yieldToEventLoop();
      totalBytes -= ownBytes;
      budget.release();
    }
    await Promise.all(operations.map(runOperation));
    expect(peakBytes).toBeLessThanOrEqual(LIMITS.operationBytes + 3 * LIMITS.pendingResponseBytes);

    // The second is not the oldest, so it is admitted only if nothing else is held.
    const [first, second] = [new OperationBudget('property'), new OperationBudget('property')];
    await first.reserve(1);
    await second.reserve(LIMITS.pendingResponseBytes - 1);
    for (const budget of [first, second]) budget.release();
  });
  await fc.assert(property, { seed: 1 });
});
