import type { StoredRun } from "../../../engine/api/stored-run.js";
import type { DelegationStanding } from "../../../protocol/entry.js";
import { remainderOf, resumeHints } from "../display/hints.js";
import { modelLines } from "../display/models.js";
import { resultsTable, summaryLine } from "../display/results.js";
import { stageLines } from "../display/stages.js";
import { howToGoOn, workflowHints } from "../display/workflow.js";
import { EXIT, exitCodeOf } from "../exit.js";
import type { ReportFlags } from "../grammar/flags.js";
import { withTarget } from "../home.js";
import { checkNewest } from "../newest.js";
import { jsonLines, jsonResult } from "../output/json.js";
import { checkOut, type OutFlag, writeOut } from "../output/out-file.js";
import { printAll } from "../output/pieces.js";
import { resultsAreKept } from "../output/stdout.js";
import { showWorkflow } from "../output/workflow.js";
import { commandFor, note, print } from "../output.js";

interface WaitFlags extends ReportFlags {
  any?: true;
  /** In seconds. */
  timeout?: number;
}

export function results(given: string | undefined, flags: ReportFlags & OutFlag): Promise<void> {
  return withTarget(flags, given, async (run, runs) => {
    if (given === undefined) checkNewest("results", run, runs, flags);
    checkOut(flags, run.record.plan.inputs);
    writeOut(flags, run);
    await show(run, flags);
  });
}

export function wait(given: string | undefined, flags: WaitFlags): Promise<void> {
  return withTarget(flags, given, async (run) => {
    const timedOut = !(await run.wait(flags.any ? "any" : "all", (flags.timeout ?? Number.POSITIVE_INFINITY) * 1000));
    if (run.isWorkflow) {
      const code = await showWorkflow(run, flags);
      process.exitCode = timedOut ? EXIT.timedOut : code;
      return;
    }
    const { counts, status } = await show(run, flags);
    const cutOff = status !== "running" && run.isCutOff();
    if (cutOff) note(`${run.id} was cut off while its tasks were being read. Send the rest as a new call.`);
    if (timedOut) process.exitCode = EXIT.timedOut;
    else process.exitCode = status === "suspended" || cutOff ? EXIT.incomplete : exitCodeOf(counts);
  });
}

/** As `run` prints them. */
async function show(run: StoredRun, flags: ReportFlags): Promise<DelegationStanding> {
  const { standing, entries } = run.view();
  resultsAreKept(commandFor(flags, "results", run.id));
  const all = { [Symbol.iterator]: () => entries("all")[Symbol.iterator]() };
  if (flags.json) await printAll(jsonResult(standing, all));
  else if (process.stdout.isTTY) print(resultsTable(all, process.stdout.columns));
  else await printAll(jsonLines(all));
  note([summaryLine(standing), ...stageLines(run.stages()), ...modelLines(run.models())].join("\n"));
  const command = commandFor(flags, "resume", run.record.root, run.record.plan.out);
  if (standing.status === "running") note("It is still running.");
  else if (run.isWorkflow) workflowHints(run, standing, flags).forEach(note);
  else if (run.record.plan.workflow) {
    if (standing.status === "suspended" || standing.status === "interrupted") note(howToGoOn(run, flags));
  } else if (standing.status === "suspended") note(`No process is running the tasks that are left. Run: ${command}`);
  else resumeHints(remainderOf(entries("others")), command).forEach(note);
  return standing;
}
