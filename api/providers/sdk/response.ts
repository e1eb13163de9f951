import type {
  LanguageModelV4FinishReason,
  LanguageModelV4Source,
  LanguageModelV4StreamPart,
  LanguageModelV4ToolCall,
  LanguageModelV4Usage,
  SharedV4ProviderMetadata,
  SharedV4Warning,
} from '@ai-sdk/provider';
import type { Usage } from '../../domain/generation.ts';
import type { SourcePart } from '../../domain/parts.ts';
import type { Json } from '../../lib/json.ts';
import { toTokenCount, type DecodedCall } from '../adapter.ts';
import type { DeltaListener, InlineFile } from '../model.ts';
import type { SdkReplay } from './vendor.ts';

type Block = SdkReplay['parts'][number];

/** The SDK id of OpenAI's image tool, which is also its name in the request. */
export const IMAGE_TOOL_ID = 'openai.image_generation';

function toUsage({ inputTokens, outputTokens }: LanguageModelV4Usage): Usage {
  return {
    inputTokens: toTokenCount(inputTokens.total),
    outputTokens: toTokenCount(outputTokens.total),
    cachedInputTokens: toTokenCount(inputTokens.cacheRead),
    cacheWriteTokens: toTokenCount(inputTokens.cacheWrite),
    reasoningTokens: toTokenCount(outputTokens.reasoning),
  };
}

/** Collects the stream parts of one response, and emits its text and reasoning as they arrive. */
export class ResponseCollector {
  readonly calls: DecodedCall[] = [];
  readonly outputs: (SourcePart | InlineFile)[] = [];
  warnings: SharedV4Warning[] = [];
  finishReason: LanguageModelV4FinishReason | undefined;
  usage: Usage | undefined;
  readonly #onDelta: DeltaListener;
  readonly #generatedImageType: string;
  /** The text and reasoning blocks since the last tool call, by type and id. */
  readonly #blocks = new Map<string, Block>();
  readonly #sourceKeys = new Set<string>();
  #lastReasoningBlock: Block | undefined;
  #fileCount = 0;

  /** `generatedImageType` is the media type of the image tool's results, which do not state it. */
  constructor(onDelta: DeltaListener, generatedImageType: string) {
    this.#onDelta = onDelta;
    this.#generatedImageType = generatedImageType;
  }

  readPart(part: LanguageModelV4StreamPart): void {
    if (part.type === 'text-delta') this.#appendText('text', part);
    else if (part.type === 'reasoning-delta') this.#appendText('reasoning', part);
    else if (part.type === 'text-start' || part.type === 'text-end') this.#updateBlock('text', part);
    else if (part.type === 'reasoning-start' || part.type === 'reasoning-end')
      this.#updateBlock('reasoning', part);
    else if (part.type === 'tool-call' && !part.providerExecuted) this.#addCall(part);
    else if (part.type === 'source') this.#addSource(part);
    else if (part.type === 'file' && part.data.type === 'data') this.#addFile(part.mediaType, part.data.data);
    else if (part.type === 'tool-result' && part.toolName === IMAGE_TOOL_ID && !part.preliminary) {
      const image = (part.result as { result?: unknown }).result;
      if (typeof image === 'string') this.#addFile(this.#generatedImageType, image);
    } else if (part.type === 'stream-start') this.warnings = part.warnings;
    else if (part.type === 'finish') {
      this.finishReason = part.finishReason;
      if (part.usage.inputTokens.total !== undefined) this.usage = toUsage(part.usage);
    }
  }

  #updateBlock(
    type: Block['type'],
    part: { id: string; providerMetadata?: SharedV4ProviderMetadata },
  ): Block {
    const block = this.#blocks.getOrInsertComputed(`${type} ${part.id}`, () => ({ type, text: '' }));
    for (const [namespace, metadata] of Object.entries(part.providerMetadata ?? {})) {
      block.providerOptions = { [namespace]: { ...block.providerOptions?.[namespace], ...metadata } };
    }
    return block;
  }

  #appendText(type: Block['type'], part: { id: string; delta: string }): void {
    const block = this.#updateBlock(type, part);
    block.text += part.delta;
    if (type === 'reasoning' && part.delta && block !== this.#lastReasoningBlock) {
      // Each reasoning summary is a paragraph, and has no trailing newline.
      if (this.#lastReasoningBlock) this.#onDelta(type, '\n\n');
      this.#lastReasoningBlock = block;
    }
    this.#onDelta(type, part.delta);
  }

  /** Signed blocks must be sent back unchanged and in order, so each call stores the blocks that precede it. */
  #addCall({ toolCallId, toolName, input, providerMetadata }: LanguageModelV4ToolCall): void {
    const parts = [...this.#blocks.values()].filter((block) =>
      block.type === 'text' ? block.text.trim() : block.providerOptions,
    );
    this.#blocks.clear();
    const replay: SdkReplay = { parts, ...(providerMetadata && { providerOptions: providerMetadata }) };
    // The SDK's metadata can have undefined values, which JSON omits.
    const storedReplay = JSON.parse(JSON.stringify(replay)) as Json;
    this.calls.push({ callId: toolCallId, name: toolName, arguments: input, replay: storedReplay });
  }

  #addSource(source: LanguageModelV4Source): void {
    const url = source.sourceType === 'url' ? source.url : undefined;
    const key = url ?? source.title;
    if (!key || this.#sourceKeys.has(key)) return;
    this.#sourceKeys.add(key);
    this.outputs.push({ type: 'source', ...(url && { url }), ...(source.title && { title: source.title }) });
  }

  #addFile(mediaType: string, data: string | Uint8Array): void {
    const extension = /\/(\w+)/.exec(mediaType)?.[1] ?? 'bin';
    const bytes = typeof data === 'string' ? Buffer.from(data, 'base64') : Buffer.from(data);
    this.outputs.push({
      type: 'file',
      name: `generated-${++this.#fileCount}.${extension}`,
      mediaType,
      bytes,
    });
  }
}
