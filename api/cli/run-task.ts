import { loadConfig } from '../config.ts';
import { DataDirLockedError } from '../db/open.ts';
import { scheduleImportJob } from '../jobs/schedule.ts';
import { readEnvironment } from '../lib/environment.ts';
import { createLogger } from '../lib/log.ts';
import { startServices, type Services } from '../services.ts';
import { sendTask } from './control.ts';
import { requireDatabase } from './require-database.ts';
import { performTask, type TaskInput, type TaskName } from './tasks.ts';

/** Runs a task in this process or, if a server has locked the embedded database, in that server. */
export async function runTask<Name extends TaskName>(name: Name, input: TaskInput<Name>): Promise<void> {
  const config = loadConfig(readEnvironment());
  // These tasks are useful before the server's first start, so they may create the database.
  if (name !== 'importFiles' && name !== 'checkModel') requireDatabase(config);
  let services: Services;
  try {
    services = await startServices(config, createLogger('warn'));
  } catch (error) {
    if (!(error instanceof DataDirLockedError)) throw error;
    return sendTask(config.dataDir, { name, input }, console.log);
  }
  try {
    if (name === 'importFiles') scheduleImportJob(services);
    await performTask(services, { name, input }, console.log);
  } finally {
    await services.stop();
  }
}
