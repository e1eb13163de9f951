import { computeDiff } from './diff.ts';

addEventListener('message', ({ data }: MessageEvent<[string, string]>) => postMessage(computeDiff(...data)));
