import type { ReasoningEffort, Sampling, ToolChoice } from '../../domain/generation.ts';
import { builder } from '../builder.ts';

export const ReasoningEffortType = builder.enumType('ReasoningEffort', {
  description: 'How much a model reasons before it answers.',
  values: {
    NONE: { description: 'No reasoning.' },
    MINIMAL: { description: 'The least reasoning that the model supports.' },
    LOW: { description: 'Brief reasoning.' },
    MEDIUM: { description: 'Moderate reasoning.' },
    HIGH: { description: 'Extensive reasoning.' },
    MAX: { description: 'The most reasoning that the model supports.' },
  } satisfies Record<ReasoningEffort, object>,
});

const ToolChoiceType = builder.enumType('ToolChoice', {
  description: 'Whether the model calls tools.',
  values: {
    AUTO: { description: 'The model decides.' },
    NONE: { description: 'The model must not call a tool.' },
    REQUIRED: {
      description: 'The model must call a tool in the first request of a reply, and then decides.',
    },
  } satisfies Record<ToolChoice, object>,
});

const DESCRIPTIONS = {
  temperature: 'The sampling temperature, from 0 to 2. Higher values give more varied output.',
  topP: 'The nucleus sampling threshold, from 0 to 1: the cumulative probability of the tokens considered.',
  topK: 'The number of most probable tokens considered.',
  minP: 'From 0 to 1. Excludes tokens whose probability is below this fraction of the highest one.',
  maxOutputTokens: 'The maximum tokens in a reply.',
  frequencyPenalty:
    'From -2 to 2. Higher values penalise tokens in proportion to how often they have appeared.',
  presencePenalty: 'From -2 to 2. Higher values penalise tokens that have appeared at least once.',
  seed: 'A random seed that requests reproducible sampling.',
  stop: 'Up to 16 stop sequences. Generation ends at the first match.',
  reasoningEffort: 'How much the model reasons. Mapped to the nearest level that the model supports.',
  toolChoice: 'Whether the model calls tools.',
  toolName: 'The tool that the model must call in the first request of a reply. It overrides `toolChoice`.',
  responseSchema:
    'A JSON Schema for the answer. A conforming answer sets `Swipe.structuredOutput`, and any other fails the swipe.',
  providerOptions:
    "Provider-specific options: an object for each provider name. Only the entry of the model's provider is sent.",
} satisfies Record<keyof Sampling, string>;

export const SamplingType = builder.objectRef<Sampling>('Sampling').implement({
  description: "Sampling parameters for model requests. Null means the provider's default.",
  fields: (t) => ({
    temperature: t.exposeFloat('temperature', { nullable: true, description: DESCRIPTIONS.temperature }),
    topP: t.exposeFloat('topP', { nullable: true, description: DESCRIPTIONS.topP }),
    topK: t.exposeInt('topK', { nullable: true, description: DESCRIPTIONS.topK }),
    minP: t.exposeFloat('minP', { nullable: true, description: DESCRIPTIONS.minP }),
    maxOutputTokens: t.exposeInt('maxOutputTokens', {
      nullable: true,
      description: DESCRIPTIONS.maxOutputTokens,
    }),
    frequencyPenalty: t.exposeFloat('frequencyPenalty', {
      nullable: true,
      description: DESCRIPTIONS.frequencyPenalty,
    }),
    presencePenalty: t.exposeFloat('presencePenalty', {
      nullable: true,
      description: DESCRIPTIONS.presencePenalty,
    }),
    seed: t.exposeInt('seed', { nullable: true, description: DESCRIPTIONS.seed }),
    stop: t.exposeStringList('stop', { nullable: true, description: DESCRIPTIONS.stop }),
    reasoningEffort: t.expose('reasoningEffort', {
      type: ReasoningEffortType,
      nullable: true,
      description: DESCRIPTIONS.reasoningEffort,
    }),
    toolChoice: t.expose('toolChoice', {
      type: ToolChoiceType,
      nullable: true,
      description: DESCRIPTIONS.toolChoice,
    }),
    toolName: t.exposeString('toolName', { nullable: true, description: DESCRIPTIONS.toolName }),
    responseSchema: t.expose('responseSchema', {
      type: 'JSON',
      nullable: true,
      description: DESCRIPTIONS.responseSchema,
    }),
    providerOptions: t.expose('providerOptions', {
      type: 'JSON',
      nullable: true,
      description: DESCRIPTIONS.providerOptions,
    }),
  }),
});

export const SamplingInput = builder.inputType('SamplingInput', {
  description: 'Changes to sampling parameters. Omitted fields are unchanged, and null resets a field.',
  fields: (t) => ({
    temperature: t.float({ description: DESCRIPTIONS.temperature }),
    topP: t.float({ description: DESCRIPTIONS.topP }),
    topK: t.int({ description: DESCRIPTIONS.topK }),
    minP: t.float({ description: DESCRIPTIONS.minP }),
    maxOutputTokens: t.int({ description: DESCRIPTIONS.maxOutputTokens }),
    frequencyPenalty: t.float({ description: DESCRIPTIONS.frequencyPenalty }),
    presencePenalty: t.float({ description: DESCRIPTIONS.presencePenalty }),
    seed: t.int({ description: DESCRIPTIONS.seed }),
    stop: t.stringList({ description: DESCRIPTIONS.stop }),
    reasoningEffort: t.field({ type: ReasoningEffortType, description: DESCRIPTIONS.reasoningEffort }),
    toolChoice: t.field({ type: ToolChoiceType, description: DESCRIPTIONS.toolChoice }),
    toolName: t.string({ description: DESCRIPTIONS.toolName }),
    responseSchema: t.field({ type: 'JSON', description: DESCRIPTIONS.responseSchema }),
    providerOptions: t.field({ type: 'JSON', description: DESCRIPTIONS.providerOptions }),
  }),
});
