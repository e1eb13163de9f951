import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { useText } from './text.ts';
import './transfer.css';

const FORMATS = ['markdown', 'sillytavern', 'openai', 'threadkeep'] as const;

interface Props {
  urls: Record<(typeof FORMATS)[number], string>;
  isOneSwipe?: boolean;
  onChosen?: () => void;
}

/** Uses plain links, so that the browser streams an export of any size to disk. */
export function Downloads({ urls, isOneSwipe, onChosen }: Props): ReactNode {
  const { formats } = useText();
  return (
    <ul className="card-list downloads">
      {FORMATS.map((format) => (
        <li key={format}>
          <a className="row" href={urls[format]} download onClick={onChosen}>
            <span className="grow">
              {formats[format].name}
              <span className="soft">{formats[format][isOneSwipe ? 'alone' : 'hint']}</span>
            </span>
            <Download />
          </a>
        </li>
      ))}
    </ul>
  );
}
