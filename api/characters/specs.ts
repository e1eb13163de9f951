import { omitKeys, toObject, type JsonObject } from '../lib/json.ts';
import { getCardSpec, readCard, TEXT_FIELDS, TEXT_KEYS, type CardSpec } from './card.ts';

const V1_FIELDS = ['name', 'description', 'personality', 'scenario', 'greeting', 'examples'] as const;
const SPEC_LABELS = {
  V2: { spec: 'chara_card_v2', spec_version: '2.0' },
  V3: { spec: 'chara_card_v3', spec_version: '3.0' },
};

/** V1 keeps only `V1_FIELDS`. Conversion to V2 or V3 adds the required fields and is lossless. */
export function convertCardToSpec(document: JsonObject, spec: CardSpec): JsonObject {
  if (spec === getCardSpec(document)) return document;
  const card = readCard(document);
  const texts = (spec === 'V1' ? V1_FIELDS : TEXT_FIELDS).map((name) => [TEXT_KEYS[name][0], card[name]]);
  const requiredFields = omitKeys(Object.fromEntries(texts) as JsonObject, 'nickname');
  if (spec === 'V1') return requiredFields;
  const data = {
    ...requiredFields,
    alternate_greetings: card.alternateGreetings,
    tags: card.tags,
    extensions: document.extensions ?? {},
    ...(document.character_book != null && { character_book: document.character_book }),
    ...(spec === 'V3' && { group_only_greetings: [] }),
    ...toObject(document.data),
  };
  return { ...document, ...SPEC_LABELS[spec], data };
}
