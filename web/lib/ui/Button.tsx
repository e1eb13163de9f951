import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { withSingleClick } from './single-activation.ts';

type ButtonProps = ComponentProps<'button'> & { tone?: 'primary' | 'danger' };

export function Button({ tone, className = '', onClick, ...props }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`button ${tone ?? ''} ${className}`}
      onClick={withSingleClick(onClick)}
      {...props}
    />
  );
}

interface IconButtonProps extends ButtonProps {
  icon: LucideIcon;
  label: string;
  /** If true, both clicks of a double click call `onClick`, as a pager requires. */
  isRepeatable?: boolean;
}

export function IconButton({
  icon: Icon,
  label,
  tone,
  className = '',
  isRepeatable,
  onClick,
  ...props
}: IconButtonProps): ReactNode {
  return (
    <button
      type="button"
      className={`icon-button ${tone ?? ''} ${className}`}
      aria-label={label}
      title={label}
      onClick={isRepeatable ? onClick : withSingleClick(onClick)}
      {...props}
    >
      <Icon />
    </button>
  );
}
