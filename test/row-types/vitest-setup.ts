// Records the statements of the databases that tests open in their own process.
import { vi } from 'vitest';

vi.mock(import('../../api/db/open.ts'), async (importOriginal) => {
  const { installRecorder } = await import('./recorder.ts');
  const { RoundTrip } = await import('../../api/db/round-trip.ts');
  return installRecorder(await importOriginal(), RoundTrip);
});
