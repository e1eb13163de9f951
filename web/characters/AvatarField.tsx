import { ImagePlus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { uploadFile } from '../lib/api/upload-queue.ts';
import { Button, IconButton } from '../lib/ui/Button.tsx';
import { FileChooser } from '../lib/ui/FileChooser.tsx';
import { showToast, handleMutationResult } from '../lib/ui/Toasts.tsx';
import { Avatar } from './Avatar.tsx';
import { useText } from './text.ts';
import type { Editor } from './use-editor.ts';

const MAX_SIDE_PX = 1024;

/** Converts `file` to PNG, the only image format in which a card can be embedded. */
async function toPng(file: File): Promise<File> {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, MAX_SIDE_PX / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.ceil(image.width * scale), Math.ceil(image.height * scale));
  const context = canvas.getContext('2d')!;
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new File([await canvas.convertToBlob()], 'avatar.png', { type: 'image/png' });
}

export function AvatarField({ editor }: { editor: Editor }): ReactNode {
  const text = useText();
  function uploadAvatar(files: FileList): void {
    toPng(files[0]!).then(
      (png) => handleMutationResult(uploadFile(png), ({ id }) => editor.setAvatar({ fileId: id })),
      () => showToast({ content: text.notAnImage, tone: 'danger' }),
    );
  }
  return (
    <div className="character-portrait">
      <Avatar name={editor.card.name || '?'} avatarUrl={editor.avatarUrl} />
      <div className="row">
        <FileChooser accept="image/*" onFiles={uploadAvatar}>
          {(open) => (
            <Button onClick={open}>
              <ImagePlus />
              {text.picture}
            </Button>
          )}
        </FileChooser>
        {editor.avatarUrl && (
          <IconButton icon={X} label={text.removePicture} onClick={() => editor.setAvatar(null)} />
        )}
      </div>
    </div>
  );
}
