import { Drama, Import, Search, Settings, SquarePen, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { ConversationList } from '../conversation-list/ConversationList.tsx';
import { paths } from '../lib/paths.ts';
import { ConnectionStatus } from '../lib/sync/ConnectionStatus.tsx';
import { Brand } from '../lib/ui/Brand.tsx';
import { useViewer } from '../lib/viewer.ts';
import { useText } from './text.ts';

export function Sidebar(): ReactNode {
  const text = useText();
  const [path] = useLocation();
  const getLinkProps = (href: string): { href: string; 'aria-current': boolean } => ({
    href,
    'aria-current': path.split('/')[1] === href.split('/')[1],
  });

  return (
    <nav className="sidebar" aria-label={text.navigation}>
      <Brand />
      <Link className="button sidebar-new" href={paths.newConversation}>
        <SquarePen />
        {text.newConversation}
      </Link>
      <div className="sidebar-links">
        <Link className="row" {...getLinkProps(paths.characters)}>
          <Drama />
          {text.characters}
        </Link>
        <Link className="row" {...getLinkProps(paths.search())}>
          <Search />
          {text.search}
        </Link>
      </div>
      <ConversationList />
      <div className="sidebar-footer row">
        <div className="grow">
          <p className="truncate">{useViewer().name}</p>
          <ConnectionStatus />
        </div>
        {(
          [
            [paths.transfer, Import, text.transfer],
            [paths.bin, Trash2, text.trash],
            [paths.settings(), Settings, text.settings],
          ] as const
        ).map(([href, Icon, label]) => (
          <Link key={href} className="icon-button" aria-label={label} title={label} {...getLinkProps(href)}>
            <Icon />
          </Link>
        ))}
      </div>
    </nav>
  );
}
