import { constants } from 'node:fs';
import { copyFile, link, mkdir, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** FAT stores modification times with a resolution of two seconds. */
const MTIME_RESOLUTION_MS = 2000;

type FileCopier = (from: string, to: string) => Promise<void>;

export const cloneFile: FileCopier = (from, to) => copyFile(from, to, constants.COPYFILE_FICLONE);

/** A completed upload is immutable, so a hard link is equivalent to a copy. */
export const linkOrCloneFile: FileCopier = async (from, to) => {
  await rm(to, { force: true });
  await link(from, to).catch(() => cloneFile(from, to));
};

/** Ignores ENOENT, for a file that was removed while its directory was being copied. */
function ignoreMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

/** Makes `to` a copy of `from`. Files already in `to` are copied again only if modified after `since`. */
export async function mirrorDirectory(
  from: string,
  to: string,
  copy: FileCopier,
  since: number,
): Promise<void> {
  const entries = (await readdir(from, { withFileTypes: true }).catch(ignoreMissing)) ?? [];
  await mkdir(to, { recursive: true, mode: 0o700 });
  const staleNames = new Set(await readdir(to));
  // Waits for every copy before reporting a failure, so that none runs after the caller removes the
  // directory.
  const outcomes = await Promise.allSettled(
    entries.map(async (entry) => {
      const [source, target] = [join(from, entry.name), join(to, entry.name)];
      const isCopied = staleNames.delete(entry.name);
      if (entry.isDirectory()) return mirrorDirectory(source, target, copy, since);
      const stats = await stat(source).catch(ignoreMissing);
      if (stats && (!isCopied || stats.mtimeMs >= since - MTIME_RESOLUTION_MS))
        await copy(source, target).catch(ignoreMissing);
    }),
  );
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  for (const name of staleNames) await rm(join(to, name), { recursive: true });
}
