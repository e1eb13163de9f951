import { Kind, type GraphQLResolveInfo, type SelectionNode } from 'graphql';
import {
  encodePartId,
  type FilePart,
  type Part,
  type ReasoningPart,
  type TextPart,
  type ToolPart,
  type ToolStatus,
} from '../../domain/parts.ts';
import { getToolStatus } from '../../domain/tool-status.ts';
import { getFileUrl } from '../../files/files.ts';
import { builder } from '../builder.ts';
import { SwipeType } from '../object-refs.ts';

type WithId<Variant extends Part> = Variant & { id: string };

const TYPE_NAMES = { text: 'TextPart', reasoning: 'ReasoningPart', tool: 'ToolPart', file: 'FilePart' };

const PartType = builder.interfaceRef<WithId<Part>>('Part').implement({
  description: "A part of a swipe's content.",
  resolveType: ({ type }) => TYPE_NAMES[type],
  fields: (t) => ({ id: t.exposeID('id', { description: 'A stable id. It cannot be passed to `node`.' }) }),
});

builder.objectRef<WithId<TextPart>>('TextPart').implement({
  description: 'Answer text. A swipe can have several text parts.',
  interfaces: [PartType],
  fields: (t) => ({ text: t.exposeString('text', { description: 'The text, usually Markdown.' }) }),
});

builder.objectRef<WithId<ReasoningPart>>('ReasoningPart').implement({
  description: "The model's reasoning, stored separately from its answer.",
  interfaces: [PartType],
  fields: (t) => ({
    text: t.exposeString('text', { description: 'The reasoning text, as returned by the provider.' }),
  }),
});

const ToolStatusType = builder.enumType('ToolStatus', {
  description: 'The execution state of a tool call.',
  values: {
    AWAITING_APPROVAL: { description: 'The call is waiting for `approveToolCall` or `denyToolCall`.' },
    QUEUED: { description: 'The call is allowed and is waiting to run.' },
    RUNNING: { description: 'The call was sent to its MCP server.' },
    DONE: { description: 'The call completed and has a result.' },
    FAILED: { description: 'The call failed. `output` describes the error.' },
    DENIED: { description: 'The user denied the call.' },
    INTERRUPTED: {
      description: 'The call was interrupted while running and may have taken effect. It is not retried.',
    },
    SKIPPED: { description: 'The reply ended before the call ran.' },
    NO_RESULT: { description: 'The call is external to Threadkeep and was stored without a result.' },
  } satisfies Record<ToolStatus, object>,
});

export const ToolPartType = builder.objectRef<WithId<ToolPart>>('ToolPart').implement({
  description: 'A tool call together with its result.',
  interfaces: [PartType],
  fields: (t) => ({
    callId: t.exposeString('callId', { description: "The provider's id for the call." }),
    name: t.exposeString('name', { description: "The tool's name." }),
    status: t.field({
      type: ToolStatusType,
      description: "The call's execution state.",
      resolve: getToolStatus,
    }),
    input: t.expose('input', { type: 'JSON', nullable: true, description: "The call's arguments." }),
    output: t.expose('output', {
      type: 'JSON',
      nullable: true,
      description: "The call's result. Null until there is one.",
    }),
    isError: t.boolean({
      description: 'True if `output` describes an error.',
      resolve: ({ isError }) => isError ?? false,
    }),
  }),
});

builder.objectRef<WithId<FilePart>>('FilePart').implement({
  description: 'An attached file.',
  interfaces: [PartType],
  fields: (t) => ({
    name: t.exposeString('name', { description: "The file's name." }),
    mediaType: t.exposeString('mediaType', { description: "The file's media type, such as `image/png`." }),
    url: t.string({
      description: 'The download URL: a path on this server that requires the same credentials as the API.',
      resolve: ({ fileId }) => getFileUrl(fileId),
    }),
  }),
});

const MAX_UNCHARGED_PARTS = 4;
/** The approximate heap size of a part in a result, and of each of its fields. */
const PART_BYTES = 256;
const FIELD_BYTES = 16;

function countFields(
  selections: readonly SelectionNode[],
  fragments: GraphQLResolveInfo['fragments'],
): number {
  return selections.reduce((fieldCount, selection) => {
    const { selectionSet } =
      selection.kind === Kind.FRAGMENT_SPREAD ? fragments[selection.name.value]! : selection;
    return fieldCount + (selectionSet ? countFields(selectionSet.selections, fragments) : 1);
  }, 0);
}

builder.objectField(SwipeType, 'parts', (t) =>
  t.field({
    type: [PartType],
    description: "The swipe's content, in order. While the swipe is streaming, the content stored so far.",
    resolve({ id, parts }, _args, { readBudget }, { fieldNodes, fragments }) {
      // Query cost analysis assumes a short list, so the objects of a longer list are charged here.
      if (parts.length > MAX_UNCHARGED_PARTS)
        readBudget.charge(parts.length * (PART_BYTES + FIELD_BYTES * countFields(fieldNodes, fragments)));
      return parts.map((part, index) => ({ ...part, id: encodePartId(id, index) }));
    },
  }),
);
