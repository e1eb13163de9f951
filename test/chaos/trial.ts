import { setTimeout as sleep } from 'node:timers/promises';
import { waitUntil } from '../support/api.ts';
import type { TestServer } from '../support/server.ts';
import { auditTrial } from './audit.ts';
import { runChatActor } from './chat-actor.ts';
import { Client, EVENTS } from './client.ts';
import { generateFaultSequence, type Fault } from './faults.ts';
import { Observations } from './observations.ts';
import type { Random } from './random.ts';
import { runResponseActor } from './response-actor.ts';
import { readStoredState } from './stored.ts';
import { runToolActor } from './tool-actor.ts';
import { createToolAssistant } from './tool-endpoint.ts';

const ACTORS = [
  runChatActor,
  runChatActor,
  runChatActor,
  runChatActor,
  runToolActor,
  runToolActor,
  runResponseActor,
  runResponseActor,
];
const FEED_SUBSCRIBER_COUNT = 3;
/** The documented time within which the replies of a crashed instance are ended. */
const DRAIN_TIMEOUT_MS = 20_000;
const RECOVERY_TIMEOUT_MS = 120_000;

export interface Trial {
  name: string;
  servers: TestServer[];
  faults: Record<string, Fault>;
  count: number;
  /** No fault is injected after this time, so that the audit also runs on a slow machine. */
  deadline: number;
  random: Random;
}

/** Resolves once a reply started after this call has streamed text, so that every fault occurs under load. */
function waitForNewReply({ replySubscriptions }: Observations) {
  const previousCount = replySubscriptions.length;
  return waitUntil(
    () => replySubscriptions.slice(previousCount).some(({ events }) => events.at(-1)?.text),
    RECOVERY_TIMEOUT_MS,
  );
}

/** Resolves once each kind of application work has occurred, which a short run does not otherwise guarantee. */
function waitForApplicationWork({ endpointCalls, writes, responseStreams }: Observations) {
  return waitUntil(
    () =>
      endpointCalls.length > 0 &&
      writes.some(({ name, payload }) => name === 'submitToolResult' && payload) &&
      responseStreams.some(({ resumeCount }) => resumeCount > 0),
    RECOVERY_TIMEOUT_MS,
  );
}

/** Injects faults into `servers` under load, waits for pending operations, and audits the stored state. */
export async function runTrial({ name, servers, faults, count, deadline, random }: Trial) {
  const observations = new Observations();
  const client = new Client(servers, observations, random.fork('client'));
  const assistantId = await createToolAssistant(servers[0]!.api, observations, random.fork('endpoint'));
  const { eventCursor } = await servers[0]!.api.query('{ eventCursor }');
  for (let feed = 0; feed < FEED_SUBSCRIBER_COUNT; feed++) {
    void client.subscribe(EVENTS, { after: eventCursor }, (observations.feeds[feed] = []));
  }
  const load = new AbortController();
  for (const [index, runActor] of ACTORS.entries()) {
    let keyCount = 0;
    const createKey = () => `actor${index}-${keyCount++}`;
    const actorRun = runActor({
      client,
      random: random.fork(index),
      assistantId,
      createKey,
      signal: load.signal,
    });
    client.track(actorRun.catch((error: unknown) => observations.unexpectedErrors.push(String(error))));
  }

  function assertServersRunning() {
    const exitedServer = servers.find(({ process }) => process.exitCode !== null || process.signalCode);
    if (exitedServer) throw new Error(`A server exited unexpectedly:\n${exitedServer.output}`);
  }

  let faultCount = 0;
  for (const kind of generateFaultSequence(Object.keys(faults), count, random)) {
    if (Date.now() > deadline) break;
    await waitForNewReply(observations).finally(assertServersRunning);
    await sleep(random.between(0, 800));
    console.error(`${name}: ${++faultCount} of ${count}, ${kind}`);
    await faults[kind]!(random.pick(servers), random);
  }
  await waitForNewReply(observations).finally(assertServersRunning);
  await waitForApplicationWork(observations).finally(assertServersRunning);
  load.abort();

  // A timeout is ignored here, because the audit reports unfinished operations.
  const drainDeadline = Date.now() + DRAIN_TIMEOUT_MS;
  await waitUntil(() => client.pending.size === 0, DRAIN_TIMEOUT_MS).catch(() => {});
  const storedState = await readStoredState(
    servers[0]!.api,
    eventCursor,
    observations.responseStreams,
    drainDeadline,
  );
  await waitUntil(
    () => observations.feeds.every((feed) => feed.length >= storedState.events.length),
    5000,
  ).catch(() => {});
  client.close();
  assertServersRunning();
  for (const error of new Set(observations.unexpectedErrors)) console.error(`${name}: ${error}`);
  const { checked, ...counts } = auditTrial(observations, storedState);
  return { name, skipped: count - faultCount, checked: { faults: faultCount, ...checked }, ...counts };
}
