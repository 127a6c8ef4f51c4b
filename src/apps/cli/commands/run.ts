import { resolve } from "node:path";
import { readyStore } from "../../../engine/api/runs.js";
import { readTasks } from "../../../engine/api/task-files.js";
import { openEngine } from "../../../engine/create.js";
import { RetinueError } from "../../../protocol/errors.js";
import type { InputFlags } from "../../../tasks/files/read.js";
import { attend } from "../attend.js";
import { detach } from "../detach.js";
import { CLI_SESSION, callOptionsOf, type EngineFlags, overlayOf } from "../grammar/flags.js";
import { checkOut, type OutFlag } from "../output/out-file.js";
import { warn } from "../output.js";

interface RunFlags extends EngineFlags, InputFlags, OutFlag {
  json?: true;
  dryRun?: true;
  background?: true;
  stream?: true;
  sample?: number;
  seed?: number;
}

export async function run(path: string | undefined, flags: RunFlags): Promise<void> {
  // It would be read as a goal a line, and each line of code sent to a model.
  if (/\.[cm]?[jt]s$/.test(path ?? "") && flags.format === undefined && flags.goal === undefined) {
    const message = `${path} is a script, so run it with \`retinue workflow\`. To read tasks from it, give --format.`;
    throw new RetinueError("bad_usage", message);
  }
  const overlay = overlayOf(flags);
  if (flags.seed !== undefined && flags.sample === undefined) {
    throw new RetinueError("bad_usage", "--seed chooses a sample. Add --sample, or leave it out.");
  }
  checkOut(
    flags,
    [path, flags.context, flags.outputSchema].flatMap((each) => each ?? []),
  );
  if (flags.stream) return (await import("./stream.js")).stream(path, flags);
  const { tasks, matched, givesOnlyPaths, inputs, warnings } = await readTasks(path, flags);
  checkOut(flags, matched);
  warnings.forEach(warn);
  if (givesOnlyPaths && flags.toolsets?.length === 0) {
    warn("With --toolsets none, a child can't open its file. Put {{content}} in --goal, or leave out --toolsets.");
  }
  if (flags.dryRun) return (await import("./dry-run.js")).dryRun(tasks, flags);
  await readyStore(flags.home, warn);
  const files = { inputs, out: flags.out && resolve(flags.out) };
  if (flags.background) return detach({ flags, session: CLI_SESSION, work: { tasks, files } });
  const sampled = flags.sample ? (await import("./sample.js")).sampleOf(tasks, flags.sample, flags.seed) : undefined;
  const chosen = sampled?.sample.tasks ?? tasks;
  const engine = await openEngine(flags, overlay);
  sampled?.sample.watch(engine);
  await attend(
    engine,
    flags,
    { total: chosen.count },
    (signal) => engine.session(CLI_SESSION).delegateFile(chosen, files, { signal, ...callOptionsOf(flags) }),
    sampled?.epilogue,
  );
}
