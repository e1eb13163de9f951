import type { ReactNode } from 'react';

export function Section({
  title,
  description,
  action,
  children,
}: {
  title: string;
  description?: string;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <section className="stack">
      <div className="row">
        <div className="grow">
          <h2 className="section-title">{title}</h2>
          {description && <p className="soft">{description}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}
