import { createContext, use } from 'react';
import type { SessionQuery } from '../generated.ts';

type Viewer = SessionQuery['viewer'];

export const ViewerContext = createContext<Viewer | null>(null);

export function useViewer(): Viewer {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error('useViewer must be called inside a ViewerContext provider.');
  return viewer;
}
