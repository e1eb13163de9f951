import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react()],
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    // The content security policy allows fonts from this origin only, so none may be inlined as a data: URL.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 800,
  },
});
