// Finds the text of a source that a reader neither stored nor reported. It needs no knowledge of the format,
// so it also covers the fields that a producer adds later.
import { isObject, tryParseJson, type Json } from '../../lib/json.ts';

export type UnmappedText = { field: string; text: string };

/** The fields that hold identifiers, enum values and dates, which readers convert to structure. */
const STRUCTURAL_FIELD =
  /(?:^|_)(?:u?u?ids?|role|type|status|time|date|at)$|[a-z](?:I[dD]s?|Uuid|Type|Time|Date|At)$|^(?:sender|parent|children|current_node|timestamp|threadkeep|\$date|\$numberLong)$/;
const MAX_STRUCTURAL_LENGTH = 100;
/** Excludes numbers and booleans that a producer wrote as strings. */
const CONTENT_PATTERN = /^(?!(?:[-\d.]+|true|false)$)./is;

/** Calls `visit` with each trimmed string in `root` and the name of the field that holds it. */
function visitStrings(root: unknown, rootField: string, visit: (text: string, field: string) => void): void {
  const containers: [object, string][] = [];
  function visitValue(value: unknown, field: string): void {
    if (typeof value === 'string') visit(value.trim(), field);
    else if (typeof value === 'object' && value !== null && !ArrayBuffer.isView(value))
      containers.push([value, field]);
  }

  visitValue(root, rootField);
  for (let next = containers.pop(); next; next = containers.pop()) {
    const [container, field] = next;
    if (Array.isArray(container)) for (const item of container) visitValue(item, field);
    else for (const key in container) visitValue(container[key as never], key);
  }
}

export class ContentAudit {
  /** Maps each source string that is not yet accounted for to its field. */
  readonly #pendingFields = new Map<string, string>();

  addSource(value: Json, rootField = ''): void {
    visitStrings(value, rootField, (text, field) => {
      if (text.length > MAX_STRUCTURAL_LENGTH || !STRUCTURAL_FIELD.test(field))
        this.#pendingFields.set(text, field);
    });
  }

  /** Accounts for every string in `value`. */
  accept(value: unknown): void {
    visitStrings(value, '', (text) => this.#pendingFields.delete(text));
  }

  /** Returns the source strings that are neither accepted nor in `stored`. */
  findUnmapped(stored: object): UnmappedText[] {
    this.accept(stored);
    // A string of JSON, such as a tool's arguments, is stored if the strings inside it are.
    let hasExpanded = false;
    for (const [text, field] of this.#pendingFields) {
      const value = /^[[{"]/.test(text) ? tryParseJson(text) : undefined;
      if (!isObject(value) && !Array.isArray(value) && typeof value !== 'string') continue;
      this.#pendingFields.delete(text);
      this.addSource(value, field);
      hasExpanded = true;
    }
    if (hasExpanded) this.accept(stored);
    return [...this.#pendingFields]
      .filter(([text]) => CONTENT_PATTERN.test(text))
      .map(([text, field]) => ({ field, text }));
  }
}
