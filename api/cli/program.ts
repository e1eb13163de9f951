// Each action imports its command's module, so that no command loads another's dependencies.
import { resolve } from 'node:path';
import { Command } from 'commander';
import { OperatorError } from '../lib/errors.ts';
import { relaunchWithSemiSpaceLimit } from '../lib/heap.ts';
import { MIN_NODE_VERSION, VERSION } from '../lib/package.ts';
import type { RestoreOptions } from './restore.ts';

/** npm only warns about `engines`, and an older Node.js would fail in the middle of a request. */
function assertNodeVersion(): void {
  if (parseInt(process.versions.node) >= MIN_NODE_VERSION) return;
  throw new OperatorError(`Threadkeep needs Node ${MIN_NODE_VERSION} or later; found ${process.version}.`);
}

export function createProgram(): Command {
  const program = new Command('threadkeep')
    .version(VERSION, '-v, --version', 'Show the version')
    .helpOption('-h, --help', 'Show this help')
    .helpCommand('help [COMMAND]', "Show a command's options")
    .addHelpText(
      'afterAll',
      '\nSettings come from the environment, or from .env in the working directory. See docs/settings.md.',
    )
    .enablePositionalOptions()
    .showSuggestionAfterError(false)
    .configureOutput({
      outputError: (message, write) =>
        write(`${message.replace(/\.?\n$/, '')}. Run \`threadkeep --help\`.\n`),
    })
    .hook('preAction', assertNodeVersion);

  program
    .command('serve')
    .description('Serve the API and the web client')
    .action(async () => {
      relaunchWithSemiSpaceLimit();
      await (await import('./serve.ts')).runServer();
    });

  program
    .command('import')
    .description("Import conversations from other products' exports, or Threadkeep's own")
    .argument('<FILE...>', 'Files, zip archives or directories')
    .option('--time-zone <ZONE>', "The IANA time zone of times that have none (default: this computer's)")
    .option('--user <EMAIL>', 'The user to import them for (default: the owner)')
    .action(async (files: string[], options: { user?: string; timeZone?: string }) => {
      const { runTask } = await import('./run-task.ts');
      const { user, timeZone = Temporal.Now.timeZoneId() } = options;
      await runTask('importFiles', { paths: files.map((file) => resolve(file)), timeZone, email: user });
    });

  program
    .command('export')
    .description('Write one conversation or swipe to a file or, with no ID, the account to a zip archive')
    .argument('[ID]')
    .option('--format <FORMAT>', 'threadkeep, markdown, sillytavern or openai', 'threadkeep')
    .option('--output <PATH>', 'A new file, or an existing directory', '.')
    .option('--user <EMAIL>', 'The user whose conversations to export (default: the owner)')
    .action(async (id: string | undefined, options: { format: string; output: string; user?: string }) => {
      const { runTask } = await import('./run-task.ts');
      const { format, output, user } = options;
      await runTask('exportToFile', { id, format, output: resolve(output), email: user });
    });

  program
    .command('backup')
    .description('Save all data to a new file, whether or not the server is running')
    .argument('<FILE>')
    .action(async (file: string) => (await import('./backup.ts')).runBackup(file));

  program
    .command('restore')
    .description('Load a backup while the server is stopped')
    .argument('<FILE>')
    .option('--replace', 'Erase the existing data')
    .option('--secret-file <PATH>', 'A file with the APP_SECRET that was in use when the backup was made')
    .action(async (file: string, options: RestoreOptions) =>
      (await import('./restore.ts')).runRestore(file, options),
    );

  program
    .command('reset-password')
    .description("Set a user's password (default: the owner's) from a prompt or standard input")
    .argument('[EMAIL]')
    .action(async (email?: string) => (await import('./reset-password.ts')).runPasswordReset(email));

  program
    .command('doctor')
    .description('Check a model (default: the default model) with five small requests to its provider')
    .argument('[MODEL]', 'A model id, as provider/model')
    .action(async (modelId?: string) => (await import('./run-task.ts')).runTask('checkModel', { modelId }));

  return program;
}
