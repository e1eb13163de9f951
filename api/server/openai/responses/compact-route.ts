import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { createInputError } from '../../../lib/errors.ts';
import { LIMITS } from '../../../lib/limits.ts';
import type { Viewer } from '../../../lib/viewer.ts';
import { compactInput } from '../../../responses/compact.ts';
import { parseInput, readJson, sendJson } from '../../http/json.ts';
import type { RouteContext } from '../../http/route.ts';
import { resolveModel } from '../errors.ts';
import { parseModelId } from '../request.ts';
import { formatCompactionItem } from './compaction-item.ts';
import { INPUT_SCHEMA, parseItems } from './input.ts';
import { getPreviousSwipe } from './request.ts';
import { formatUsage, toUnixTime } from './resource.ts';

const BODY_SCHEMA = z.object({
  model: z.string(),
  input: INPUT_SCHEMA,
  previous_response_id: z.string().nullish(),
});

function formatSystemItem(text: string): object {
  const content = [{ type: 'input_text', text }];
  return { type: 'message', id: `msg_${randomUUID()}`, status: 'completed', role: 'system', content };
}

export async function handleCompaction({
  services,
  viewer,
  request,
  response,
}: RouteContext<Viewer>): Promise<void> {
  const body = parseInput(BODY_SCHEMA, await readJson(request, LIMITS.requestBytes));
  const previousId = body.previous_response_id;
  if (body.input.length === 0 && previousId == null)
    throw createInputError('input must not be empty.', 'input');
  const controller = new AbortController();
  response.once('close', () => controller.abort());
  const [input, model, previousSwipe] = await Promise.all([
    parseItems(services.db, viewer, body.input, 'input'),
    resolveModel(services.providers, parseModelId(body.model)),
    previousId == null ? undefined : getPreviousSwipe(services, viewer, previousId),
  ]);
  const { summary, systemTexts, usages } = await compactInput(services, viewer, {
    ...input,
    model,
    previousSwipe,
    signal: controller.signal,
  });
  sendJson(response, 200, {
    id: `resp_${randomUUID()}`,
    object: 'response.compaction',
    created_at: toUnixTime(new Date()),
    output: [...systemTexts.map(formatSystemItem), formatCompactionItem(summary)],
    usage: formatUsage(usages),
  });
}
