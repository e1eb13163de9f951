import { Menu as Base } from '@base-ui/react/menu';
import { Ellipsis, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './Button.tsx';
import { withSingleClick } from './single-activation.ts';

export function MenuPopup({ children }: { children: ReactNode }): ReactNode {
  return (
    <Base.Portal>
      <Base.Positioner sideOffset={4} align="start" collisionPadding={8}>
        <Base.Popup className="popup">{children}</Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

export function Menu({
  label,
  icon = Ellipsis,
  children,
}: {
  label: string;
  icon?: LucideIcon;
  children: ReactNode;
}): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={<IconButton icon={icon} label={label} isRepeatable />} />
      <MenuPopup>{children}</MenuPopup>
    </Base.Root>
  );
}

interface MenuItemProps {
  icon: LucideIcon;
  label: string;
  hint?: string;
  tone?: 'danger';
  disabled?: boolean;
  onClick: () => void;
}

export function MenuItem({ icon: Icon, label, hint, tone, onClick, ...props }: MenuItemProps): ReactNode {
  return (
    <Base.Item className={`popup-item ${tone ?? ''}`} onClick={withSingleClick(onClick)} {...props}>
      <Icon />
      <span>
        {label}
        {hint && <span className="soft">{hint}</span>}
      </span>
    </Base.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <Base.Separator className="popup-separator" />;
}
