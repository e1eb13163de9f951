import { ApiError } from './errors.ts';

const MiB = 2 ** 20;
const GiB = 2 ** 30;

/** Every fixed limit on input. `docs/settings.md` lists them for users. */
export const LIMITS = {
  messageBytes: 4 * MiB,
  requestBytes: 32 * MiB,
  anonymousRequestBytes: 16 * 1024,
  queryTokens: 15_000,
  anonymousQueryTokens: 500,
  queryFields: 2000,
  queryDepth: 20,
  queryCost: 400_000,
  systemPromptBytes: MiB,
  instructionsBytes: 256 * 1024,
  assistantsPerUser: 1000,
  /** The SQL function `ensure_project` has the same number. */
  projectNameLength: 200,
  sharedInstructionsBytes: 64 * 1024,
  documentsPerProject: 200,
  turnContextBytes: MiB,
  contextTokenSeconds: 600,
  responseSchemaBytes: 64 * 1024,
  schemaValidationMs: 2000,
  providerOptionsBytes: 16 * 1024,
  settingDepth: 100,
  metadataBytes: 64 * 1024,
  jsonDepth: 1000,
  jsonNodes: 1_000_000,
  nameLength: 1000,
  modelIdLength: 300,
  providerKeyLength: 8000,
  keyBytes: 1000,
  summaryBytes: 64 * 1024,
  ratingCommentBytes: 8 * 1024,
  pinnedMessages: 100,
  tagsPerConversation: 50,
  /** The SQL function `list_conversation_terms` has the same number. */
  indexedMetadataKeys: 32,
  messagesPerAppend: 1000,
  pageSize: 200,
  pageBytes: 16 * MiB,
  operationBytes: 48 * MiB,
  pendingResponseBytes: 32 * MiB,
  searchLength: 1000,
  searchWords: 64,
  captureRewrites: 256 * MiB,
  partsPerMessage: 1000,
  filesPerMessage: 20,
  attachedTextBytes: 4 * MiB,
  attachedPdfBytes: 128 * MiB,
  attachedBytesPerRequest: 20 * MiB,
  attachedFilesPerRequest: 100,
  recordingBytes: 25 * MiB,
  toolSteps: 25,
  toolCallsPerStep: 64,
  toolOutputBytes: 64 * 1024,
  submittedOutputBytes: MiB,
  toolDefinitions: 128,
  toolDefinitionBytes: 512 * 1024,
  directivesPerReply: 100,
  directiveLength: 8000,
  webhooksPerUser: 20,
  keysPerUser: 200,
  externalIdBytes: 255,
  endUserTokenSeconds: 24 * 60 * 60,
  sharesPerConversation: 20,
  urlLength: 2000,
  gatewayTools: 1000,
  gatewayMessages: 10_000,
  charactersPerUser: 10_000,
  cardBytes: 4 * MiB,
  cardFileBytes: 32 * MiB,
  pngChunks: 20_000,
  alternateGreetings: 200,
  loreEntries: 5000,
  loreKeys: 50_000,
  lorePatterns: 2000,
  lorebooksPerUser: 2000,
  attachedLorebooks: 20,
  personaBytes: 64 * 1024,
  alternatePersonas: 100,
  fileBytes: 16 * GiB,
  importUnpackedBytes: 64 * GiB,
  importArchiveEntries: 500_000,
  importRecordBytes: 400 * MiB,
  importConversationBytes: 1.5 * GiB,
  importSpoolBytes: 8 * GiB,
  importSwipeBytes: 64 * MiB,
} as const;

export const DEFAULT_PAGE_SIZE = 50;

function formatLimitMessage(subject: string, amount: number, limit: number, unit: string): string {
  return `${subject} has ${amount.toLocaleString('en')} ${unit}; the limit is ${limit.toLocaleString('en')}.`;
}

/** Throws `LIMIT_EXCEEDED` if `amount` is above `limit`. For an argument, use `assertInputAtMost`. */
export function assertAtMost(subject: string, amount: number, limit: number, unit: string): void {
  if (amount > limit) throw new ApiError('LIMIT_EXCEEDED', formatLimitMessage(subject, amount, limit, unit));
}

/** Like `assertAtMost`, for the argument at `inputPath`. */
export function assertInputAtMost(inputPath: string, amount: number, limit: number, unit: string): void {
  if (amount > limit)
    throw new ApiError('LIMIT_EXCEEDED', formatLimitMessage(inputPath, amount, limit, unit), { inputPath });
}
