import './bin.ts';
import './branch.ts';
import './conversation.ts';
import './directive.ts';
import './event.ts';
import './export.ts';
import './import.ts';
import './message.ts';
import './model.ts';
import './part.ts';
import './provider.ts';
import './reply-stream.ts';
import './reply.ts';
import './scalars.ts';
import './swipe.ts';
import './viewer.ts';
import { builder } from './builder.ts';

export const schema = builder.toSchema();
