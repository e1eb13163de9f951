// The only module of this directory in the main bundle.
import { createContext, type ReactNode, use } from 'react';
import { Link } from 'wouter';
import type { CharacterIdentityFragment } from '../generated.ts';
import { paths } from '../lib/paths.ts';
import './avatar.css';

/** The open conversation's character. */
export const CharacterContext = createContext<CharacterIdentityFragment | null | undefined>(null);

const HUES = [175, 75, 30, 250, 320, 135];

/** Hidden from assistive technology, because the name is always displayed next to it. */
export function Avatar({ name, avatarUrl }: Omit<CharacterIdentityFragment, 'id'>): ReactNode {
  if (avatarUrl) return <img className="avatar" src={avatarUrl} alt="" loading="lazy" decoding="async" />;
  const [initial = ''] = name.trim();
  const hue = HUES[(initial.codePointAt(0) ?? 0) % HUES.length]!;
  return <span className="avatar" aria-hidden data-initial={initial} style={{ ['--hue' as string]: hue }} />;
}

export function CharacterLink(): ReactNode {
  const character = use(CharacterContext);
  if (!character) return null;
  const { id, name } = character;
  return (
    <Link className="icon-button" href={paths.character(id)} aria-label={name} title={name}>
      <Avatar {...character} />
    </Link>
  );
}
