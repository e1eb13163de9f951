// Everything that the sweep must time, derived from the product's registries so that no feature is missed.
import { isObjectType, parse, TypeInfo, visit, visitWithTypeInfo } from 'graphql';
import { createProgram } from '../../../api/cli/program.ts';
import { schema } from '../../../api/schema/index.ts';
import { TOOLS as MCP_TOOLS } from '../../../api/server/mcp/handler.ts';
import { ThreadkeepChatTransport } from '../../../client/src/ai-sdk/index.ts';
import { ThreadkeepClient } from '../../../client/src/index.ts';
import { paths } from '../../../web/lib/paths.ts';
import { rootFields } from '../../access/operations.ts';
import { ROUTE_RULES } from '../../access/rules.ts';

const isRoot = (type: string) => /^(Query|Mutation|Subscription)$/.test(type);

export const toPageSubject = (name: string) => `page ${name}`;
export const toMcpSubject = (name: string) => `MCP ${name}`;
export const toClientSubject = (name: string) => `client.${name}`;

/** The methods of the client library that send no request. */
const LOCAL_METHODS = ['constructor', 'close', 'isStored', 'setOptions'];

const clientMethods = [ThreadkeepClient, ThreadkeepChatTransport]
  .flatMap(({ prototype }) => Object.entries(Object.getOwnPropertyDescriptors(prototype)))
  .flatMap(([name, descriptor]) => ('value' in descriptor && !LOCAL_METHODS.includes(name) ? name : []));

const pagingAndCountFields = Object.values(schema.getTypeMap())
  .filter(isObjectType)
  .filter(({ name }) => !isRoot(name) && !name.startsWith('__'))
  .flatMap((type) =>
    Object.values(type.getFields())
      .filter(({ name, args }) => args.length > 0 || /(Count|Quota)$/.test(name))
      .map(({ name }) => `${type.name}.${name}`),
  );

export const SUBJECTS = {
  operations: rootFields.map(({ field }) => field.name),
  'fields that page or count': pagingAndCountFields,
  routes: Object.keys(ROUTE_RULES),
  'MCP tools': MCP_TOOLS.map(({ name }) => toMcpSubject(name)),
  'client methods': clientMethods.map(toClientSubject),
  commands: createProgram().commands.map((command) => `threadkeep ${command.name()}`),
  pages: [...Object.keys(paths), 'share'].map(toPageSubject),
};

/** The fields that a query selects, named as in `SUBJECTS`. The root field is first. */
export function listSelectedFields(query: string) {
  const [fields, types]: [string[], TypeInfo] = [[], new TypeInfo(schema)];
  visit(
    parse(query),
    visitWithTypeInfo(types, {
      Field({ name: { value } }) {
        const type = types.getParentType()!.name;
        fields.push(isRoot(type) ? value : `${type}.${value}`);
      },
    }),
  );
  return fields;
}
