import path from 'node:path';
import { z } from 'zod';
import { readSettingsFile } from '../lib/environment.ts';
import { OperatorError } from '../lib/errors.ts';
import { describeIssue } from '../lib/validation-messages.ts';

const STRING_RECORD = z.record(z.string(), z.coerce.string()).default({});

const SERVER_SCHEMA = z
  .object({
    type: z.enum(['stdio', 'http', 'streamable-http', 'streamableHttp'], 'use stdio or http').optional(),
    disabled: z.boolean().optional(),
    command: z.string().min(1).optional(),
    args: z.array(z.string()).default([]),
    env: STRING_RECORD,
    cwd: z.string().default('.'),
    url: z
      .url({ protocol: /^https?$/, error: 'use an address that starts with http:// or https://' })
      .optional(),
    headers: STRING_RECORD,
  })
  .refine(({ command, url }) => !command !== !url, 'give either a command or a url');

const FILE_SCHEMA = z.object({ mcpServers: z.record(z.string(), SERVER_SCHEMA) });

export type ServerSettings = z.output<typeof SERVER_SCHEMA> & { name: string };

export interface ToolSettings {
  servers: ServerSettings[];
  timeoutMs: number;
}

function readJson(file: string): unknown {
  try {
    return JSON.parse(readSettingsFile(file));
  } catch (error) {
    if (error instanceof OperatorError) throw error;
    // `message` is not passed on: a syntax error can quote the file, which contains secrets.
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code
      ? `cannot be read (${code})`
      : `is not valid JSON${message.match(/ at position \d+/)?.[0] ?? ''}`;
    throw new OperatorError(`MCP_CONFIG names ${file}, which ${reason}.`);
  }
}

/** Reads the MCP_CONFIG `file`, the only source of commands and URLs for tool servers. */
export function readServerSettings(file: string): ServerSettings[] {
  const parseResult = FILE_SCHEMA.safeParse(readJson(file), { error: describeIssue });
  if (!parseResult.success) {
    const descriptions = parseResult.error.issues.map(
      (issue) => `${issue.path.join('.')}: ${issue.message}.`,
    );
    throw new OperatorError(`MCP_CONFIG names ${file}, which is invalid. ${descriptions.join(' ')}`);
  }
  return Object.entries(parseResult.data.mcpServers)
    .filter(([, { disabled }]) => !disabled)
    .map(([name, server]) => ({ ...server, name, cwd: path.resolve(path.dirname(file), server.cwd) }));
}
