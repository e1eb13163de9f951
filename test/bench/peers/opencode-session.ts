import type { Chat } from './chat.ts';
import { VERSIONS } from './install.ts';

export const SESSION_ID = 'ses_bench';
export const MODEL = { providerID: 'bench', modelID: 'scripted' };

/** opencode's ids sort by time. Zero-padding makes these sort before any id that it generates. */
const formatId = (kind: string, index: number) => `${kind}_${String(index).padStart(26, '0')}`;

export function buildTextPart(index: number, text: string) {
  return {
    id: formatId('prt', index),
    messageID: formatId('msg', index),
    sessionID: SESSION_ID,
    type: 'text',
    text,
  };
}

/**
 * Serialises the chat for `opencode import`. opencode has no swipes, so only the selected text is included.
 */
export function buildSessionExport({ messages }: Chat, directory: string) {
  const reply = {
    ...MODEL,
    role: 'assistant',
    mode: 'build',
    finish: 'stop',
    path: { cwd: directory, root: '/' },
    cost: 0,
    tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } },
  };
  const time = { created: Date.now(), updated: Date.now() };
  return JSON.stringify({
    info: {
      id: SESSION_ID,
      projectID: 'global',
      slug: 'bench',
      title: 'Bench',
      version: VERSIONS['opencode-ai'],
      directory,
      time,
    },
    messages: messages.map(({ is_user, mes, send_date }, index) => {
      const createdAt = Date.parse(send_date);
      const roleFields = is_user
        ? { role: 'user', model: MODEL, time: { created: createdAt } }
        : {
            ...reply,
            parentID: formatId('msg', index - 1),
            time: { created: createdAt, completed: createdAt },
          };
      return {
        info: { ...roleFields, id: formatId('msg', index), sessionID: SESSION_ID, agent: 'build' },
        parts: [buildTextPart(index, mes)],
      };
    }),
  });
}
