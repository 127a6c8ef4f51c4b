import { RetinueError } from "../../../protocol/errors.js";
import { summaryLine } from "../display/results.js";
import { howToGoOn } from "../display/workflow.js";
import type { ReportFlags } from "../grammar/flags.js";
import { childOf, withTarget } from "../home.js";
import { commandFor, print, printJson, warn } from "../output.js";

export function stop(given: string, flags: ReportFlags): Promise<void> {
  return withTarget(flags, given, async (run) => {
    const { id } = run;
    const stopped = await run.stop(warn);
    const standing = run.standing();
    if (flags.json) return printJson({ ...standing, stopped });
    print(`${id} ${stopped ? "is stopped" : "was not running"}. ${summaryLine(standing)}`);
    if (stopped) print(howToGoOn(run, flags));
    else if (run.pid() === null && run.hasOpenBatch()) {
      const resume = commandFor(flags, "resume", run.record.root);
      print(`A batch may still run at its provider. To cancel that, run ${resume}, and then stop it.`);
    }
  });
}

export function steer(given: string, text: string, flags: ReportFlags): Promise<void> {
  return withTarget(flags, given, async (run) => {
    const { id } = run;
    const child = childOf(run);
    if (!(await run.steer(child.index, text, warn))) {
      throw new RetinueError("not_running", `${id} is not running, or has too many messages waiting.`);
    }
    if (flags.json) printJson({ subagent_id: child.id, status: "queued" });
    else print(`${id} will read it before its next turn. If it ends first, its entry has it as missed_steer.`);
  });
}
