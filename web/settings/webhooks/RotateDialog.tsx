import type { ReactNode } from 'react';
import { useRotateWebhookSecretMutation } from '../../generated.ts';
import { Dialog } from '../../lib/ui/Dialog.tsx';
import { Form } from '../../lib/ui/Form.tsx';
import { Secret } from '../../lib/ui/Secret.tsx';
import { useText } from './text.ts';

export function RotateDialog({ webhookId, onClose }: { webhookId: string; onClose: () => void }): ReactNode {
  const text = useText();
  const [{ data }, rotate] = useRotateWebhookSecretMutation();
  return (
    <Dialog title={data ? text.secret : text.rotate} onClose={onClose}>
      {data ? (
        <Secret value={data.rotateWebhookSecret.secret} hint={text.secretHint} onClose={onClose} />
      ) : (
        <Form
          submitLabel={text.rotate}
          tone="danger"
          onSubmit={() => rotate({ input: { webhookId } })}
          onCancel={onClose}
        >
          <p>{text.rotateWarning}</p>
        </Form>
      )}
    </Dialog>
  );
}
