export type ErrorCode =
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'BAD_USER_INPUT'
  | 'CONFLICT'
  | 'LIMIT_EXCEEDED'
  | 'RATE_LIMITED'
  | 'CURSOR_EXPIRED'
  | 'PROVIDER_ERROR'
  | 'INTERNAL';

export interface ApiErrorOptions extends ErrorOptions {
  inputPath?: string;
}

/** An error whose message is returned to the caller. Any other error is logged and masked. */
export class ApiError extends Error {
  readonly code: ErrorCode;
  /** The argument that caused the error, such as `messages[3].text`. In a mutation it is relative to `input`. */
  readonly inputPath: string | undefined;

  constructor(code: ErrorCode, message: string, options?: ApiErrorOptions) {
    super(message, options);
    this.code = code;
    this.inputPath = options?.inputPath;
  }
}

const MAX_QUOTED_LENGTH = 100;

/** Formats a caller's `value` for an error message, truncated to `MAX_QUOTED_LENGTH` characters. */
export function quoteValue(value: string): string {
  return JSON.stringify(value.length > MAX_QUOTED_LENGTH ? `${value.slice(0, MAX_QUOTED_LENGTH)}…` : value);
}

/** Also used for another user's object, so that the error does not reveal that it exists. */
export function createNotFoundError(entityName: string, id?: string): ApiError {
  return new ApiError(
    'NOT_FOUND',
    `No ${entityName}${id === undefined ? '' : ` with id ${quoteValue(id)}`} was found.`,
  );
}

export function createInputError(message: string, inputPath?: string): ApiError {
  return new ApiError('BAD_USER_INPUT', message, { inputPath });
}

/** Returns true if `error` has the code `INTERNAL`, such as a lost database connection, and can be retried. */
export function isTransientError(error: unknown): boolean {
  return error instanceof ApiError && error.code === 'INTERNAL';
}

/** Ends a command with its message as a one-line instruction for the operator, and no stack trace. */
export class OperatorError extends Error {}
