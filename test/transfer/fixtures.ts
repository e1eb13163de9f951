// Small exports in each format, with the irregularities of real ones.
import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';

export const toJsonl = (lines: unknown[]) => lines.map((line) => JSON.stringify(line)).join('\n');

export function createZip(entries: Record<string, string | Buffer>, options = { compress: true }) {
  const archive = new yazl.ZipFile();
  for (const [path, content] of Object.entries(entries))
    archive.addBuffer(Buffer.from(content), path, options);
  archive.end();
  return buffer(archive.outputStream);
}

const formatMinute = (minute: number) => new Date(Date.UTC(2025, 2, 1, 9, minute)).toISOString();

export const createUserLine = (mes: string, minute: number, fields = {}) => ({
  name: 'Ana',
  is_user: true,
  is_system: false,
  send_date: formatMinute(minute),
  mes,
  extra: {},
  ...fields,
});
export const createReplyLine = (mes: string, minute: number, fields = {}) =>
  createUserLine(mes, minute, { name: 'Tern', is_user: false, ...fields });

export const sillyTavernHeader = {
  user_name: 'unused',
  character_name: 'unused',
  chat_metadata: { integrity: 'c1', note_prompt: 'Be brief' },
};
export const sillyTavernLines = [
  sillyTavernHeader,
  createReplyLine('Welcome, Ana.', 0, {
    send_date: 'March 1, 2025 12:05am',
    swipe_id: 0,
    swipes: ['Welcome, {{user}}.', 'You again?'],
    swipe_info: [{ extra: {} }, { extra: {} }],
  }),
  createUserLine('Which way is north?', 1, { send_date: 1740819660000, force_avatar: 'ana.png' }),
  createReplyLine('<details>compass</details>', 2, {
    name: 'SillyTavern System',
    is_system: true,
    extra: { tool_invocations: [{ id: 't1', name: 'compass', parameters: '{"at":"pier"}', result: '12°' }] },
  }),
  createReplyLine('Uphill.', 3, {
    gen_started: formatMinute(2),
    gen_finished: formatMinute(3),
    extra: { model: 'm2', reasoning: 'The hill is north.', plugin: { depth: 7 } },
    swipe_id: 2,
    swipes: ['Left.', 'Uphill.', 'Uphill.'],
    swipe_info: [
      { send_date: '2025-3-1 @09h 02m 10s 5ms', extra: { model: 'm1' } },
      { send_date: formatMinute(2), extra: {} },
      { send_date: formatMinute(3), extra: { model: 'm2' } },
    ],
  }),
  createReplyLine('Fog rolls in.', 4, { name: 'System', extra: { type: 'narrator' } }),
  createUserLine('Never mind.', 5, { is_system: true, swipes: [], swipe_id: 0 }),
];

export function createChatGptNode(
  id: string,
  parent: string | null,
  role: string,
  content: string | object,
  fields = {},
) {
  const body = typeof content === 'string' ? { content_type: 'text', parts: [content] } : content;
  return { id, parent, message: { id, author: { role }, content: body, ...fields } };
}

export function createChatGptChat(id: string, current: string | null, nodes: { id: string }[]) {
  const mapping = Object.fromEntries(nodes.map((node) => [node.id, node]));
  return { title: `Chat ${id}`, id, create_time: 1740819600.5, current_node: current, mapping };
}

const imagePart = { content_type: 'image_asset_pointer', asset_pointer: 'sediment://file_00aa' };
const citation = '\uE200cite\uE202turn0search1\uE201';
export const chatGpt = createChatGptChat('g1', 'answer', [
  createChatGptNode('answer', 'result', 'assistant', `It is a heron.${citation}\uE203`, {
    metadata: {
      model_slug: 'gpt-x',
      content_references: [{ matched_text: citation, alt: ' ([Birds](https://birds.example))' }],
    },
  }),
  { id: 'root', parent: null, message: null } as { id: string },
  createChatGptNode('rules', 'root', 'user', {
    content_type: 'user_editable_context',
    user_instructions: 'No jokes',
  }),
  createChatGptNode('ask', 'rules', 'user', {
    content_type: 'multimodal_text',
    parts: [imagePart, 'What bird is this?'],
  }),
  createChatGptNode(
    'think',
    'ask',
    'assistant',
    { content_type: 'thoughts', thoughts: [{ summary: 'Long legs' }] },
    { create_time: 1740819601 },
  ),
  createChatGptNode(
    'call',
    'think',
    'assistant',
    { content_type: 'code', text: 'search("waders")' },
    { recipient: 'web' },
  ),
  createChatGptNode('result', 'call', 'tool', { content_type: 'execution_output', text: 'heron, egret' }),
  createChatGptNode('retry', 'ask', 'assistant', 'A stork.', {
    create_time: 1740819700,
    metadata: { finish_details: { type: 'interrupted' } },
  }),
]);

export const claude = {
  uuid: 'k1',
  name: 'Bread',
  current_leaf_message_uuid: 'b',
  chat_messages: [
    {
      uuid: 'a',
      sender: 'human',
      text: 'Scale this',
      created_at: '2025-03-01T09:00:00.123456Z',
      parent_message_uuid: '00000000-0000-4000-8000-000000000000',
      attachments: [{ file_name: 'recipe.txt', extracted_content: '500 g flour' }],
    },
    {
      uuid: 'b',
      sender: 'assistant',
      parent_message_uuid: 'a',
      text: 'a flattened copy',
      content: [
        { type: 'thinking', thinking: 'Double it.' },
        { type: 'text', text: 'One moment.' },
        { type: 'tool_use', name: 'repl', input: { code: '500*2' } },
        { type: 'tool_result', name: 'repl', content: [{ type: 'text', text: '1000' }] },
        { type: 'text', text: 'Use a kilo.' },
        { type: 'hologram', shape: 'loaf' },
      ],
    },
    {
      uuid: 'c',
      sender: 'assistant',
      parent_message_uuid: 'a',
      text: '<antThinking>Hm.</antThinking>More flour.',
    },
  ],
};

export const libreChat = {
  conversationId: 'l1',
  title: 'Tides',
  options: { promptPrefix: 'You are a pilot.' },
  messages: [
    {
      messageId: 'a',
      parentMessageId: '00000000-0000-0000-0000-000000000000',
      isCreatedByUser: true,
      text: 'High tide?',
      children: [
        { messageId: 'b', isCreatedByUser: false, text: 'At six', unfinished: true },
        {
          messageId: 'c',
          isCreatedByUser: false,
          text: '',
          model: 'm',
          content: [
            { type: 'think', think: 'Check.' },
            { type: 'tool_call', tool_call: { id: 't', name: 'tides', args: '{"day":1}', output: '6:10' } },
            { type: 'text', text: { value: 'Ten past six.' } },
          ],
        },
      ],
    },
  ],
};

export const openWebUi = {
  id: 'w1',
  title: 'Sums',
  meta: { tags: ['maths'] },
  chat: {
    params: { system: 'Show work.' },
    history: {
      currentId: 'gone',
      messages: {
        a: {
          id: 'a',
          parentId: null,
          role: 'user',
          content: '1 < 2?',
          timestamp: 1740819600,
          files: [{ type: 'image', url: 'data:image/png;base64,AAEC' }],
        },
        c: {
          id: 'c',
          parentId: 'a',
          role: 'assistant',
          timestamp: 1740819700,
          usage: { prompt_tokens: 5, completion_tokens: 2 },
          content:
            '<details type="reasoning" done="true">\n<summary>Thought</summary>\n&gt; 1 &lt; 2\n&gt; holds\n</details>\n<details type="tool_calls" id="t" name="calc" arguments="&quot;{\\&quot;x\\&quot;: 1}&quot;" result="&quot;true&quot;">\n</details>\nYes.',
        },
        b: {
          id: 'b',
          parentId: 'a',
          role: 'assistant',
          content: '',
          timestamp: 1740819600,
          output: [{ type: 'message', content: [{ text: 'It is.' }] }],
        },
      },
    },
  },
};

export const opencode = {
  info: { id: 'ses_1', title: 'Lint', directory: '/src/app', time: { created: 1740819600000 } },
  messages: [
    { info: { id: 'm1', role: 'user' }, parts: [{ type: 'text', text: 'Run the linter' }] },
    {
      info: {
        id: 'm2',
        role: 'assistant',
        parentID: 'm1',
        providerID: 'p',
        modelID: 'm',
        tokens: { input: 9, cache: { read: 4 } },
      },
      parts: [
        { type: 'step-start' },
        {
          type: 'tool',
          callID: 't',
          tool: 'bash',
          state: { status: 'error', input: { run: 'lint' }, error: 'exit 1' },
        },
      ],
    },
    { info: { id: 'm3', role: 'assistant', parentID: 'm1' }, parts: [{ type: 'text', text: 'It fails.' }] },
  ],
};

export const openAi = {
  tools: [{ type: 'function', function: { name: 'add' } }],
  messages: [
    { role: 'system', content: 'Add.' },
    {
      role: 'user',
      content: [
        { type: 'text', text: 'These' },
        { type: 'image_url', image_url: { url: 'data:image/png;base64,AAEC' } },
      ],
    },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 't', type: 'function', function: { name: 'add', arguments: '{"a":' } }],
    },
    { role: 'tool', tool_call_id: 't', content: '3' },
    { role: 'assistant', content: 'Three.', weight: 0 },
  ],
};

const timestamp = formatMinute(0);
export const threadkeep = [
  { threadkeep: 'conversation', version: 1, id: 'x', title: 'Kept', createdAt: timestamp },
  {
    threadkeep: 'message',
    id: 'a',
    parentId: null,
    role: 'USER',
    createdAt: timestamp,
    swipes: [{ parts: [{ type: 'file', fileId: 'f', name: 'a.bin', mediaType: 'a/b' }] }],
  },
  {
    threadkeep: 'message',
    id: 'b',
    role: 'ASSISTANT',
    selected: 1,
    swipes: [{ parts: [] }, { parts: [{ type: 'text', text: 'Seen.' }] }],
  },
  { threadkeep: 'file', id: 'f', size: 3, data: 'AAEC' },
  { threadkeep: 'end' },
];

export const FILES = {
  SILLYTAVERN: toJsonl(sillyTavernLines),
  CHATGPT: JSON.stringify([chatGpt]),
  CLAUDE: JSON.stringify([claude], null, 2),
  LIBRECHAT: JSON.stringify(libreChat, null, 2),
  OPEN_WEBUI: JSON.stringify([openWebUi]),
  OPENCODE: `Exporting session: ses_1\n${JSON.stringify(opencode, null, 2)}`,
  OPENAI: JSON.stringify(openAi),
  THREADKEEP: toJsonl(threadkeep),
};
