import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Button } from './Button.tsx';
import { useCommonText } from './text.ts';

/** Mounts `children` when its button scrolls into view or is clicked. */
export function NextPage({ children }: { children: ReactNode }): ReactNode {
  const commonText = useCommonText();
  const [isReached, setReached] = useState(false);
  const buttonRef = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setReached(true),
    );
    if (buttonRef.current) observer.observe(buttonRef.current);
    return () => observer.disconnect();
  }, []);

  return isReached ? (
    children
  ) : (
    <Button ref={buttonRef} onClick={() => setReached(true)}>
      {commonText.showMore}
    </Button>
  );
}
