import { getFileUrl } from '../../files/files.ts';
import { PURGE_JOB } from '../../history/index.ts';
import { estimateJsonBytes } from '../../lib/json-size.ts';
import { LIMITS } from '../../lib/limits.ts';
import { subscribeToProjectChanges } from '../../projects/changes.ts';
import {
  addDocument,
  listDocuments,
  removeDocument,
  type ProjectDocument,
} from '../../projects/documents.ts';
import { createProject, deleteProject, updateProject } from '../../projects/projects.ts';
import {
  encodeProjectCursor,
  findConversationProject,
  findProject,
  listProjects,
  readInstructions,
  type Project,
} from '../../projects/queries.ts';
import { builder } from '../builder.ts';
import { defineConnectionType, defineForwardPageArgs, toConnection } from '../connection.ts';
import { ConversationType } from '../object-refs.ts';
import {
  defineIdempotencyKeyField,
  defineIdField,
  defineObjectPayload,
  deletionPayload,
} from '../payloads.ts';

const DESCRIPTIONS = {
  name: `The display name, of at most ${LIMITS.projectNameLength} characters. Never sent to the model.`,
  instructions: `Sent before the system prompt of each conversation. At most ${LIMITS.sharedInstructionsBytes.toLocaleString('en')} bytes.`,
};

export const ProjectDocumentType = builder.objectRef<ProjectDocument>('ProjectDocument').implement({
  description: "A file from which a project's conversations recall passages.",
  fields: (t) => ({
    fileId: t.exposeID('id', { description: "The file's id." }),
    name: t.exposeString('name', { description: 'The file name.' }),
    mediaType: t.exposeString('mediaType', { description: 'The media type.' }),
    size: t.exposeInt('size', { description: 'The size in bytes.' }),
    url: t.string({ description: 'The URL path of the download.', resolve: ({ id }) => getFileUrl(id) }),
  }),
});

const ProjectType = builder.objectRef<Project>('Project');
builder.node(ProjectType, {
  description:
    'The conversations that have one `workspace`. They share instructions and documents, and recall from each other.',
  id: { resolve: ({ id }) => id },
  loadWithoutCache: (id, { services, viewer }) => findProject(services.db, viewer, id),
  fields: (t) => ({
    name: t.exposeString('name', { description: DESCRIPTIONS.name }),
    workspace: t.exposeString('workspace', {
      description:
        'The `workspace` of its conversations, which never changes. Set it to move a conversation here, and filter `conversations` or `search` by it.',
    }),
    instructions: t.string({
      nullable: true,
      description: DESCRIPTIONS.instructions,
      resolve: (project, _args, { services, readBudget }) =>
        readBudget.read(
          LIMITS.sharedInstructionsBytes,
          () => readInstructions(services.db, project),
          estimateJsonBytes,
        ),
    }),
    documents: t.field({
      type: [ProjectDocumentType],
      extensions: { assumedLength: LIMITS.documentsPerProject },
      description: `The documents, oldest first. At most ${LIMITS.documentsPerProject}.`,
      resolve: (project, _args, { services }) => listDocuments(services.db, project),
    }),
    createdAt: t.expose('createdAt', { type: 'DateTime', description: 'When the project was created.' }),
  }),
});

builder.objectField(ConversationType, 'project', (t) =>
  t.field({
    type: ProjectType,
    nullable: true,
    description: "The project that has the conversation's `workspace`. Null for an end user's conversation.",
    resolve: (conversation, _args, { services }) => findConversationProject(services.db, conversation),
  }),
);

const ProjectConnection = defineConnectionType('Project', ProjectType);

builder.queryFields((t) => ({
  project: t.field({
    type: ProjectType,
    nullable: true,
    description: 'Fetches a project by id. Null if it does not exist.',
    args: { id: t.arg.id({ required: true, description: "The project's id." }) },
    resolve: (_root, { id }, { services, viewer }) => findProject(services.db, viewer, id),
  }),
  projects: t.field({
    type: ProjectConnection,
    description: "The viewer's projects, newest first.",
    args: defineForwardPageArgs(t),
    resolve: async (_root, args, { services, viewer }) =>
      toConnection(await listProjects(services.db, viewer, args), encodeProjectCursor),
  }),
}));

builder.subscriptionField('projectsChanged', (t) =>
  t.field({
    type: 'DateTime',
    description:
      "Delivers the current time immediately, and again after a mutation changes the viewer's projects or their documents. A conversation that moves, and so may create a project, is reported by `events`.",
    subscribe: (_root, _args, { services, viewer }) => subscribeToProjectChanges(services.db, viewer),
    resolve: (time: Date) => time,
  }),
);

const projectPayload = defineObjectPayload('project', ProjectType);

builder.relayMutationField(
  'createProject',
  {
    inputFields: (t) => ({
      name: t.string({ required: true, description: DESCRIPTIONS.name }),
      workspace: t.string({
        description:
          'Fails with CONFLICT if another project has it. Defaults to an unused value that starts with `name`.',
      }),
      instructions: t.string({ description: DESCRIPTIONS.instructions }),
      idempotencyKey: defineIdempotencyKeyField(t),
    }),
  },
  {
    description: 'Creates a project.',
    resolve: (_root, { input }, { services, viewer }) => createProject(services.db, viewer, input),
  },
  projectPayload,
);

builder.relayMutationField(
  'updateProject',
  {
    inputFields: (t) => ({
      projectId: defineIdField(t, 'project'),
      name: t.string({ description: DESCRIPTIONS.name }),
      instructions: t.string({ description: DESCRIPTIONS.instructions }),
    }),
  },
  {
    description: 'Updates a project. Omitted fields are unchanged, and null removes the instructions.',
    resolve: (_root, { input }, { services, viewer }) => updateProject(services.db, viewer, input),
  },
  projectPayload,
);

builder.relayMutationField(
  'deleteProject',
  { inputFields: (t) => ({ projectId: defineIdField(t, 'project') }) },
  {
    description:
      'Erases a project, with its instructions and documents. Its conversations remain, without a `workspace`.',
    async resolve(_root, { input }, { services, viewer }) {
      await deleteProject(services.db, viewer, input.projectId);
      services.scheduler.runNow(PURGE_JOB);
      return { deletedId: input.projectId };
    },
  },
  deletionPayload,
);

builder.relayMutationField(
  'addProjectDocument',
  {
    inputFields: (t) => ({
      projectId: defineIdField(t, 'project'),
      fileId: t.id({
        required: true,
        description: 'The id of a text, PDF or Word file, from `POST /files`.',
      }),
    }),
  },
  {
    description: 'Adds a document to a project. Does nothing if the project has the file.',
    resolve: (_root, { input }, { services, viewer }) => addDocument(services, viewer, input),
  },
  projectPayload,
);

builder.relayMutationField(
  'removeProjectDocument',
  { inputFields: (t) => ({ projectId: defineIdField(t, 'project'), fileId: defineIdField(t, 'file') }) },
  {
    description:
      'Removes a document from a project. The file is erased unless a message or another project has it.',
    async resolve(_root, { input }, { services, viewer }) {
      const project = await removeDocument(services.db, viewer, input);
      services.scheduler.runNow(PURGE_JOB);
      return project;
    },
  },
  projectPayload,
);
