import { createInterface } from 'node:readline';
import { OperatorError } from '../lib/errors.ts';
import { runTask } from './run-task.ts';

/** Reads from standard input: an argument would appear in the shell history and the process list. */
async function readPassword(): Promise<string> {
  const isTerminal = process.stdin.isTTY;
  // Without an `output` stream, readline does not echo the input.
  const reader = createInterface({ input: process.stdin, terminal: isTerminal });
  const lines = reader[Symbol.asyncIterator]();

  async function promptForLine(prompt: string): Promise<string> {
    if (isTerminal) process.stderr.write(prompt);
    const line = await lines.next();
    if (isTerminal) process.stderr.write('\n');
    if (line.done) throw new OperatorError('No password was given, and nothing has changed.');
    return line.value;
  }

  try {
    const password = await promptForLine('New password: ');
    if (isTerminal && password !== (await promptForLine('Repeat the password: ')))
      throw new OperatorError('The passwords differ.');
    return password;
  } finally {
    reader.close();
  }
}

export async function runPasswordReset(email: string | undefined): Promise<void> {
  await runTask('resetPassword', { email, password: await readPassword() });
}
