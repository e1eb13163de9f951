import { afterAll, expect, test } from 'vitest';
import { createCardPng, createJsonFile, createZip, HARBOUR_WORLD_INFO, MIRA } from '../characters/cards.ts';
import type { ApiClient, Data } from '../support/api.ts';
import { apiErrorMatching } from '../support/chat.ts';
import { startTestServer } from '../support/server.ts';
import { importBytes } from '../support/transfer.ts';
import { addUser } from '../support/users.ts';

const server = await startTestServer();
afterAll(() => server.stop());

function createChat(id: string, settings: object = {}, userLine: object = {}) {
  const lines = [
    { user_name: 'Ash', character_name: 'Mira', chat_metadata: { integrity: id, ...settings } },
    { name: 'Mira', is_user: false, mes: `Hello, ${id}.` },
    { name: 'Ash', is_user: true, mes: 'The quay?', ...userLine },
  ];
  return Buffer.from(lines.map((line) => JSON.stringify(line)).join('\n'));
}

const createCard = (data: object) =>
  createCardPng({ chara: { ...MIRA, create_date: '2026-01-05T10:00:00Z', data: { ...MIRA.data, ...data } } });

/** Returns the context of each conversation as JSON, by title. */
async function readContexts(api: ApiClient): Promise<Record<string, string>> {
  const { conversations } = await api.query(`{ conversations(first: 9) { nodes { title
    context { systemPrompt postHistoryInstructions insertions { text depth role } } } } }`);
  return Object.fromEntries(
    conversations.nodes.map(({ title, context }: Data) => [title, JSON.stringify(context)]),
  );
}

const listNames = async (api: ApiClient, field: string) =>
  (await api.query(`{ ${field}(first: 9) { nodes { name } } }`))[field].nodes.map(({ name }: Data) => name);

test('a lorebook is attached to the card and the chat that name its file, in either order', async () => {
  const files = Object.entries({
    'Mira.png': createCard({ extensions: { world: 'Harbour' } }),
    'chat.jsonl': createChat('chat', { world_info: 'Weather' }),
    'Harbour.json': createJsonFile({ ...HARBOUR_WORLD_INFO, name: 'The harbour' }),
    'Weather.json': createJsonFile({ entries: { 0: { key: [], constant: true, content: 'It rains.' } } }),
  });
  for (const [orderedFiles, expectedProblems] of [
    [files, [expect.stringContaining('"Weather" is missing')]],
    [files.toReversed(), []],
  ] as const) {
    const { api } = await addUser(server);
    const problems = [];
    for (const [name, content] of orderedFiles)
      problems.push(...(await importBytes(api, content, name)).problems);
    expect(problems).toEqual(expectedProblems);
    expect((await readContexts(api)).chat).toMatch(/It rains\..*The quay is granite\./);
  }
});

test('a card or lorebook that was edited in SillyTavern is updated, unless it was also edited here', async () => {
  const { api } = await addUser(server);
  const importVersion = async (version: string) => {
    const entries = { ...HARBOUR_WORLD_INFO.entries, 0: { key: ['quay'], content: `Quay ${version}.` } };
    const files = {
      'characters/Mira.png': createCard({
        description: `Keeper ${version}.`,
        extensions: { world: 'Harbour' },
      }),
      'characters/Mira_1.png': createCard({ description: 'A duplicate.' }),
      'worlds/Harbour.json': createJsonFile({ entries }),
      'chats/Mira/chat.jsonl': createChat('chat'),
    };
    expect((await importBytes(api, await createZip(files))).problems).toEqual([]);
  };
  await importVersion('one');
  expect((await readContexts(api)).chat).toMatch(/Keeper one.*Quay one/);
  await importVersion('two');
  expect((await readContexts(api)).chat).toMatch(/Keeper two.*Quay two/);
  expect(await listNames(api, 'characters')).toHaveLength(2);
  expect(await listNames(api, 'lorebooks')).toEqual(['Harbour']);

  const { conversations } = await api.query('{ conversations { nodes { character { id } } } }');
  const characterId = conversations.nodes[0].character.id;
  await api.mutate('updateCharacter', { characterId, card: { description: 'Edited here.' } });
  await importVersion('three');
  await importBytes(
    api,
    createJsonFile({ entries: [{ key: ['x'], content: 'Unrelated.' }] }),
    'Harbour.json',
  );
  expect((await readContexts(api)).chat).toMatch(/Edited here.*Quay three/);
  expect(await listNames(api, 'characters')).toHaveLength(3);
  expect(await listNames(api, 'lorebooks')).toHaveLength(2);
});

test.each([
  { name: 'was already replaced', versions: [1, 2, 1, 1], getTime: () => new Date() },
  { name: 'has an earlier file time', versions: [2, 1, 1], getTime: (day: number) => new Date(2026, 0, day) },
])('a card or lorebook version that $name does not replace a later one', async ({ versions, getTime }) => {
  const { api } = await addUser(server);
  const importVersion = async (version: number) => {
    const entries = { ...HARBOUR_WORLD_INFO.entries, 0: { key: ['quay'], content: `Quay ${version}.` } };
    const files = {
      'characters/Mira.png': createCard({
        description: `Keeper ${version}.`,
        extensions: { world: 'Harbour' },
      }),
      'worlds/Harbour.json': createJsonFile({ entries }),
      'chats/Mira/chat.jsonl': createChat('chat'),
    };
    await importBytes(api, await createZip(files, getTime(version)));
  };
  for (const version of versions) await importVersion(version);
  expect((await readContexts(api)).chat).toMatch(/Keeper 2.*Quay 2/);
  await importVersion(3);
  expect((await readContexts(api)).chat).toMatch(/Keeper 3.*Quay 3/);
  expect(await listNames(api, 'characters')).toHaveLength(2);
  expect(await listNames(api, 'lorebooks')).toHaveLength(2);
});

test('a card with an earlier modification_date does not replace a later one', async () => {
  const { api } = await addUser(server);
  await importBytes(api, createCard({ description: 'Later.', modification_date: 1.8e9 }), 'Mira.png');
  await importBytes(api, createChat('chat'), 'chat.jsonl');
  await importBytes(api, createCard({ description: 'Earlier.', modification_date: 1.7e9 }), 'Mira.png');
  expect((await readContexts(api)).chat).toContain('Later.');
  expect(await listNames(api, 'characters')).toHaveLength(2);
});

test('personas with one name stay distinct, and each chat keeps its own', async () => {
  const { api } = await addUser(server);
  const persona = { name: 'Ash', description: 'A clerk.' };
  await api.mutate('setPersona', persona);
  const directory = await createZip({
    'characters/Mira.png': createCard({}),
    'chats/Mira/sailor.jsonl': createChat('sailor', { persona: 'a.png' }),
    'chats/Mira/pilot.jsonl': createChat(
      'pilot',
      {},
      { force_avatar: '/thumbnail?type=persona&file=b%20c.png' },
    ),
    'settings.json': createJsonFile({
      extension_settings: { note: { chara: [{ name: 'Mira', prompt: 'Be brief.' }] } },
      power_user: {
        default_persona: 'a.png',
        personas: { 'a.png': 'Ash', 'b c.png': 'Ash' },
        persona_descriptions: {
          'a.png': { description: 'A sailor.' },
          'b c.png': { description: 'A pilot.' },
        },
      },
    }),
  });
  await importBytes(api, directory);
  expect((await importBytes(api, directory)).problems).toEqual([expect.stringContaining("author's notes")]);
  expect((await api.query('{ persona { alternates { name } } }')).persona.alternates).toEqual([
    { name: 'Ash (2)' },
    { name: 'Ash (3)' },
  ]);
  expect(await readContexts(api)).toEqual({
    sailor: expect.stringContaining('[About Ash]\\nA sailor.'),
    pilot: expect.stringContaining('[About Ash]\\nA pilot.'),
  });
  await expect(api.mutate('setPersona', { ...persona, alternates: [persona] })).rejects.toMatchObject(
    apiErrorMatching('BAD_USER_INPUT'),
  );
});

test("a chat's author's note and scenario are sent, and a later change to them is reported", async () => {
  const { api } = await addUser(server);
  const settings = { note_prompt: 'It is night.', note_depth: 1, note_role: 1, scenario: 'A siege.' };
  await importBytes(api, createChat('chat', settings), 'chat.jsonl');
  await importBytes(api, createChat('off', { ...settings, note_interval: 0 }), 'off.jsonl');
  expect((await readContexts(api)).chat).toContain('{"text":"It is night.","depth":1,"role":"USER"}');
  await importBytes(api, createCard({ scenario: 'A picnic.' }));
  const { off } = await readContexts(api);
  expect(off).toContain('A siege.');
  expect(off).not.toMatch(/night|picnic/);
  const changedChat = createChat('chat', { ...settings, note_prompt: 'It is noon.' });
  expect((await importBytes(api, changedChat)).problems).toEqual([expect.stringContaining("author's note")]);
});

test.each([
  { earlierCount: 0, note_position: 1, expected: [false, true, true, false, false, true] },
  { earlierCount: 61, note_position: 0, expected: [true, false, false, false, true, false] },
])(
  "an author's note with an interval is sent with every third user message, after $earlierCount others",
  async ({ earlierCount, note_position, expected }) => {
    const { api, chat } = await addUser(server);
    const settings = { note_prompt: 'It is night.', note_interval: 3, note_position };
    const earlierLines = `\n${JSON.stringify({ is_user: true, mes: 'Hello?' })}`.repeat(earlierCount);
    await importBytes(api, createChat('chat', settings) + earlierLines);
    const conversationId = (await api.query('{ conversations { nodes { id } } }')).conversations.nodes[0].id;
    const send = () => chat.send('Go on.', { conversationId });
    const reroll = async () =>
      chat.start('rerollMessage', { messageId: (await chat.getPage(conversationId)).nodes.at(-1).id });
    const hasNote = [];
    for (const startReply of [send, send, reroll, send, send, send]) {
      await chat.waitUntilEnded((await startReply()).id);
      hasNote.push(JSON.stringify(server.model.requests.at(-1)!.body).includes('It is night.'));
    }
    expect(hasNote).toEqual(expected);
  },
);

test('a reply stores a user message count of 0, so that the next one does not read the whole path', async () => {
  const { api, chat } = await addUser(server);
  const header = { chat_metadata: { note_prompt: 'It is night.', note_interval: 3 } };
  await importBytes(api, `${JSON.stringify(header)}\n${JSON.stringify({ is_user: false, mes: 'Once.' })}`);
  const conversationId = (await api.query('{ conversations { nodes { id } } }')).conversations.nodes[0].id;
  const messageId = (await chat.getPage(conversationId)).nodes[0].id;
  const { id } = await chat.start('rerollMessage', { messageId });
  await chat.waitUntilEnded(id);
  const { node } = await api.query('query ($id: ID!) { node(id: $id) { ... on Swipe { metadata } } }', {
    id,
  });
  expect(node.metadata).toMatchObject({ userMessageCount: 0 });
});

test('variables carry over from an imported chat and from each reply, and a reroll does not count', async () => {
  const { api, chat } = await addUser(server);
  const card = {
    description: '{{setvar::tone::dry}}Tone: {{getvar::tone}}\nLamp: {{getvar::lamp}}',
    post_history_instructions: 'Turn {{incvar::turn}}',
    character_book: { scan_depth: 1, entries: [{ keys: ['light'], content: '{{setvar::lamp::lit}}' }] },
  };
  await importBytes(api, createCard(card));
  await importBytes(api, createChat('chat', { variables: { turn: 6, lamp: 'out' } }));
  const conversationId = (await api.query('{ conversations { nodes { id } } }')).conversations.nodes[0].id;
  async function readRequest(reply: Promise<Data>): Promise<string[]> {
    await chat.waitUntilEnded((await reply).id);
    const request = server.model.requests.findLast(({ body }) => JSON.stringify(body).includes('Tone:'))!;
    return request.body.messages.map(({ content }: Data) => content);
  }
  const send = (text: string) => readRequest(chat.send(text, { conversationId }));
  expect((await send('I light it.')).join()).toMatch(/Lamp: out.*Turn 7/s);
  const second = await send('Good.');
  expect(second.join()).toMatch(/Tone: dry.*Good\..*Lamp: lit.*Turn 8/s);
  const messageId = (await chat.getPage(conversationId)).nodes.at(-1).id;
  expect(await readRequest(chat.start('rerollMessage', { messageId }))).toEqual(second);
  const third = await send('And now?');
  expect(third.at(-1)).toContain('Turn 9');
  expect(third[0]).toBe(second[0]);
});
