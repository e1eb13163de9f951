// Times every operation on a small and a large account, to find those that slow down with data size.
import { startOidcProvider } from '../accounts/oidc-provider.ts';
import type { ModelServer } from '../support/model-server.ts';
import { findFreePort } from '../support/postgres-cluster.ts';
import type { TestServer } from '../support/server.ts';
import { startMcpServers } from '../tools/support.ts';
import { startTranscriber, TRANSCRIPTION_MODEL } from '../voice/support.ts';
import { withServer, type Options } from './fixtures.ts';
import { waitUntilIdle } from './measure.ts';
import { launchBrowser } from './pages.ts';
import { formatNumber } from './report.ts';
import { populateAccount, type Account } from './sweep/account.ts';
import { ACCOUNT_SCENARIOS } from './sweep/account-scenarios.ts';
import { APPLICATION_SCENARIOS } from './sweep/application-scenarios.ts';
import { CHAT_SCENARIOS, COPY_SCENARIOS } from './sweep/chat-scenarios.ts';
import { CONTEXT_SCENARIOS } from './sweep/context-scenarios.ts';
import { MCP_SCENARIO } from './sweep/mcp-scenarios.ts';
import { COMMAND_SCENARIO, createPageScenario } from './sweep/page-and-cli-scenarios.ts';
import { createProbe, type Scenario } from './sweep/probe.ts';
import { printReport, type Timings } from './sweep/report.ts';
import { RESPONSE_SCENARIOS } from './sweep/response-scenarios.ts';
import { EXPORT_SCENARIO, ROUTE_SCENARIOS } from './sweep/route-scenarios.ts';
import { LARGE, LARGEST, QUICK, SMALL, type Size } from './sweep/size.ts';
import { scriptToolCalls } from './tool-calls.ts';
import { ALLOW_LOOPBACK, startWebhookSink } from './webhook-sink.ts';

/** Runs `scenarios` with `accounts` interleaved. A failed scenario is reported, and the others still run. */
async function runScenarios(scenarios: Scenario[], accounts: Account[], timings: Timings, quick: boolean) {
  for (const scenario of scenarios) {
    const { rounds = 7 } = scenario;
    try {
      for (let round = rounds > 1 ? -1 : 0; round < (quick ? 1 : rounds); round++) {
        for (const [index, account] of accounts.entries()) {
          const probe = createProbe(account, (subjects, detail, ms) => {
            if (round < 0) return;
            const name = [`\`${subjects[0]}\``, detail, scenario.detail].filter(Boolean).join(', ');
            if (!timings.has(name)) timings.set(name, { subjects, times: accounts.map(() => []) });
            timings.get(name)!.times[index]!.push(ms);
          });
          await scenario.execute(probe);
        }
      }
    } catch (error) {
      console.error(`A scenario failed (${scenario.detail ?? scenario.execute.name}):`, error);
      process.exitCode = 1;
    }
  }
}

export async function benchmarkSweep(options: Options) {
  const [mcp, sink, transcriber] = await Promise.all([
    startMcpServers({ local: undefined }),
    startWebhookSink(),
    startTranscriber(),
  ]);
  const settings = { ...ALLOW_LOOPBACK, MCP_CONFIG: mcp.file, DEFAULT_MODEL: undefined, TRANSCRIPTION_MODEL };
  const largeSize = options.quick ? QUICK : options.large ? LARGEST : LARGE;

  /** Starts a server, and passes `work` a function that populates it. */
  async function withAccountServer(
    size: Size,
    work: (prepareAccount: () => Promise<Account>) => Promise<void>,
  ) {
    const oidcProvider = await startOidcProvider();
    async function prepareAccount(server: TestServer, model: ModelServer) {
      scriptToolCalls(model);
      oidcProvider.registerClient(`${server.url}/auth/oidc/callback`);
      await transcriber.register(server.api);
      return populateAccount(server, size, sink.url, oidcProvider);
    }
    await withServer(options, (server, _pid, model) => work(() => prepareAccount(server, model)), {
      ...settings,
      ...oidcProvider.getServerSettings(await findFreePort()),
    });
    oidcProvider.close();
  }

  async function measureAccounts(accounts: Account[]) {
    const timings: Timings = new Map();
    const browser = await launchBrowser();
    const stages = [
      [...ROUTE_SCENARIOS, ...ACCOUNT_SCENARIOS],
      [...APPLICATION_SCENARIOS, ...CONTEXT_SCENARIOS, ...RESPONSE_SCENARIOS, MCP_SCENARIO],
      CHAT_SCENARIOS,
      [createPageScenario(browser)],
      [EXPORT_SCENARIO, ...COPY_SCENARIOS],
      [COMMAND_SCENARIO],
    ];
    for (const scenarios of stages) {
      await Promise.all(accounts.map(({ server }) => waitUntilIdle(server.process.pid!)));
      console.error(
        `${formatNumber(process.uptime())} s: stage ${stages.indexOf(scenarios) + 1} of ${stages.length}`,
      );
      await runScenarios(scenarios, accounts, timings, options.quick);
    }
    await browser.close();
    if (!printReport(timings, SMALL, largeSize)) process.exitCode = 1;
  }

  await withAccountServer(SMALL, (prepareSmall) =>
    withAccountServer(largeSize, async (prepareLarge) =>
      measureAccounts(await Promise.all([prepareSmall(), prepareLarge()])),
    ),
  );
  mcp.close();
  transcriber.close();
}
