import { FileText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import './attachments.css';

/** The media types that the server serves inline. */
export const INLINE_IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif)$/;

interface Props {
  url: string;
  name: string;
  mediaType: string;
}

/** Renders an image inline, or an icon for any other file. */
export function Preview({ url, mediaType, alt }: Omit<Props, 'name'> & { alt: string }): ReactNode {
  const [hasLoadFailed, setLoadFailed] = useState(false);
  if (hasLoadFailed || !INLINE_IMAGE_TYPE.test(mediaType)) return <FileText />;
  return <img src={url} alt={alt} loading="lazy" onError={() => setLoadFailed(true)} />;
}

/** A link to a file of a message or of a tool result. */
export function Attachment({ url, name, mediaType }: Props): ReactNode {
  return (
    <a className="attachment row" href={url} target="_blank" rel="noreferrer" title={name}>
      <Preview url={url} mediaType={mediaType} alt={name} />
      <span className="truncate">{name}</span>
    </a>
  );
}
