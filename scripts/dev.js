// `npm run dev`: restarts the server and rebuilds the web client whenever their sources change.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import './build.js';

// Vite's watch mode overwrites dist/web, which invalidates its build stamp.
fs.rmSync('dist/.stamps/web', { force: true });

const children = [
  ['--watch', '--watch-preserve-output', 'api/main.ts', 'serve'],
  ['node_modules/vite/bin/vite.js', 'build', '--watch', '--config=web/vite.config.ts', '--logLevel=warn'],
].map((args) => spawn(process.execPath, args, { stdio: 'inherit' }));

const stopChildren = () => children.forEach((child) => child.kill());
for (const child of children) child.once('exit', stopChildren);
process.on('SIGINT', stopChildren).on('SIGTERM', stopChildren);
