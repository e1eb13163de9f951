import { isEnumType, isSpecifiedScalarType } from 'graphql';
import { expect, test } from 'vitest';
import { schema } from '../../api/schema/index.ts';

test('every field, enum value and scalar is described', () => {
  const types = Object.values(schema.getTypeMap()).filter(
    (type) => !type.name.startsWith('__') && !isSpecifiedScalarType(type),
  );
  const undescribedNames = types.flatMap((type) => {
    const members = isEnumType(type)
      ? type.getValues()
      : 'getFields' in type
        ? Object.values(type.getFields())
        : [type];
    return members.filter(({ description }) => !description).map(({ name }) => `${type.name}.${name}`);
  });
  expect(types.length).toBeGreaterThan(100);
  expect(undescribedNames).toEqual([]);
});
