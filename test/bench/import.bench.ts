// Measures the time and the memory of importing one long conversation, in the server and in its parser process.
import { readFileSync, statSync } from 'node:fs';
import { importFile } from './client.ts';
import { withServer, writeChatFile, type Options } from './fixtures.ts';
import { measureMs, readCpuMs, readMemoryMiB, waitUntilIdle } from './measure.ts';
import { formatNumber, formatTarget, startTable } from './report.ts';

/** The parser exits a few seconds after an import, so it is still running when the import is done. */
function findParserPid(serverPid: number) {
  return Number(readFileSync(`/proc/${serverPid}/task/${serverPid}/children`, 'utf8'));
}

export async function benchmarkImport(options: Options) {
  const printRow = startTable(
    'Importing one conversation',
    'Messages',
    'Time',
    'CPU: server; parser',
    'Server: idle; peak',
    'Parser: peak',
    'Both, above idle',
    'Target',
  );
  for (const messageCount of options.large ? [300_000] : options.quick ? [30_000] : [30_000, 90_000]) {
    const path = await writeChatFile(messageCount);
    await withServer(options, async (server, pid) => {
      await waitUntilIdle(pid);
      const [idleMiB, idleCpuMs] = [readMemoryMiB(pid).now, readCpuMs(pid)];
      const durationMs = await measureMs(() => importFile(server.url, path));
      const parserPid = findParserPid(pid);
      const [serverMiB, parserMiB] = [readMemoryMiB(pid).peak, readMemoryMiB(parserPid).peak];
      const addedMiB = serverMiB - idleMiB + parserMiB;
      printRow(
        `${formatNumber(messageCount)} (${formatNumber(statSync(path).size / 1e6)} MB)`,
        `${formatNumber(durationMs / 1000)} s`,
        `${formatNumber((readCpuMs(pid) - idleCpuMs) / 1000)} s; ${formatNumber(readCpuMs(parserPid) / 1000)} s`,
        `${formatNumber(idleMiB)}; ${formatNumber(serverMiB)} MiB`,
        `${formatNumber(parserMiB)} MiB`,
        `${formatNumber(addedMiB)} MiB`,
        formatTarget(addedMiB, 200, ' MiB'),
      );
    });
  }
}
