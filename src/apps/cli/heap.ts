import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** V8 keeps long texts in spaces of their own. Short tasks leave those nearly empty. */
const MAX_LARGE_OBJECT_BYTES = 8 * 2 ** 20;
const LOOK_MS = 250;

/**
 * With memory to spare, V8 lets a heap grow to four times what is in use before it collects, and long tasks fill all of
 * that with garbage. So it is made to collect sooner once there are long texts; for short tasks that would only cost CPU.
 * The flag holds for the whole process, which is why the library leaves it alone.
 */
export function limitHeapGrowth(): void {
  if (process.execArgv.some((flag) => /^--heap.growing.percent/.test(flag))) return;
  const timer = setInterval(() => {
    const spaces = getHeapSpaceStatistics().filter(({ space_name }) => space_name.includes("large_object"));
    if (spaces.reduce((sum, space) => sum + space.space_used_size, 0) <= MAX_LARGE_OBJECT_BYTES) return;
    setFlagsFromString("--heap-growing-percent=30");
    clearInterval(timer);
  }, LOOK_MS).unref();
}
