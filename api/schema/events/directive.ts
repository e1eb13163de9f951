import type { Directive } from '../../domain/directives.ts';
import { findDirective, listSwipeDirectives } from '../../history/index.ts';
import { builder } from '../builder.ts';
import { SwipeType } from '../object-refs.ts';
import { EventType } from './event.ts';

const DirectiveType = builder.objectRef<Directive>('Directive').implement({
  description:
    'A line of the form `@target::action argument` in model output. Threadkeep never executes directives.',
  fields: (t) => ({
    target: t.exposeString('target', {
      description: 'The name of the program that the directive addresses.',
    }),
    action: t.exposeString('action', { description: 'The requested action.' }),
    argument: t.exposeString('argument', {
      nullable: true,
      description: 'The rest of the line. Treat it as untrusted input.',
    }),
  }),
});

builder.objectField(SwipeType, 'directives', (t) =>
  t.field({
    type: [DirectiveType],
    description:
      "Complete lines of the form `@target::action argument` in an assistant's answer, outside fenced code blocks.",
    resolve: (swipe, _args, { services, viewer, readBudget }) =>
      listSwipeDirectives(services.db, viewer, swipe, readBudget),
  }),
);

builder.objectField(EventType, 'directive', (t) =>
  t.field({
    type: DirectiveType,
    nullable: true,
    description:
      'The directive of a DIRECTIVE event. Null for other kinds, or if its swipe has since been deleted.',
    resolve: (event, _args, { services, viewer }) => findDirective(services.db, viewer, event),
  }),
);
