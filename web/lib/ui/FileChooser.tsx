import { type ReactNode, useId } from 'react';

interface Props {
  accept?: string;
  multiple?: boolean;
  onFiles: (files: FileList) => void;
  /** Renders the button that opens the browser's file dialog. */
  children: (open: () => void) => ReactNode;
}

export function FileChooser({ onFiles, children, ...props }: Props): ReactNode {
  const id = useId();
  return (
    <>
      {children(() => document.getElementById(id)?.click())}
      <input
        id={id}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files?.length) onFiles(target.files);
          target.value = '';
        }}
        {...props}
      />
    </>
  );
}
