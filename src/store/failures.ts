import { codeOf, messageOf, RetinueError } from "../protocol/errors.js";
import { holderOf } from "./holder.js";

const FIXES = {
  held: "Another process holds it locked. If that process is suspended, continue it or end it.",
  full: "Free some disk space, as `retinue prune` does; if that is refused too, it needs a few megabytes first. What was stored is intact.",
  damaged: "The file is damaged and was left as it is. Move it away to start afresh.",
  unwritable: "Check that its folder can be written, or choose another home with --home.",
};

/** A failure of SQLite or of the file system. */
export class StoreError extends RetinueError {
  readonly kind: keyof typeof FIXES;
  readonly path: string;

  constructor(path: string, cause: string, kind: keyof typeof FIXES) {
    super("store", `The store ${path} can't be used (${cause}). ${FIXES[kind]}`);
    this.kind = kind;
    this.path = path;
  }
}

export function explain(path: string, error: unknown): RetinueError {
  if (error instanceof RetinueError) return error;
  const code = codeOf(error);
  let kind: StoreError["kind"] = "unwritable";
  if (/FULL|ENOSPC|IOERR/.test(code)) kind = "full";
  else if (/CORRUPT|NOTADB/.test(code)) kind = "damaged";
  else if (/BUSY|LOCKED/.test(code)) kind = "held";
  return new StoreError(path, messageOf(error), kind);
}

/** Whether it failed only because another process has the store's lock, so that it can be tried again. */
export function isHeld(error: unknown): error is StoreError {
  return error instanceof StoreError && error.kind === "held";
}

/** How a process waits for a store that another holds, without blocking its event loop. */
export const HELD = { blockMs: 5, retryMs: 20, warnAfterMs: 2_000 };

/** It names the time, as an engine gives the same warning only once. */
export function heldWarning(store: string, sinceMs: number): string {
  const since = `${new Date(sinceMs).toISOString().slice(0, -".000Z".length)}Z`;
  const pid = holderOf(store);
  const [who, how] = pid ? [`process ${pid}`, ` (kill -CONT ${pid})`] : ["another process", ""];
  return `Waiting for the store, which ${who} has held locked since ${since}. If that process is suspended, as by Ctrl-Z, continue it${how}, or end it.`;
}
