// Without an id, a command takes the home's newest delegation, which may belong to another project.
import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Runs } from "../../engine/api/runs.js";
import type { StoredRun } from "../../engine/api/stored-run.js";
import { RetinueError } from "../../protocol/errors.js";
import type { HomeFlag } from "./grammar/flags.js";
import type { OutFlag } from "./output/out-file.js";
import { commandFor, note } from "./output.js";

const MAX_RUNS_SEARCHED = 200;

/** Says so when the newest delegation began in another folder, and keeps its results out of an earlier one's file. */
export function checkNewest(verb: string, { record }: StoredRun, runs: Runs, flags: HomeFlag & OutFlag): void {
  const { id, plan } = record;
  const folder = plan.workflow?.cwd ?? plan.settings.workspace;
  const files = [...(plan.inputs ?? []), ...(plan.out ? [plan.out] : [])];
  if ([folder, ...files.map((file) => dirname(file))].includes(process.cwd())) return;
  const newest = `The newest delegation is ${id}, which ran in ${folder}.`;
  const out = flags.out && resolve(flags.out);
  const writer =
    out && out !== plan.out && existsSync(out)
      ? runs.idsLike("", MAX_RUNS_SEARCHED).find((other) => runs.get(other).record.plan.out === out)
      : undefined;
  if (writer) {
    const command = commandFor(flags, verb, writer, flags.out);
    const message = `${newest} ${flags.out} holds the results of another, so give an id, as in: ${command}`;
    throw new RetinueError("bad_usage", message);
  }
  if (process.stderr.isTTY) note(`${newest} \`retinue list\` shows the others.`);
}
