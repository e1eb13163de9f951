import { resetPassword } from '../accounts/passwords.ts';
import { takeSnapshot } from '../backup/snapshot.ts';
import type { Services } from '../services.ts';
import { checkModel } from './doctor-task.ts';
import { exportToFile } from './export-task.ts';
import { importFiles } from './import-task.ts';
import type { Print } from './task-support.ts';

/**
 * The parts of commands that need the database. A task may run in the server's process, so its input must be
 * JSON with absolute paths, and it reports only through `print` or by throwing.
 */
const TASKS = {
  importFiles,
  exportToFile,
  checkModel,
  snapshot: ({ db, config }: Services, { directory }: { directory: string }) =>
    takeSnapshot(db, config.dataDir, directory),
  async resetPassword(services: Services, input: { password: string; email?: string }, print: Print) {
    const email = await resetPassword(services.db, input.password, input.email);
    print(`${email} has a new password, and is signed out everywhere.`);
  },
};

export type TaskName = keyof typeof TASKS;
export type TaskInput<Name extends TaskName> = Parameters<(typeof TASKS)[Name]>[1];

export interface TaskCall {
  name: TaskName;
  input: unknown;
}

export function performTask(services: Services, { name, input }: TaskCall, print: Print): Promise<void> {
  return TASKS[name](services, input as never, print);
}
