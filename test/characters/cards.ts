import { buffer } from 'node:stream/consumers';
import yazl from 'yazl';
import encodeChunks from 'png-chunks-encode';
import extractChunks from 'png-chunks-extract';
import { createPlaceholderImage } from '../../api/characters/png.ts';

export const MIRA = {
  spec: 'chara_card_v2',
  spec_version: '2.0',
  name: 'Mira',
  first_mes: 'An outdated copy.',
  talkativeness: '0.5',
  data: {
    name: 'Mira',
    description: '{{Char}} keeps the lighthouse.\r\nShe trusts <user>.',
    personality: 'Dry and patient.',
    scenario: '{{USER}} has come in from a storm.',
    first_mes: 'Shut the door, {{user}}.',
    alternate_greetings: ['<BOT> looks up from the log.', ' ', 'Tea?'],
    mes_example: '<START>\n{{user}}: Is it far?\n{{char}}: Everything is.',
    system_prompt: '{{original}} Write in the present tense.',
    post_history_instructions: 'Answer as {{char}}, briefly.',
    creator_notes: 'A quiet companion for stormy nights.',
    tags: ['Sea', 'Mystery'],
    extensions: { depth_prompt: { depth: 4 } },
    character_book: {
      scan_depth: 2,
      extensions: { kept: true },
      entries: [
        { keys: [], constant: true, content: 'The year is 1890.', insertion_order: 1, enabled: true, id: 7 },
        {
          keys: ['wreck', '沉船'],
          comment: 'The wreck',
          content: '@@depth 0\nThe Petrel sank off the point.',
          position: 'after_char',
          insertion_order: 2,
          enabled: true,
          use_regex: true,
          extensions: { probability: 100, position: 1 },
        },
      ],
    },
  },
};

/** Returns a PNG with one tEXt chunk for each of `cards`, after the image data. */
export function createCardPng(cards: Record<string, unknown>) {
  const chunks = extractChunks(createPlaceholderImage());
  const texts = Object.entries(cards).map(([keyword, card]) => ({
    name: 'tEXt',
    data: Buffer.from(`${keyword}\0${Buffer.from(JSON.stringify(card)).toString('base64')}`),
  }));
  return Buffer.from(encodeChunks([...chunks.slice(0, -1), ...texts, chunks.at(-1)!]));
}

export function createJsonFile(value: unknown) {
  return Buffer.from(JSON.stringify(value));
}

/** A SillyTavern world-info file. */
export const HARBOUR_WORLD_INFO = {
  entries: {
    0: {
      uid: 0,
      key: ['quay'],
      keysecondary: [],
      content: 'The quay is granite.',
      order: 100,
      position: 0,
      displayIndex: 0,
    },
    1: { uid: 1, key: ['quay'], content: 'Disabled.', disable: true },
    2: { uid: 2, key: ['quay'], content: 'Never drawn.', probability: 0, useProbability: true },
  },
};

/** Returns an archive of a SillyTavern data directory. */
export function createZip(files: Record<string, Buffer>, mtime = new Date()) {
  const zip = new yazl.ZipFile();
  for (const [path, content] of Object.entries(files))
    zip.addBuffer(content, `data/default-user/${path}`, { mtime });
  zip.end();
  return buffer(zip.outputStream);
}
