import { PanelLeft } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { OfflineBanner } from '../sync/ConnectionStatus.tsx';
import { IconButton } from './Button.tsx';
import { toggleSidebar } from './sidebar-state.ts';
import { useCommonText } from './text.ts';

/** The header of every page. Sets the document title. `children` are the page's controls. */
export function PageHeader({
  title,
  icon,
  children,
}: {
  title: string;
  icon?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const commonText = useCommonText();
  useEffect(() => {
    document.title = `${title} · Threadkeep`;
  }, [title]);
  return (
    <>
      <header className="page-header row">
        <IconButton icon={PanelLeft} label={commonText.toggleSidebar} onClick={toggleSidebar} />
        {icon}
        <h1 className="grow truncate">{title}</h1>
        {children}
      </header>
      <OfflineBanner />
    </>
  );
}
