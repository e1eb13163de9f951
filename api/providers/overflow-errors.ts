// Recognizes context overflow errors, for which providers share no error code. An error that is not
// recognized here is still probed with a smaller prompt: see `api/context/overflow.ts`.

/** The `code` or `type` of OpenAI, llama.cpp, Anthropic and GitHub Copilot. */
const OVERFLOW_LABEL =
  /context_(length|window)_exceeded|exceed_context_size|request_too_large|max_prompt_tokens/i;

/** Unambiguous at any status. A request that is too large for a rate limit also never succeeds unchanged. */
const OVERFLOW_PHRASE =
  /exceeds? (the )?(available )?context|maximum (context|prompt) length|(prompt|input) (is )?too long|reduce the length of the messages|too large for model|request too large/i;

/** Any other wording is recognized by naming a size limit of the input together with a comparison. */
const INPUT_LIMIT =
  /context.(length|window|size|limit)|model.{0,3} (token limit|length)|(input|prompt).(length|token)/i;
const COMPARISON = /exceed|(longer|greater|larger|more) than|too (long|large|many)|range of/i;

/** `labels` contains the error's `type` and `code`, and `reason` its message. */
export function isOverflowError(status: number, labels: string, reason: string): boolean {
  if (status === 413 || OVERFLOW_LABEL.test(`${labels} ${reason}`) || OVERFLOW_PHRASE.test(reason))
    return true;
  // Rate limit errors also compare a token count with a limit.
  const isRateLimit = status === 429 || /rate.limit|quota/i.test(`${labels} ${reason}`);
  return !isRateLimit && INPUT_LIMIT.test(reason) && COMPARISON.test(reason);
}
