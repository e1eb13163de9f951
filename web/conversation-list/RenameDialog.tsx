import type { ReactNode } from 'react';
import type { ConversationSummaryFragment } from '../generated.ts';
import { FormDialog } from '../lib/ui/Dialog.tsx';
import { InputField } from '../lib/ui/Field.tsx';
import type { GetFormValue } from '../lib/ui/Form.tsx';
import { useInitialValues } from '../lib/ui/use-initial-values.ts';
import { useText } from './text.ts';
import { useConversationActions } from './use-actions.ts';

interface Props {
  conversation: ConversationSummaryFragment;
  onClose: () => void;
}

export function RenameDialog({ conversation: { id, title, tags }, onClose }: Props): ReactNode {
  const text = useText();
  const { update } = useConversationActions(id);
  const { initialValues, readChange } = useInitialValues({ title, tags: tags.join(', ') });

  // Unchanged fields are omitted: an automatic title stays automatic, and a tag with a comma is not split.
  const saveChanges = (getValue: GetFormValue): Promise<{ error?: Error }> =>
    update({
      title: readChange(getValue, 'title'),
      tags: readChange(getValue, 'tags')
        ?.split(/[,，]/)
        .map((tag) => tag.trim())
        .filter(Boolean),
    });

  return (
    <FormDialog title={text.rename} onClose={onClose} onSubmit={saveChanges}>
      <InputField label={text.title} name="title" defaultValue={initialValues.title} />
      <InputField label={text.tags} hint={text.tagsHint} name="tags" defaultValue={initialValues.tags} />
    </FormDialog>
  );
}
