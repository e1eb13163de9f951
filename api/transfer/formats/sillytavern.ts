import { isDeepStrictEqual } from 'node:util';
import type {
  ConversationHeader,
  PortableMessage,
  TreeLink,
  TreeSwipe,
} from '../../domain/conversation-tree.ts';
import { toTextParts, type Part } from '../../domain/parts.ts';
import {
  isObject,
  omitKeys,
  toArray,
  toBoolean,
  toJsonString,
  toObject,
  toObjects,
  toText,
  type Json,
  type JsonObject,
} from '../../lib/json.ts';
import type { Attachments } from './attachments.ts';
import { readDate, readMessageDate } from './dates.ts';
import type { LineFormat, MessageHandle, ParseContext } from './format.ts';
import { parseJsonOrText, toFormatMetadata } from './json.ts';
import { toReasoningParts } from './messages.ts';
import { ImportParseError } from './parse-error.ts';

/** The SillyTavern metadata of a swipe, from which an export reproduces the imported line. */
export type SillyTavernSwipeMetadata = {
  /** The swipe's entry in `swipe_info`. Present if its line had swipes. */
  info?: JsonObject;
  /** The line's top-level details, if the swipe was selected and they differ from `info`. */
  live?: JsonObject;
  /** The swipe's entry in `swipes`, if it differs from `mes`, as for a greeting with unexpanded macros. */
  listed?: string;
  /** The `mes` of a tool-call line, which is only display markup. */
  markup?: string;
};

const DETAIL_KEYS = ['send_date', 'gen_started', 'gen_finished', 'extra'];

/** Chub wraps each text in an object. */
function readText(value: Json | undefined): string {
  const innerValue = isObject(value) && 'message' in value ? value.message : value;
  return toJsonString(innerValue ?? '');
}

function readToolPart(call: JsonObject, index: number): Part {
  return {
    type: 'tool',
    callId: toText(call.id) ?? `call_${index}`,
    name: toText(call.name) ?? 'tool',
    input: parseJsonOrText(call.parameters),
    output: call.result,
    isError: toBoolean(call.error) || undefined,
  };
}

/** A URL that is not inline data is a path in SillyTavern's data directory, which an archive may have. */
function readFileUrl(name: string | undefined, url: string | undefined, attachments: Attachments): Part[] {
  return url && !url.startsWith('data:')
    ? attachments.addArchiveFile(url, name)
    : attachments.addDataUrl(name, url);
}

function readFileParts(extra: JsonObject, { attachments }: ParseContext): Part[] {
  const media = [extra.image, extra.video].filter(toText).map((url): JsonObject => ({ url: url! }));
  return [
    ...toObjects(extra.media),
    ...media,
    ...toObjects(extra.files),
    ...toObjects([extra.file ?? null]),
  ].flatMap((file) =>
    toText(file.text)
      ? attachments.addText(toText(file.name), toText(file.text)!)
      : readFileUrl(toText(file.name), toText(file.url), attachments),
  );
}

function readSwipe(
  text: string,
  details: JsonObject,
  swipeMetadata: SillyTavernSwipeMetadata,
  context: ParseContext,
): TreeSwipe {
  const extraFields = toObject(details.extra);
  const calls = toObjects(extraFields.tool_invocations).map(readToolPart);
  const createdAt = readMessageDate(details.send_date ?? details.sendDate, context);
  const duration = Number(readDate(details.gen_finished)) - Number(readDate(details.gen_started));
  return {
    parts: [
      ...toReasoningParts(toText(extraFields.reasoning) ?? toText(details.reasoning)),
      ...(calls.length > 0 ? calls : toTextParts(text)),
      ...readFileParts(extraFields, context),
    ],
    model: toText(extraFields.model) ?? toText(details.model),
    durationMs: duration >= 0 && duration < 2 ** 31 ? duration : undefined,
    createdAt,
    metadata: toFormatMetadata(
      'sillytavern',
      calls.length > 0 ? { ...swipeMetadata, markup: text } : swipeMetadata,
    ),
  };
}

/**
 * Returns every swipe's text and the selected index. If `mes` and `swipes` disagree, both texts are
 * preserved.
 */
function readSwipeTexts(line: JsonObject): { texts: string[]; selected: number; listed?: string } {
  const texts = toArray(line.swipes).map(readText);
  const mes = readText(line.mes);
  const index = Number(toText(line.swipe_id));
  const listedText = texts[index];
  if (listedText === undefined) {
    if (!texts.includes(mes) && (mes || texts.length === 0)) texts.push(mes);
    return { texts, selected: Math.max(0, texts.indexOf(mes)) };
  }
  if (listedText === mes || line.mes === undefined) return { texts, selected: index };
  // The format variant with `sendDate` displays the entry in `swipes`. SillyTavern itself displays `mes`.
  if ('sendDate' in line)
    return { texts: !mes || texts.includes(mes) ? texts : [...texts, mes], selected: index };
  return { texts: texts.with(index, mes), selected: index, listed: listedText };
}

export function readMessage(line: JsonObject, context: ParseContext): PortableMessage {
  if (!('mes' in line) && !('swipes' in line))
    throw new ImportParseError('The record is not a message: it has neither "mes" nor "swipes".');
  const { texts, selected, listed } = readSwipeTexts(line);
  const hasSwipes = toArray(line.swipes).length > 0;
  const liveDetails = Object.fromEntries(
    DETAIL_KEYS.filter((key) => key in line).map((key) => [key, line[key]!]),
  );

  const swipes = texts.map((text, index) => {
    const info = toObject(toArray(line.swipe_info)[index]);
    const swipeMetadata: SillyTavernSwipeMetadata = hasSwipes ? { info } : {};
    if (index !== selected) return readSwipe(text, info, swipeMetadata, context);
    if (!hasSwipes || !isDeepStrictEqual(liveDetails, info)) swipeMetadata.live = liveDetails;
    if (listed !== undefined) swipeMetadata.listed = listed;
    const extraFields = { ...toObject(info.extra), ...toObject(line.extra) };
    return readSwipe(text, { ...info, ...line, extra: extraFields }, swipeMetadata, context);
  });

  const { type, tool_invocations: calls } = toObject(line.extra);
  const isHidden = toBoolean(line.is_system) && toObjects(calls).length === 0;
  const isNotice = type === 'narrator' || (isHidden && toText(type) !== undefined);
  const mappedKeys = ['name', 'is_user', 'is_system', 'mes', ...DETAIL_KEYS];
  if (hasSwipes) mappedKeys.push('swipes', 'swipe_id', 'swipe_info');
  return {
    role: toBoolean(line.is_user) ? 'USER' : isNotice ? 'SYSTEM' : 'ASSISTANT',
    name: toText(line.name),
    hidden: isHidden,
    createdAt: swipes[0]!.createdAt ?? swipes[selected]!.createdAt,
    metadata: toFormatMetadata('sillytavern', omitKeys(line, ...mappedKeys)),
    swipes,
    selected,
  };
}

function isHeader(record: JsonObject): boolean {
  return !('mes' in record) && ['chat_metadata', 'user_name', 'character_name'].some((key) => key in record);
}

/** The key in `chat_metadata` under which an export stores the id of the exported conversation. */
export const CONVERSATION_ID_KEY = 'threadkeep_conversation_id';

interface ChatIdentity {
  /** Shared by a chat and all its branch files. */
  chatId?: string;
  /** Set in a branch or checkpoint file: the name of the chat that it was copied from. */
  parentChat?: string;
  conversationId?: string;
}

/** Reads the SillyTavern header in a conversation's `metadata`, merged with its `chat_metadata`. */
export function readChatSettings(metadata: Json | undefined): JsonObject {
  const header = toObject(toObject(metadata).sillytavern);
  return { ...header, ...toObject(header.chat_metadata) };
}

export function readChatIdentity(metadata: Json | undefined): ChatIdentity {
  const settings = readChatSettings(metadata);
  return {
    chatId: toText(settings.integrity) ?? readDate(settings.create_date)?.toISOString(),
    parentChat: toText(settings.main_chat),
    conversationId: toText(settings[CONVERSATION_ID_KEY]),
  };
}

/** Newer headers have "unused" instead of names. "Assistant" is the name of a chat without a character. */
const PLACEHOLDER_NAMES = ['unused', 'Assistant'];

function isCharacterReply({ role, hidden, swipes }: PortableMessage): boolean {
  return role === 'ASSISTANT' && !hidden && swipes[0]!.parts.every(({ type }) => type !== 'tool');
}

/** Returns undefined for a group chat, which has several speakers and no character in its header. */
function findCharacterName(header: JsonObject, speakerNames: Set<string | undefined>): string | undefined {
  const headerName = toText(header.character_name);
  if (headerName && !PLACEHOLDER_NAMES.includes(headerName)) return headerName;
  const [name] = speakerNames;
  return speakerNames.size === 1 && !PLACEHOLDER_NAMES.includes(name ?? '') ? name : undefined;
}

export const sillyTavern: LineFormat = {
  name: 'SILLYTAVERN',
  isStreamed: true,
  matchesRecord: (record) => isHeader(record) || 'mes' in record || 'is_user' in record,
  isHeader,
  open(context) {
    let header: JsonObject = {};
    let persona: Pick<ConversationHeader, 'personaName' | 'personaAvatarUrl'> = {};
    const speakerNames = new Set<string | undefined>();
    const messages: (MessageHandle & TreeLink)[] = [];
    return {
      add(record) {
        if (isHeader(record)) return void (header = record);
        const message = readMessage(record, context);
        if (isCharacterReply(message)) speakerNames.add(message.name);
        if (message.role === 'USER')
          persona = { personaName: message.name, personaAvatarUrl: toText(record.force_avatar) };
        const parent = messages.length > 0 ? messages.length - 1 : null;
        messages.push({ spoolIndex: context.spoolMessage(message), parent });
      },
      async finish() {
        const createdAt = readDate(header.create_date);
        const metadata = toFormatMetadata('sillytavern', header);
        const settings = readChatSettings(metadata);
        const [characterName, lorebookName] = [
          findCharacterName(header, speakerNames),
          toText(settings.world_info),
        ];
        const { chatId, parentChat = '' } = readChatIdentity(metadata);
        return {
          // A branch is a separate file that can have its parent's `chatId`.
          sourceId: chatId && `${chatId} ${parentChat}`,
          title: context.fileName.replace(/\.(jsonl?|txt)$/i, ''),
          systemPrompt: toText(settings.system_prompt),
          characterReference: characterName ? { name: characterName } : undefined,
          ...persona,
          lorebooks: lorebookName ? [{ name: lorebookName }] : undefined,
          createdAt,
          metadata,
          messages,
        };
      },
    };
  },
};
