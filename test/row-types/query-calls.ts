import { dirname, relative } from 'node:path';
import type { Node } from 'typescript/ast';
import { isCallExpression, isPropertyAccessExpression } from 'typescript/ast/is';
import { API, SymbolFlags, TypeFlags, type Checker, type Type } from 'typescript/sync';
import { findQueryCallOffsets, type CallSite } from './records.ts';

export interface RowField {
  isOptional: boolean;
  /** The members of the field's type, such as `string`, `null`, `Date`, `number[]` or `object`. */
  valueTypes: Set<string>;
}

export interface QueryCall extends CallSite {
  line: number;
  /** Undefined if the row type depends on a type parameter. A union has the fields of all its members. */
  fields: Map<string, RowField> | undefined;
}

function listUnionMembers(type: Type) {
  return type.isUnionType() ? type.getTypes() : [type];
}

function hasTypeParameter(type: Type): boolean {
  if (type.isUnionType() || type.isIntersectionType()) return type.getTypes().some(hasTypeParameter);
  return (
    Boolean(type.flags & TypeFlags.Instantiable) ||
    (type.getAliasTypeArguments() ?? []).some((argument) => argument.isTypeParameter())
  );
}

function listValueTypes(checker: Checker, type: Type, isElement = false): string[] {
  return listUnionMembers(type).flatMap((member) => {
    if (member.flags & (TypeFlags.Any | TypeFlags.Unknown)) return 'unknown';
    if (member.flags & TypeFlags.Undefined) return 'undefined';
    if (member.flags & TypeFlags.Null) return 'null';
    if (member.flags & TypeFlags.StringLike) return 'string';
    if (member.flags & TypeFlags.NumberLike) return 'number';
    if (member.flags & TypeFlags.BooleanLike) return 'boolean';
    // A nested array counts as an object, which ends the recursion in a JSON type.
    if (!isElement && member.isTypeReference() && checker.isArrayType(member))
      return listValueTypes(checker, checker.getTypeArguments(member)[0]!, true).map(
        (element) => `${element}[]`,
      );
    const name = member.getSymbol()?.name;
    if (name === 'Buffer' || name === 'Uint8Array') return 'Buffer';
    return name === 'Date' ? name : 'object';
  });
}

function readFields(checker: Checker, rowType: Type) {
  const fields = new Map<string, RowField>();
  for (const property of listUnionMembers(rowType).flatMap((member) => checker.getPropertiesOfType(member))) {
    const field = fields.getOrInsert(property.name, { isOptional: true, valueTypes: new Set() });
    field.isOptional &&= Boolean(property.flags & SymbolFlags.Optional);
    for (const name of listValueTypes(checker, checker.getTypeOfSymbol(property))) field.valueTypes.add(name);
  }
  return fields;
}

/** Returns the explicit or inferred `Row` of a call, or undefined if it is `never` or the call is not ours. */
function getRowType(checker: Checker, call: Node) {
  const result = checker.getAwaitedType(checker.getTypeAtLocation(call));
  // The `query` methods of `pg` and graphql-jit do not return an array.
  if (!result?.isTypeReference() || !checker.isArrayType(result)) return undefined;
  const rowType = checker.getTypeArguments(result)[0]!;
  return rowType.flags & TypeFlags.Never ? undefined : rowType;
}

/** Returns each `query` or `urgentQuery` call that has a row type in the project at `configPath`. */
export function readQueryCalls(configPath: string) {
  using api = new API({ cwd: dirname(configPath) });
  const { program, checker } = api.createSnapshot({ openProjects: [configPath] }).getProjects()[0]!;
  const calls: QueryCall[] = [];
  for (const path of program.getRootFileNames()) {
    const file = relative(dirname(configPath), path).replaceAll('\\', '/');
    // These implement `query` or are generated.
    if (/^api\/(db|generated)\//.test(file)) continue;
    const sourceFile = program.getSourceFile(path)!;
    const offsets = findQueryCallOffsets(sourceFile.text);
    if (offsets.length === 0) continue;
    sourceFile.forEachChild(function visitNode(node: Node): undefined {
      node.forEachChild(visitNode);
      if (!isCallExpression(node) || !isPropertyAccessExpression(node.expression)) return;
      const offset = node.expression.name.getStart();
      const callIndex = offsets.indexOf(offset);
      const rowType = callIndex >= 0 && getRowType(checker, node);
      if (!rowType) return;
      const line = sourceFile.getLineAndCharacterOfPosition(offset).line + 1;
      const fields = hasTypeParameter(rowType) ? undefined : readFields(checker, rowType);
      calls.push({ file, callIndex, line, fields });
    });
  }
  return calls;
}
