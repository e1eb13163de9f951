import { createLazyDialog } from '../../lib/ui/LazyComponent.tsx';

export const LazySettingsDialog = createLazyDialog(() => import('./SettingsDialog.tsx'));
