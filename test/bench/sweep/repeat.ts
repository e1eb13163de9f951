/** Calls `work` the given number of `times`, with a concurrency of 10. */
export async function repeatConcurrently(times: number, work: (index: number) => Promise<unknown>) {
  let next = 0;
  await Promise.all(
    Array.from({ length: 10 }, async () => {
      while (next < times) await work(next++);
    }),
  );
}
