import type { ReactNode } from 'react';

/** A decorative drawing of a thread, for empty states and the sign-in page. */
export function Illustration(): ReactNode {
  return (
    <svg className="illustration" viewBox="0 0 220 64" aria-hidden>
      <path
        pathLength={1}
        d="M4 44c26-14 44 10 76 8 26-2 48-14 48-31 0-19-28-19-28 0 0 19 22 33 48 31 24-2 36-16 60-12"
      />
      <circle cx={209} cy={40} r={5} />
    </svg>
  );
}
