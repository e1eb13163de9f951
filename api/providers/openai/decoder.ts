import type { FinishReason, Usage } from '../../domain/generation.ts';
import { tryParseJson, type JsonObject } from '../../lib/json.ts';
import {
  toStringOrEmpty,
  toTokenCount,
  type AttemptResult,
  type DecodedCall,
  type Decoder,
  type ModelTarget,
} from '../adapter.ts';
import type { DeltaListener, ModelRequest } from '../model.ts';
import { toFinishReason } from './finish-reasons.ts';
import { OutputCollector, type Annotation, type GeneratedImage, type SearchResult } from './outputs.ts';
import { ThinkTagParser } from './think-tags.ts';

interface CallDelta {
  index?: number;
  id?: string;
  function?: { name?: string; arguments?: string | JsonObject };
  extra_content?: JsonObject;
}

interface Delta {
  content?: string | { text?: string; thinking?: { text?: string }[] }[];
  refusal?: string;
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: JsonObject[];
  tool_calls?: CallDelta[];
  annotations?: Annotation[];
  images?: GeneratedImage[];
}

interface Choice {
  delta?: Delta;
  finish_reason?: string;
  /** OpenRouter: the upstream provider's finish reason, and its error. */
  native_finish_reason?: string;
  error?: { message?: string };
}

interface ReportedUsage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number };
  completion_tokens_details?: { reasoning_tokens?: number };
  /** DeepSeek. */
  prompt_cache_hit_tokens?: number;
  /** LiteLLM. */
  cache_creation_input_tokens?: number;
}

interface Chunk {
  choices?: Choice[];
  usage?: ReportedUsage;
  /** Perplexity repeats both lists in every chunk. */
  citations?: string[];
  search_results?: SearchResult[];
}

type PendingCall = Omit<DecodedCall, 'replay'> & { index?: number; replay?: OpenAiReplay };

/** Fields to send back on the assistant message and on the tool call. */
export type OpenAiReplay = { message?: JsonObject; call?: JsonObject };

function toUsage(usage: ReportedUsage): Usage {
  const { prompt_tokens_details: inputDetails, completion_tokens_details: outputDetails } = usage;
  const inputTokens = toTokenCount(usage.prompt_tokens);
  const completionTokens = toTokenCount(usage.completion_tokens);
  const reasoningTokens = toTokenCount(outputDetails?.reasoning_tokens);
  // xAI counts reasoning in `total_tokens`, but not in `completion_tokens`.
  const tokensWithReasoning = (completionTokens ?? NaN) + (reasoningTokens ?? NaN);
  const excludesReasoning = usage.total_tokens === (inputTokens ?? NaN) + tokensWithReasoning;
  return {
    inputTokens,
    outputTokens: excludesReasoning ? toTokenCount(tokensWithReasoning) : completionTokens,
    cachedInputTokens: toTokenCount(inputDetails?.cached_tokens ?? usage.prompt_cache_hit_tokens),
    cacheWriteTokens: toTokenCount(inputDetails?.cache_write_tokens ?? usage.cache_creation_input_tokens),
    reasoningTokens,
  };
}

/** Returns true if the latest prompt mentions a think tag, which the answer may then quote. */
function mentionsThinkTag({ messages }: ModelRequest): boolean {
  const prompt = messages.findLast(({ role }) => role === 'user');
  return prompt?.parts.some((part) => part.type === 'text' && part.text.includes('think>')) ?? false;
}

export class OpenAiDecoder implements Decoder<Chunk> {
  usage: Usage = {};
  finishReason: FinishReason | undefined;
  finishDetail: string | undefined;
  outputs: AttemptResult['outputs'];
  readonly #onDelta: DeltaListener;
  readonly #thinkTagParser: ThinkTagParser;
  readonly #outputCollector = new OutputCollector();
  readonly #calls: PendingCall[] = [];
  readonly #reasoningDetails: JsonObject[] = [];
  #reasoningField: 'reasoning' | 'reasoning_content' | undefined;
  #reasoning = '';
  #refusal = '';

  constructor(onDelta: DeltaListener, { endpoint, name }: ModelTarget, request: ModelRequest) {
    this.#onDelta = onDelta;
    this.#thinkTagParser = new ThinkTagParser((type, text) => {
      // llama.cpp can send the same reasoning both in a field and in tags.
      if (type === 'text' || !this.#reasoningField) onDelta(type, text);
    }, `${endpoint.baseUrl} ${name}`);
    this.#thinkTagParser.allowsImplicitOpenTag = !mentionsThinkTag(request);
  }

  readEvent({ choices, usage, citations, search_results }: Chunk): void {
    if (usage) this.usage = toUsage(usage);
    if (citations) this.#outputCollector.citations = citations;
    if (search_results) this.#outputCollector.searchResults = search_results;
    const choice = choices?.[0];
    if (choice?.delta) this.#readDelta(choice.delta);
    if (choice?.finish_reason) this.#readFinish(choice);
  }

  end(): DecodedCall[] {
    this.#thinkTagParser.end(this.finishReason === 'STOP' || this.finishReason === 'TOOL_CALLS');
    this.outputs = this.#outputCollector.getOutputs();
    // A refusal ends with the ordinary finish reason "stop".
    if (this.#refusal) [this.finishReason, this.finishDetail] = ['CONTENT_FILTER', this.#refusal];
    const [first] = this.#calls;
    const field = this.#reasoningField;
    if (first && this.#reasoningDetails.length > 0) {
      first.replay = { ...first.replay, message: { reasoning_details: this.#reasoningDetails } };
    } else if (first && field) {
      first.replay = { ...first.replay, message: { [field]: this.#reasoning } };
    }
    return this.#calls;
  }

  #readFinish({ finish_reason, native_finish_reason, error }: Choice): void {
    // A later chunk cannot turn a failure into a success.
    if (this.finishReason === 'OTHER' || this.finishReason === 'CONTENT_FILTER') return;
    this.finishReason = toFinishReason(toStringOrEmpty(finish_reason));
    const details = new Set([finish_reason, native_finish_reason, error?.message].map(toStringOrEmpty));
    this.finishDetail = [...details].filter(Boolean).join(': ');
  }

  #readDelta(delta: Delta): void {
    const reasoning = toStringOrEmpty(delta.reasoning_content || delta.reasoning);
    if (reasoning) {
      this.#reasoningField = delta.reasoning_content ? 'reasoning_content' : 'reasoning';
      this.#thinkTagParser.allowsImplicitOpenTag = false;
      this.#reasoning += reasoning;
      this.#onDelta('reasoning', reasoning);
    }
    if (typeof delta.content === 'string') {
      if (delta.content) this.#thinkTagParser.push(delta.content);
    } else if (Array.isArray(delta.content)) {
      for (const { text, thinking } of delta.content) {
        for (const thought of thinking ?? []) this.#onDelta('reasoning', toStringOrEmpty(thought.text));
        this.#thinkTagParser.push(toStringOrEmpty(text));
      }
    }
    if (delta.refusal) this.#refusal += toStringOrEmpty(delta.refusal);
    if (delta.annotations) this.#outputCollector.addAnnotations(delta.annotations);
    if (delta.images) this.#outputCollector.addImages(delta.images);
    if (delta.reasoning_details)
      for (const detail of delta.reasoning_details) this.#readReasoningDetail(detail);
    if (delta.tool_calls) for (const call of delta.tool_calls) this.#readCallDelta(call);
  }

  /**
   * OpenRouter streams each reasoning block in chunks, with the signature last, and requires it back merged.
   */
  #readReasoningDetail(detail: JsonObject): void {
    const lastDetail = this.#reasoningDetails.at(-1);
    const field = detail.type === 'reasoning.summary' ? 'summary' : 'text';
    if (
      !lastDetail ||
      lastDetail.type !== detail.type ||
      lastDetail.index !== detail.index ||
      'data' in detail
    ) {
      this.#reasoningDetails.push(detail);
      return;
    }
    lastDetail[field] = toStringOrEmpty(lastDetail[field]) + toStringOrEmpty(detail[field]);
    if (detail.signature) lastDetail.signature = detail.signature;
  }

  /** Returns the call that a fragment continues. Servers omit `index`, repeat it, or change it within a call. */
  #findCall({ index, id, function: fragment }: CallDelta): PendingCall | undefined {
    const call = this.#calls.findLast((candidate) => candidate.index === index);
    if (id) {
      if (call && (!call.callId || call.callId === id)) return call;
      // A name starts a new call, because some servers give parallel calls the same id.
      return fragment?.name ? undefined : this.#calls.findLast(({ callId }) => callId === id);
    }
    if (fragment?.name) return index === undefined && call?.name ? undefined : call;
    if (call) return call;
    // Arguments under a new index continue the last call if it is incomplete. Otherwise the name may follow.
    const last = this.#calls.at(-1);
    return last && tryParseJson(last.arguments) === undefined ? last : undefined;
  }

  #readCallDelta(delta: CallDelta): void {
    const { index, id, function: fragment, extra_content } = delta;
    let call = this.#findCall(delta);
    if (!call) {
      call = { index, name: '', arguments: '' };
      this.#calls.push(call);
    }
    call.callId ||= toStringOrEmpty(id);
    call.name ||= toStringOrEmpty(fragment?.name);
    const text = fragment?.arguments ?? '';
    call.arguments += typeof text === 'string' ? text : JSON.stringify(text);
    if (extra_content) call.replay = { call: { extra_content } };
  }
}
