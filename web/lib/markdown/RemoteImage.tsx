import { Image } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ExternalLink } from './ExternalLink.tsx';
import { useText } from './text.ts';

/** An image URL can exfiltrate conversation text to a third party, so the image loads only after a click. */
export function RemoteImage({ url, description }: { url: string; description: string }): ReactNode {
  const text = useText();
  const [allowedUrl, setAllowedUrl] = useState<string>();
  const [failedUrl, setFailedUrl] = useState<string>();
  const { host } = new URL(url);

  if (failedUrl === url)
    return (
      <ExternalLink href={url}>
        {description} {text.openImage(host)}
      </ExternalLink>
    );
  if (allowedUrl === url)
    return <img src={url} alt={description} referrerPolicy="no-referrer" onError={() => setFailedUrl(url)} />;
  return (
    <button
      type="button"
      className="markdown-image"
      title={url}
      onClick={(event) => {
        // The image may be inside a link.
        event.preventDefault();
        setAllowedUrl(url);
      }}
    >
      <Image />
      {description}
      <span className="soft">{text.loadImage(host)}</span>
    </button>
  );
}
