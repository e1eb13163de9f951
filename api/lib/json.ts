export type Json = string | number | boolean | null | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Returns undefined if `source` is not JSON, such as `[DONE]` or a truncated event. */
export function tryParseJson(source: string): Json | undefined {
  try {
    return JSON.parse(source) as Json;
  } catch {
    return undefined;
  }
}

function stringifyIteratively(root: unknown): string {
  const isContainer = (value: unknown): value is object =>
    typeof value === 'object' && value !== null && !(value instanceof Date);
  const toItem = (value: unknown): object | string =>
    isContainer(value) ? value : JSON.stringify(value ?? null);
  const output: string[] = [];
  // A string on the stack is finished JSON text, and an object is a container that is not yet expanded.
  const stack = [toItem(root)];
  for (let item = stack.pop(); item !== undefined; item = stack.pop()) {
    if (typeof item === 'string') {
      output.push(item);
      continue;
    }
    const isArray = Array.isArray(item);
    const members = Object.entries(item).filter(([, value]) => isArray || value !== undefined);
    output.push(isArray ? '[' : '{');
    stack.push(isArray ? ']' : '}');
    for (const [index, [key, value]] of [...members.entries()].reverse())
      stack.push(toItem(value), `${index > 0 ? ',' : ''}${isArray ? '' : `${JSON.stringify(key)}:`}`);
  }
  return output.join('');
}

/** `JSON.stringify` for JSON values and dates at any depth. PostgreSQL stores deeper JSON than V8's stack allows. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return stringifyIteratively(value);
  }
}

/** Returns a string unchanged, and any other value as JSON. For tool arguments and results. */
export function toJsonString(value: Json): string {
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** Returns true if `value` nests more than `maxDepth` arrays or objects. Recursion stops at `maxDepth`. */
export function exceedsDepth(value: Json | undefined, maxDepth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return maxDepth === 0 || Object.values(value).some((item) => exceedsDepth(item, maxDepth - 1));
}

// Accessors for external JSON, in which any field can be missing, null or of an unexpected type.

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function toObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function toArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function toObjects(value: Json | undefined): JsonObject[] {
  return toArray(value).filter(isObject);
}

/** Returns undefined for the empty string too, so that `??` selects the first non-empty field. */
export function toText(value: Json | undefined): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value ? value : undefined;
}

export function toCount(value: Json | undefined): number | undefined {
  const number = Number(toText(value));
  return number >= 0 && number < 2 ** 31 - 1 ? Math.round(number) : undefined;
}

export function toBoolean(value: Json | undefined): boolean {
  return value === true || value === 1 || (typeof value === 'string' && value.toLowerCase() === 'true');
}

export function omitKeys(record: JsonObject, ...keys: string[]): JsonObject {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}
