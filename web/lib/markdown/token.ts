import type { MarkedToken } from 'marked';

export interface MathToken {
  type: 'math';
  raw: string;
  text: string;
  display: boolean;
}

export type Token = MarkedToken | MathToken;
