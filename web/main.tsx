import '@fontsource-variable/instrument-sans/wght.css';
import '@fontsource-variable/instrument-sans/wght-italic.css';
import '@fontsource-variable/newsreader/wght.css';
import './lib/ui/theme.css';
import './lib/ui/controls.css';
import './lib/ui/overlays.css';
import { createRoot } from 'react-dom/client';
import './lib/api/user-scope.ts';
import { App } from './app/App.tsx';
import { applyPreferences } from './lib/preferences.ts';

applyPreferences();
createRoot(document.getElementById('root')!).render(<App />);
