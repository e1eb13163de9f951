// The worker thread that runs the embedded database. Requests and responses are PostgreSQL wire-protocol
// bytes.
import { parentPort, workerData } from 'node:worker_threads';
import { configureWasmTierUp } from './compiler.ts';
import { concatTransferableBytes } from './concat-bytes.ts';
import { DiskReserve } from './disk-reserve.ts';
import { startPglite } from './pglite.ts';

export type ToWorker = Uint8Array<ArrayBuffer> | 'close' | { excludedFileNodes: string[] };
export type FromWorker = Uint8Array | { crash: string };

const REFILL_INTERVAL_MS = 2000;

const port = parentPort!;
const reserve = new DiskReserve(workerData);

configureWasmTierUp();
const pglite = await startPglite(
  workerData,
  (reason) => {
    port.postMessage({ crash: reason } satisfies FromWorker);
    process.exit(1);
  },
  reserve,
);
reserve.refill();
setInterval(() => reserve.refill(), REFILL_INTERVAL_MS);

/** Posts exactly one response for `request`, after any commit in it is synced to disk. */
function handleRequest(request: Uint8Array<ArrayBuffer>): void {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  // Completes synchronously. The promise matters only for other file systems.
  void pglite.execProtocolRawStream(request, {
    syncToFs: false,
    onRawData: (bytes) => chunks.push(bytes.slice()),
  });
  const response = concatTransferableBytes(chunks);
  // Frees the buffers now. This thread rarely triggers garbage collection, so tens of megabytes would
  // accumulate.
  for (const { buffer } of [request, ...chunks]) buffer.transfer(0);
  port.postMessage(response, [response.buffer]);
}

port.on('message', (message: ToWorker) => {
  if (message === 'close') void pglite.close().then(() => process.exit(0));
  else if (message instanceof Uint8Array) handleRequest(message);
  else reserve.excludedFileNodes = message.excludedFileNodes;
});
