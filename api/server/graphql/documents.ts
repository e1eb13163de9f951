import { GraphQLError, parse, validate, type DocumentNode } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../lib/limits.ts';
import type { RequestContext } from '../../schema/request-context.ts';
import { assertDocumentWithinLimits, createDocumentLimitError } from './document-size.ts';
import { toRequestError } from './errors.ts';

function parseWithinLimits(source: string, maxTokens: number): DocumentNode {
  try {
    const document = parse(source, { maxTokens });
    assertDocumentWithinLimits(document);
    return document;
  } catch (error) {
    // The parser recurses, so thousands of opening brackets overflow the stack.
    if (error instanceof RangeError) throw createDocumentLimitError(LIMITS.queryDepth, 'levels');
    if (!(error instanceof GraphQLError)) throw error;
    throw error.message.includes(`${maxTokens} tokens`)
      ? createDocumentLimitError(maxTokens, 'tokens')
      : toRequestError(error);
  }
}

/**
 * Parses each document once, and validates a valid one once. Yoga's cache also stores errors: it does not
 * count their size, and would return the `anonymousQueryTokens` error to an authenticated viewer.
 */
export function createDocumentsPlugin(): Plugin<RequestContext> {
  const documentCache = new LRUCache<string, DocumentNode>({
    max: 500,
    maxSize: 500_000,
    maxEntrySize: 50_000,
    sizeCalculation: (_document, source) => source.length,
  });
  const validDocuments = new WeakSet<DocumentNode>();
  return {
    onParse({ params, context, setParsedDocument }) {
      const source = typeof params.source === 'string' ? params.source : params.source.body;
      let document = documentCache.get(source);
      if (!document) {
        document = parseWithinLimits(
          source,
          context.viewer ? LIMITS.queryTokens : LIMITS.anonymousQueryTokens,
        );
        documentCache.set(source, document);
      }
      setParsedDocument(document);
    },
    onValidate({ params: { schema, documentAST }, setResult }) {
      const errors = validDocuments.has(documentAST) ? [] : validate(schema, documentAST);
      if (errors.length === 0) validDocuments.add(documentAST);
      setResult(errors.map(toRequestError));
    },
  };
}
