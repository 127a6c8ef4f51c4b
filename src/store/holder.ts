import { readFileSync, statSync } from "node:fs";

/** The byte of the log's index that SQLite locks for as long as a process writes. */
const WRITER_BYTE = 120;
/** A line of /proc/locks: the process, the device and inode, and the first and last byte. */
const WRITE_LOCK = /^\d+: POSIX +ADVISORY +WRITE +(\d+) \w+:\w+:(\d+) (\d+) (\d+)$/gm;

/** The process that holds a store's write lock. Only Linux says, and only of a process that this one can see. */
export function holderOf(store: string): number | undefined {
  try {
    const { ino } = statSync(`${store}-shm`, { bigint: true });
    // Not by device, as Btrfs and overlays give `stat` another. An inode's number on two devices leaves it unknown.
    const pids = [...readFileSync("/proc/locks", "utf8").matchAll(WRITE_LOCK)]
      .filter(([, , inode, from, to]) => inode === `${ino}` && Number(from) <= WRITER_BYTE && WRITER_BYTE <= Number(to))
      .map(([, pid]) => Number(pid));
    return (pids.length === 1 && pids[0]) || undefined;
  } catch {
    return undefined;
  }
}
