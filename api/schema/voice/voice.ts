import { canTranscribe } from '../../voice/transcribe.ts';
import { builder } from '../builder.ts';

builder.queryField('canTranscribe', (t) =>
  t.boolean({
    description: 'True if a speech-to-text model is configured for `POST /transcriptions`.',
    resolve: (_root, _args, { services }) => canTranscribe(services),
  }),
);
