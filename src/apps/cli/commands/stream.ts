import { resolve } from "node:path";
import { readyStore } from "../../../engine/api/runs.js";
import { streamTasks } from "../../../engine/api/task-files.js";
import { openEngine } from "../../../engine/create.js";
import type { InputFlags } from "../../../tasks/files/read.js";
import { attend } from "../attend.js";
import { CLI_SESSION, callOptionsOf, type EngineFlags, overlayOf } from "../grammar/flags.js";
import type { OutFlag } from "../output/out-file.js";
import { warn } from "../output.js";

/** `retinue run --stream`. */
export async function stream(path: string | undefined, flags: EngineFlags & InputFlags & OutFlag): Promise<void> {
  const { input, inputs } = await streamTasks(path, flags);
  const files = { inputs, out: flags.out && resolve(flags.out) };
  await readyStore(flags.home, warn);
  const engine = await openEngine(flags, overlayOf(flags));
  try {
    await attend(engine, flags, {}, (signal) =>
      engine.session(CLI_SESSION).delegateLive(input, files, { signal, ...callOptionsOf(flags) }),
    );
  } finally {
    // After a stop, a read that still waits for a line would hold the process open.
    process.stdin.destroy();
  }
}
