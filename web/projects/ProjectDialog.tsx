import { type ReactNode, useState } from 'react';
import { v4 as uuid } from 'uuid';
import { navigate } from 'wouter/use-browser-location';
import { useCreateProjectMutation, useUpdateProjectMutation } from '../generated.ts';
import { paths } from '../lib/paths.ts';
import { FormDialog } from '../lib/ui/Dialog.tsx';
import { InputField, TextAreaField } from '../lib/ui/Field.tsx';
import type { GetFormValue } from '../lib/ui/Form.tsx';
import { useInitialValues } from '../lib/ui/use-initial-values.ts';
import { publishProjectChange } from './live-projects.ts';
import { useText } from './text.ts';

interface Props {
  /** If undefined, a project is created and opened. */
  project?: { id: string; name: string; instructions: string | null };
  onClose: () => void;
}

export default function ProjectDialog({ project, onClose }: Props): ReactNode {
  const text = useText();
  const [, createProject] = useCreateProjectMutation();
  const [, updateProject] = useUpdateProjectMutation();
  const [idempotencyKey] = useState(() => uuid());
  const { initialValues, readChange } = useInitialValues({
    name: project?.name ?? '',
    instructions: project?.instructions ?? '',
  });

  async function saveProject(getValue: GetFormValue): Promise<{ error?: Error }> {
    const instructions = readChange(getValue, 'instructions');
    if (project)
      return updateProject({
        input: { projectId: project.id, name: readChange(getValue, 'name'), instructions },
      });
    const { data, error } = await createProject({
      input: { name: getValue('name'), instructions, idempotencyKey },
    });
    if (data) navigate(paths.project(data.createProject.project.id));
    return { error };
  }

  return (
    <FormDialog
      title={project ? text.editProject : text.newProject}
      onClose={onClose}
      onSubmit={saveProject}
      onDone={publishProjectChange}
    >
      <InputField label={text.name} name="name" required defaultValue={initialValues.name} />
      <TextAreaField
        label={text.instructions}
        hint={text.instructionsHint}
        name="instructions"
        rows={8}
        defaultValue={initialValues.instructions}
      />
    </FormDialog>
  );
}
