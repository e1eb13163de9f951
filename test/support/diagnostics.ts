import type { ModelCall } from './model-server.ts';

/** Matches the prompts of `threadkeep doctor`. */
export const DIAGNOSTIC_PROMPT = /^(Count from|Call get_locker_code|How many primes|Describe the capital)/;

/** Answers as a model that passes every check. */
export function answerDiagnosticPrompt(reply: ModelCall) {
  const { messages, tools, reasoning_effort, response_format } = reply.body;
  const result = messages.find(({ role }) => role === 'tool');
  if (result) reply.text('The code is ', result.content as string);
  else if (tools) reply.toolCall(tools[0].function.name, { locker: 7 });
  else if (reasoning_effort) reply.reasoning('Counting').text('6');
  else reply.text(...(response_format ? ['{"city":"Lisbon","isCoastal":true}'] : ['1 2', ' 3']));
}
