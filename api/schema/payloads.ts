// Inputs and payloads that several mutations share.
import type { FieldMap, InputFieldRef, ObjectRef } from '@pothos/core';
import type { Json } from '../lib/json.ts';
import type { Fields, InputFields, Types } from './builder.ts';
import { ConversationType, MessageType, SwipeType } from './object-refs.ts';

export interface Payload<Result> {
  outputFields: (t: Fields<Result>) => FieldMap;
}

export function defineIdField(t: InputFields, entityName: string): InputFieldRef<Types, string> {
  return t.id({ required: true, description: `The ${entityName}'s id.` });
}

export function defineIdempotencyKeyField(
  t: InputFields,
  { returnsSecret = false } = {},
): InputFieldRef<Types, string | null | undefined> {
  return t.string({
    description: returnsSecret
      ? 'Makes retries safe for 7 days. Repeating the key creates nothing, and fails with CONFLICT, because the secret is returned only once.'
      : 'Makes retries safe for 7 days. Repeating the key with the same input returns the first result; repeating it with different input fails with CONFLICT.',
  });
}

export function defineMetadataPatchField(t: InputFields): InputFieldRef<Types, Json | undefined> {
  return t.field({
    type: 'JSON',
    description:
      'A JSON Merge Patch (RFC 7396), applied atomically to `metadata`: objects are merged, and a null value removes its key. Cannot be combined with `metadata`.',
  });
}

/** Returns a payload whose only field, `fieldName`, is the mutation's result. */
export function defineObjectPayload<Result>(
  fieldName: string,
  type: ObjectRef<Types, Result>,
): Payload<Result> {
  const description = `The ${fieldName} after the mutation.`;
  return {
    outputFields: (t) => ({
      [fieldName]: t.field({ type, description, resolve: (result) => result as never }),
    }),
  };
}

export const conversationPayload = defineObjectPayload('conversation', ConversationType);
export const messagePayload = defineObjectPayload('message', MessageType);
export const swipePayload = defineObjectPayload('swipe', SwipeType);

export const deletionPayload: Payload<{ deletedId: string }> = {
  outputFields: (t) => ({
    deletedId: t.exposeID('deletedId', { description: 'The id of the deleted object.' }),
  }),
};

export const revocationPayload: Payload<{ revokedId: string }> = {
  outputFields: (t) => ({
    revokedId: t.exposeID('revokedId', { description: 'The id of the revoked object.' }),
  }),
};
