import { describe, expect, test } from 'vitest';
import { getAnswerText } from '../../api/domain/parts.ts';
import { insertDocuments } from '../../api/transfer/formats/documents.ts';
import { resolveCitations } from '../../api/transfer/formats/chatgpt-citations.ts';
import { createChatGptChat, createChatGptNode, createZip, toJsonl } from './fixtures.ts';
import { getActiveSwipes, getActiveTexts, parseUpload } from './parse-upload.ts';

const createMarker = (...fields: string[]) => `\uE200${fields.join('\uE202')}\uE201`;

async function parseRecord(record: unknown) {
  const { trees, problems } = await parseUpload(JSON.stringify(record));
  return { tree: trees[0]!, warnings: problems.map(({ message }) => message) };
}

/** Parses a chain of ChatGPT nodes, each given as its role, its content and its other fields. */
function parseChatGptNodes(nodes: [string, string | object, object?][], fields = {}) {
  const chain = nodes.map(([role, content, rest], i) =>
    createChatGptNode(`n${i}`, i ? `n${i - 1}` : null, role, content, rest),
  );
  return parseRecord({ ...createChatGptChat('g', null, chain), ...fields });
}

describe('ChatGPT', () => {
  test.each([
    [
      `See ${createMarker('url', 'Tides', 'https://t.example/a b')}.`,
      'See [Tides](https://t.example/a%20b).',
      [],
    ],
    [
      `${createMarker('product_entity', '["turn0product1","Kettle"]')}${createMarker('cite', 'turn0search1')}`,
      'Kettle',
      [],
    ],
    [createMarker('genui', '{"math_block_widget_v2":{"content":"x^2"}}'), '\n\n$$\nx^2\n$$\n\n', []],
    [
      createMarker('genui', '{"charts_widget_v2":{"content":{"data":[{"day":"Mon","mm":3}]}}}'),
      '\n\n| day | mm |\n| --- | --- |\n| Mon | 3 |\n\n',
      [],
    ],
    [createMarker('genui', '{"quiz":"Why?"}'), '\n\n```json\n"Why?"\n```\n\n', ['quiz']],
    [createMarker('novel', 'Rain', 'turn0view0'), 'Rain', ['novel']],
    [
      '<Entity value="Slate"/> <Link url="https://s.example" title="splits"/><Cite refs={["turn1search0"]}/>',
      'Slate [splits](https://s.example)',
      [],
    ],
    [
      '<box border={{size:1}}>\n    <title>Plan</title>\n    Dig `<row>`\n<gauge label="Depth"/></box>',
      '**Plan**\n\nDig `<row>`\nDepth',
      ['gauge'],
    ],
    ['<table><table-row><table-cell>a|b</table-cell></table-row></table>', '| a\\|b |\n| --- |', []],
    ['<CodeBlock language="py">\nif a <b>c:\n    pass\n</CodeBlock>', '```py\nif a <b>c:\n    pass\n```', []],
    [':::writing{variant="email" subject="Roof"}\nSend slates.\n:::', '**Roof**\n\nSend slates.', []],
  ])('converts %j', (source, expectedText, expectedTypes) => {
    const unknownTypes: string[] = [];
    expect(resolveCitations(source, {}, (_, type) => unknownTypes.push(type))).toBe(expectedText);
    expect(unknownTypes).toEqual(expectedTypes);
  });

  test.each(['A List<Entity> and <b>bold</b>\n\n\n', '```xml\n<box><text>a</text></box>\n:::writing{}\n```'])(
    'leaves %j unchanged',
    (source) => expect(resolveCitations(source, {})).toBe(source),
  );

  test('a research report is the answer, and reasoning in any field is not', async () => {
    const report = { content: { content_type: 'text', parts: ['# Lichen'] } };
    const { tree, warnings } = await parseChatGptNodes(
      [
        ['user', 'Research it'],
        ['assistant', { content_type: 'thoughts', parts: ['a'] }],
        ['assistant', { content_type: 'reasoning_recap', text: 'b' }],
        ['assistant', 'c', { metadata: { reasoning_status: 'is_reasoning' } }],
        ['assistant', { content_type: 'multimodal_text', parts: [{ content_type: 'thoughts', text: 'd' }] }],
        [
          'tool',
          '',
          { metadata: { chatgpt_sdk: { widget_state: JSON.stringify({ report_message: report }) } } },
        ],
      ],
      { default_model_slug: 'gpt-default' },
    );
    const [prompt, reply] = getActiveSwipes(tree);
    expect(reply!.parts.flatMap((part) => (part.type === 'reasoning' ? part.text : []))).toEqual([
      'a',
      'b',
      'c',
      'd',
    ]);
    expect([getAnswerText(reply!.parts), reply!.model, prompt!.model, warnings]).toEqual([
      '# Lichen',
      'gpt-default',
      undefined,
      [],
    ]);
  });

  test('a canvas is replayed, and an edit that does not apply is reported', async () => {
    const createCall = (name: string, input: object): [string, string, object] => [
      'assistant',
      JSON.stringify(input),
      { recipient: `canmore.${name}_textdoc` },
    ];
    const { tree, warnings } = await parseChatGptNodes([
      createCall('create', { name: 'Sum', type: 'code/python', content: 'a = 1\nb = 1' }),
      ['user', 'Change them'],
      createCall('update', { updates: [{ pattern: '(\\w) = 1', multiple: true, replacement: '\\1 = 2' }] }),
      createCall('update', { updates: [{ pattern: 'absent', replacement: 'c' }] }),
    ]);
    expect(getActiveTexts(tree).at(-1)).toBe('**Sum**\n\n```python\na = 2\nb = 2\n```');
    expect(warnings).toEqual([expect.stringContaining('does not apply')]);
  });
});

describe('Claude', () => {
  const createMessage = (uuid: string, parent: string | null, content: object[], fields = {}) => ({
    uuid,
    parent_message_uuid: parent,
    sender: 'assistant',
    content,
    ...fields,
  });
  const createCall = (input: object, name = 'artifacts') => ({
    type: 'tool_use',
    name,
    input: { id: 'soup', ...input },
  });
  const createEdit = (old_str: string, new_str: string) =>
    createCall({ command: 'update', old_str, new_str });

  test('each branch has its own final revision of an artifact', async () => {
    const { tree, warnings } = await parseRecord({
      uuid: 'c',
      chat_messages: [
        createMessage('a', null, [
          createCall({ command: 'create', type: 'text/markdown', title: 'Soup', content: 'Boil kale.' }),
        ]),
        createMessage('b', 'a', [createEdit('Boil', 'Fry'), createEdit('kale', '$& leeks')]),
        createMessage('c', 'a', [createEdit('kale', 'peas'), { type: 'tool_result', content: 'OK' }]),
        createMessage('d', 'c', [
          createCall({ path: '/out/a.py', file_text: 'x = 1' }, 'create_file'),
          createCall({ path: '/out/a.py', old_str: '1', new_str: '2' }, 'str_replace'),
        ]),
      ],
    });
    expect(tree.messages.map(({ swipes }) => getAnswerText(swipes[0]!.parts))).toEqual([
      '**Soup**\n\nBoil kale.',
      '**Soup**\n\nFry $& leeks.',
      '**Soup**\n\nBoil peas.',
      '**a.py**\n\n```py\nx = 2\n```',
    ]);
    expect([tree.messages[2]!.swipes[0]!.parts, warnings]).toMatchObject([
      [{ name: 'artifacts', output: 'OK' }, {}],
      [],
    ]);
  });

  test('replaying a call does not copy the other documents, and a branch sees only those of its path', async () => {
    const messages = [null, 0, 1, 1, 0, null].map((parent, index) => {
      const call = { type: 'tool' as const, callId: String(index), name: 'artifacts', input: {} };
      return { role: 'ASSISTANT' as const, parent, selected: 0, swipes: [{ parts: [call] }] };
    });
    const maps = new Set();
    const visibleIds: Record<string, unknown> = {};
    await insertDocuments(messages, ({ callId: id }, { byId, latestId }) => {
      maps.add(byId);
      visibleIds[id] = [latestId, ...byId.values().flatMap((document) => (document ? [document.id] : []))];
      return { id, title: id, language: undefined, content: id };
    });
    expect(maps.size).toBe(1);
    expect(Object.values(visibleIds).map(String)).toEqual(['', '0,0', '1,0,1', '1,0,1', '0,0', '']);
  });

  test('only a file that was not imported is reported as missing', async () => {
    const files = {
      attachments: [{ file_name: 'a.txt', extracted_content: 'text' }],
      files: [{ file_name: 'a.txt' }, { file_name: 'b.png' }],
    };
    const { warnings } = await parseRecord({
      uuid: 'c',
      chat_messages: [createMessage('a', null, [], files)],
    });
    expect(warnings).toEqual(['The export does not contain these attached files: b.png.']);
  });
});

test("Open WebUI: a result in a block's body, and an inline image", async () => {
  const content =
    '<details type="tool_calls" name="tide">\n<summary>Done</summary>\n&quot;six&quot;\n</details>\nSee ![dot](data:image/png;base64,AAAA)';
  const { tree } = await parseRecord({ chat: { messages: [{ role: 'assistant', content }] } });
  expect(getActiveSwipes(tree)[0]!.parts).toMatchObject([
    { name: 'tide', output: 'six' },
    { text: 'See ' },
    { type: 'file', mediaType: 'image/png' },
  ]);
});

test('Grok: cards, attached files and media posts, from an archive', async () => {
  const response = {
    sender: 'assistant',
    message: 'Yes<grok:render card_id="1"><argument>0</argument></grok:render>',
    card_attachments_json: ['{"id":"1","url":"https://a.example/b"}'],
    file_attachments: ['f1'],
  };
  const backend = {
    conversations: [{ conversation: { id: 'c' }, responses: [{ response }] }],
    note: 'a "[" in the wrapper',
    tasks: [{ name: 'daily' }],
    media_posts: [{ id: 'f2', original_prompt: 'A heron', media_type: 'image' }],
  };
  const assets = ['f1', 'f2', 'f3'].map((id) => [`u/prod-mc-asset-server/${id}/content`, '%PDF']);
  const { trees, problems } = await parseUpload(
    await createZip({ 'u/prod-grok-backend.json': JSON.stringify(backend), ...Object.fromEntries(assets) }),
  );
  expect(trees.map((tree) => getActiveSwipes(tree).flatMap(({ parts }) => parts))).toMatchObject([
    [{ text: 'Yes ([a.example](https://a.example/b))' }, { name: 'f1.pdf', mediaType: 'application/pdf' }],
    [{ text: 'A heron' }, { name: 'f2.pdf' }],
  ]);
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('not a chat'),
    expect.stringContaining('skipped: f3.pdf.'),
  ]);
});

describe('LobeChat', () => {
  const createMessage = (id: string, parentId: string | null, second: number, fields = {}) => ({
    id,
    parentId,
    role: parentId ? 'assistant' : 'user',
    content: id,
    createdAt: `2025-05-01T10:00:0${second}Z`,
    ...fields,
  });

  test('`activeBranchIndex` selects a branch, and a prompt with no parent follows the previous message', async () => {
    const messages = [
      createMessage('a', null, 0, { metadata: { activeBranchIndex: 0 } }),
      createMessage('b', 'a', 1),
      createMessage('c', null, 2),
      createMessage('d', 'a', 3),
    ];
    expect(getActiveTexts((await parseRecord({ messages })).tree)).toEqual(['a', 'b', 'c']);
  });

  test("a backup yields its topics, and none of its other tables' values", async () => {
    const data = {
      topics: [{ id: 't', title: 'Knots', sessionId: 's' }],
      messages: [createMessage('a', null, 0, { topicId: 't' }), createMessage('b', null, 1)],
      agentsToSessions: [{ sessionId: 's', agentId: 'g' }],
      agents: [{ id: 'g', systemRole: 'Be brief' }],
      aiProviders: [{ keyVaults: 'secret' }],
    };
    const { trees, problems } = await parseUpload(JSON.stringify({ data, schemaHash: 'h' }));
    expect(trees).toMatchObject([
      { title: 'Knots', systemPrompt: 'Be brief', messages: [{}] },
      { messages: [{}] },
    ]);
    expect(problems).toMatchObject([{ message: expect.stringContaining('agents, aiProviders') }]);
    expect(JSON.stringify([trees, problems])).not.toContain('secret');
  });
});

test.each([
  { mapping: { a: { message: { body: 'text' } } }, title: 'T' },
  { create_time: 1, title: 'T', turns: [{ body: 'text' }] },
  { messages: [{ role: 'user', parts: ['text'] }] },
  { messages: [{ role: 'user', content: 'text', parent_id: null }] },
])('no format claims %j', async (record) => {
  expect(await parseUpload(JSON.stringify(record))).toMatchObject({
    trees: [],
    problems: [{ message: expect.stringContaining('not a chat') }],
  });
});

test('an archive reports each file that is not a chat once, except account details', async () => {
  const archive = await createZip({
    'conversations.json': '[]',
    'users.json': '[{}]',
    'projects.json': toJsonl([{ name: 'a' }, { name: 'b' }]),
  });
  expect((await parseUpload(archive)).problems).toMatchObject([{ location: 'projects.json, line 1' }]);
});
