/** Maps `items` with at most `jobs` at work. After a failure it starts no more, and rejects once those have settled. */
export async function inParallel<T, R>(items: readonly T[], jobs: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const [results, errors, queue] = [[] as R[], [] as unknown[], items.entries()];
  const lanes = Array.from({ length: Math.min(jobs, items.length) }, async () => {
    for (const [i, item] of queue) {
      if (errors.length > 0) return;
      await work(item).then(
        (result) => (results[i] = result),
        (error: unknown) => errors.push(error),
      );
    }
  });
  await Promise.all(lanes);
  if (errors.length > 0) throw errors[0];
  return results;
}
