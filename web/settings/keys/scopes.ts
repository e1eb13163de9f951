import type { Scope } from '../../generated.ts';

/** In ascending order. Each scope includes the previous ones. */
export const SCOPES: Scope[] = ['READ', 'WRITE', 'GENERATE', 'ADMIN'];
