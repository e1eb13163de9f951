// The delta encoding of chatgpt.com: `c` selects a document, `p` is a JSON pointer into it, `o` is the
// operation and `v` is its value. An omitted `c`, `p` or `o` is inherited from the previous delta.
import { isObject, toObjects, type Json, type JsonObject } from '../lib/json.ts';
import { assertAtMost, LIMITS } from '../lib/limits.ts';

type Container = JsonObject | Json[];

const UNSAFE_KEYS = new Set(['__proto__', 'constructor', 'prototype']);
/** Both limits are far above the values in real streams. */
const MAX_POINTER_LENGTH = 300;
const MAX_BATCH_DEPTH = 8;

/** Returns true if `key` may be written in `container`. An array index can be at most the array's length. */
function isWritableKey(container: Json | undefined, key: string): container is Container {
  if (Array.isArray(container)) return /^(0|[1-9]\d*)$/.test(key) && Number(key) <= container.length;
  return isObject(container) && !UNSAFE_KEYS.has(key);
}

function getValue(container: Json | undefined, key: string): Json | undefined {
  return isWritableKey(container, key) && Object.hasOwn(container, key)
    ? (container as JsonObject)[key]
    : undefined;
}

function appendValue(target: Json | undefined, value: Json): Json {
  if (target == null) return value;
  if (typeof target === 'string') return typeof value === 'string' ? target + value : target;
  if (Array.isArray(target)) for (const item of [value].flat()) target.push(item);
  else if (isObject(target) && isObject(value)) {
    for (const [key, item] of Object.entries(value)) if (isWritableKey(target, key)) target[key] = item;
  }
  return target;
}

export class PatchedDocuments {
  /**
   * Documents by `c`, in order of creation. Each is wrapped as `{ root }`, so that a delta can replace it.
   */
  readonly #wrappers = new Map<Json, JsonObject>();
  #previousDelta: JsonObject = { c: 0, p: '', o: 'add' };
  #rewrittenLength = 0;

  get documents(): JsonObject[] {
    return toObjects([...this.#wrappers.values()].map(({ root }) => root ?? null));
  }

  apply(delta: JsonObject): void {
    const { c = this.#previousDelta.c!, o = this.#previousDelta.o!, v } = delta;
    // A `patch` batch cannot apply to a string, so it does not inherit `p` from another kind of operation.
    const { p = o === 'patch' && this.#previousDelta.o !== 'patch' ? '' : this.#previousDelta.p! } = delta;
    this.#previousDelta = { c, p, o };
    const wrapper = this.#wrappers.getOrInsert(c, {});
    this.#applyOperation(wrapper, 'root', { p, o, v: v ?? null }, 0);
  }

  /** Ignores an operation that is invalid or whose target is missing. */
  #applyOperation(
    wrapper: JsonObject,
    base: string,
    { p = '', o, v = null }: JsonObject,
    depth: number,
  ): void {
    if (typeof p !== 'string' || base.length + p.length > MAX_POINTER_LENGTH || depth > MAX_BATCH_DEPTH)
      return;
    if (o === 'patch') {
      for (const operation of toObjects(v)) this.#applyOperation(wrapper, base + p, operation, depth + 1);
      return;
    }
    const keys = (base + p).split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const key = keys.pop()!;
    const container = keys.reduce<Json | undefined>(getValue, wrapper);
    if (!isWritableKey(container, key)) return;
    const properties = container as JsonObject;
    if (o === 'add' || o === 'replace') properties[key] = v;
    else if (o === 'append') properties[key] = appendValue(getValue(container, key), v);
    else if (o === 'remove' || o === 'truncate')
      this.#truncateOrRemove(container, key, o === 'remove' ? undefined : v);
  }

  /** Truncates `container[key]` to `length`, or removes it if `length` is undefined. */
  #truncateOrRemove(container: Container, key: string, length: Json | undefined): void {
    const target = getValue(container, key);
    const copiedValue = length === undefined ? container : target;
    // Unlike other operations, these take time proportional to the target's length, so their total is
    // limited.
    this.#rewrittenLength +=
      typeof copiedValue === 'string' || Array.isArray(copiedValue) ? copiedValue.length : 0;
    assertAtMost('The capture', this.#rewrittenLength, LIMITS.captureRewrites, 'rewritten characters');
    if (length === undefined) {
      if (Array.isArray(container)) container.splice(Number(key), 1);
      else delete container[key];
    } else if (typeof length === 'number' && (typeof target === 'string' || Array.isArray(target))) {
      (container as JsonObject)[key] = target.slice(0, length);
    }
  }
}
