import { sameOrigin } from "../../../config/route-spec.js";
import { readyStore } from "../../../engine/api/runs.js";
import { openEngine } from "../../../engine/create.js";
import { RetinueError } from "../../../protocol/errors.js";
import type { RouteFlags } from "../../../protocol/route.js";
import { plural } from "../../../protocol/text.js";
import { attend } from "../attend.js";
import { detach } from "../detach.js";
import { failuresIn } from "../display/stages.js";
import { callOptionsOf, type EngineFlags, overlayOf, type ReportFlags, routeFlagsOf } from "../grammar/flags.js";
import { acknowledgeAtEnd, withTarget } from "../home.js";
import { checkNewest } from "../newest.js";
import { checkOut, type OutFlag } from "../output/out-file.js";
import { commandFor, note, warn } from "../output.js";

interface ResumeFlags extends ReportFlags, EngineFlags, OutFlag {
  retryFailed?: true;
  background?: true;
}

export async function resume(given: string | undefined, typed: ResumeFlags): Promise<void> {
  const retryFailed = typed.retryFailed === true;
  await readyStore(typed.home, warn);
  const { record, ...progress } = await withTarget(typed, given, (run, runs) => {
    if (given === undefined) checkNewest("resume", run, runs, typed);
    const { id, record } = run;
    if (id !== record.root) {
      throw new RetinueError("bad_usage", `${id} is part of ${record.root}, which resumes as a whole. Give that id.`);
    }
    const before = run.keptOnResume(retryFailed);
    // A script may not ask again for the tasks that were left, so they count only once it has.
    if (run.isWorkflow) return { record, before, stages: run.stagesKeptOnResume(retryFailed) };
    return { record, before, total: run.taskCount() };
  });
  const { id, session, plan } = record;
  checkOut(typed, plan.inputs);
  const failures = failuresIn(progress.before);
  const failed = plural(failures, "task");
  if (failures > 0 && !plan.workflow)
    note(`This leaves out ${failed} that failed. Add --retry-failed to run those too.`);
  else if (failures > 0 && plan.workflow?.file) {
    note(`${failed} failed before. An unchanged call gets the same error again, unless you add --retry-failed.`);
  }
  // Tasks that were not routed yet, and those that orchestrators go on to make, need the first run's flags.
  const reroutes = Object.keys(routeFlagsOf(typed)).length > 0;
  const flags = { ...keptFlags(plan.flags, typed), concurrency: plan.maxConcurrentChildren, ...typed };
  if (plan.workflow) {
    const { resumeWorkflow } = await import("./workflow.js");
    await resumeWorkflow(flags, session, { workflow: plan.workflow, resume: id, retryFailed, reroutes }, progress);
  } else if (flags.background) await detach({ flags, session, work: { resume: id, retryFailed, reroutes } });
  else {
    const engine = await openEngine(flags, overlayOf(flags));
    if (plan.background) acknowledgeAtEnd(engine);
    await attend(engine, flags, progress, (signal) =>
      engine.session(session).resumeSummary(id, { signal, retryFailed, ...callOptionsOf(flags) }, reroutes),
    );
  }
  if (plan.out && !flags.out) {
    const command = commandFor(flags, "results", id, plan.out);
    note(
      `Without --out, the first run's output file is not written, in case you have edited it. To write it, run: ${command}`,
    );
  }
}

/** A key and a protocol belong to their endpoint, so they are dropped when the resume names another. */
function keptFlags(first: RouteFlags = {}, { baseUrl, provider }: RouteFlags): RouteFlags {
  const moves =
    baseUrl === undefined ? provider !== undefined && provider !== first.provider : !sameOrigin(first.baseUrl, baseUrl);
  const { model, reasoningEffort, temperature, maxOutputTokens } = first;
  return moves ? { model, reasoningEffort, temperature, maxOutputTokens } : first;
}
