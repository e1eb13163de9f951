import { createPortableId } from '../providers/tool-calls.ts';

const MAX_NAME_LENGTH = 64;
/** Excludes `__` and a trailing `_`, so that the separator in `server__tool` is unambiguous. */
const VALID_SERVER_NAME = /^[a-z][a-z\d-]*(_[a-z\d-]+)*$/i;
const VALID_TOOL_NAME = /^[\w-]+$/;

/**
 * Returns a name that every provider accepts. Permissions are stored by it, so it depends on no other tool.
 */
export function buildToolName(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  if (VALID_SERVER_NAME.test(server) && VALID_TOOL_NAME.test(tool) && name.length <= MAX_NAME_LENGTH)
    return name;
  const suffix = `_${createPortableId(JSON.stringify([server, tool]))}`;
  // `prefix` contains no `__`, so it cannot collide with an unmodified `server__tool` name.
  const prefix = name.replace(/[^a-z\d-]+/gi, '_').replace(/^(?![a-z])_?/i, 'tool_');
  return prefix.slice(0, MAX_NAME_LENGTH - suffix.length).replace(/_$/, '') + suffix;
}
