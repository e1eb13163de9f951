import { OperatorError } from '../lib/errors.ts';
import { demoModel } from '../providers/demo.ts';
import { diagnoseModel } from '../providers/diagnostics.ts';
import type { Services } from '../services.ts';
import type { Print } from './task-support.ts';

/** Prints one line for each check, and throws if any check failed. */
export async function checkModel(
  { providers }: Services,
  { modelId }: { modelId?: string },
  print: Print,
): Promise<void> {
  const model = await providers.resolveModel(modelId ?? null);
  if (model === demoModel)
    throw new OperatorError(`${model.id} has no provider to check. See docs/models.md to add a provider.`);

  print(`Checking ${model.id}`);
  const failedChecks: string[] = [];
  for await (const { name, status, detail } of diagnoseModel(model)) {
    // `detail` can quote the model or the provider, whose text must not control the terminal.
    print(`${status.padEnd(8)} ${name.padEnd(18)} ${detail.replace(/\p{Cc}+/gu, ' ')}`);
    if (status === 'failed') failedChecks.push(name);
  }
  if (failedChecks.length > 0) throw new OperatorError(`Failed checks: ${failedChecks.join(', ')}.`);
}
