// A delegation's elapsed time leaves out the pause before each resume. Times are in milliseconds since the epoch.

export type Pause = [from: number, to: number];

/** Past this many, the two oldest are joined, which keeps their total length. */
const MAX_PAUSES = 200;

export function withPause(pauses: readonly Pause[], from: number, to: number): Pause[] {
  const all: Pause[] = [...pauses, [Math.min(to, Math.max(from, pauses.at(-1)?.[1] ?? 0)), to]];
  const [first, second, ...rest] = all;
  if (all.length <= MAX_PAUSES || !first || !second) return all;
  return [[second[0] - (first[1] - first[0]), second[1]], ...rest];
}

/** How long a delegation had been at work by the time `at`. */
export function elapsedAt(at: number, createdAt: number, pauses: readonly Pause[] = []): number {
  const paused = pauses.reduce((sum, [from, to]) => sum + Math.max(0, Math.min(at, to) - from), 0);
  return Math.max(0, at - createdAt - paused);
}
