import { once } from 'node:events';
import { WebSocket } from 'ws';
import type { TestServer } from '../support/server.ts';

/** The settings that `readLiveHeapBytes` requires. */
export const INSPECTOR_SETTINGS = { NODE_OPTIONS: '--inspect=127.0.0.1:0' };

/** Collects the garbage of `server`'s main thread, and returns the size of the objects that remain. */
export async function readLiveHeapBytes(server: TestServer): Promise<number> {
  const socket = new WebSocket(/^Debugger listening on (\S+)/m.exec(server.output)![1]!);
  await once(socket, 'open');
  async function callMethod(method: string) {
    socket.send(JSON.stringify({ id: 1, method }));
    const [message] = await once(socket, 'message');
    return JSON.parse(String(message)).result;
  }
  await callMethod('HeapProfiler.collectGarbage');
  const { usedSize } = await callMethod('Runtime.getHeapUsage');
  socket.close();
  return usedSize;
}
