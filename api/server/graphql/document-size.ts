import {
  isExecutableDefinitionNode,
  Kind,
  type DocumentNode,
  type FragmentDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { ApiError } from '../../lib/errors.ts';
import { LIMITS } from '../../lib/limits.ts';

export function getFragments(document: DocumentNode): Map<string, FragmentDefinitionNode> {
  const fragments = document.definitions.filter((node) => node.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map((fragment) => [fragment.name.value, fragment]));
}

export function createDocumentLimitError(limit: number, unit: string): ApiError {
  return new ApiError('LIMIT_EXCEEDED', `The query has more than ${limit.toLocaleString('en')} ${unit}.`);
}

/**
 * Checks the depth and field count of `document` with its fragments expanded, and stops at the first limit
 * exceeded. It runs before validation, which takes quadratic time, and bounds every later traversal.
 */
export function assertDocumentWithinLimits(document: DocumentNode): void {
  const fragments = getFragments(document);
  const ancestorSets = new Set<SelectionSetNode>();
  let fieldCount = 0;

  function visitSelectionSet(set: SelectionSetNode | undefined, depth: number): void {
    // Validation reports unknown and circular fragments.
    if (!set || ancestorSets.has(set)) return;
    if (depth > LIMITS.queryDepth) throw createDocumentLimitError(LIMITS.queryDepth, 'levels');
    ancestorSets.add(set);
    for (const selection of set.selections) {
      if (++fieldCount > LIMITS.queryFields)
        throw createDocumentLimitError(LIMITS.queryFields, 'fields, counting its fragments');
      const node = selection.kind === Kind.FRAGMENT_SPREAD ? fragments.get(selection.name.value) : selection;
      visitSelectionSet(node?.selectionSet, selection.kind === Kind.FIELD ? depth + 1 : depth);
    }
    ancestorSets.delete(set);
  }

  for (const definition of document.definitions.filter(isExecutableDefinitionNode)) {
    visitSelectionSet(definition.selectionSet, 1);
  }
}
