import type { StoredRun } from "../../../engine/api/stored-run.js";
import type { HomeFlag } from "../grammar/flags.js";
import { commandFor } from "../output.js";
import { resumeHints, storedRemainder } from "./hints.js";
import { workflowAdvice } from "./workflow.js";

/** What to do about stored work that did not complete, for `status` and the pages alike. A command ends its sentence. */
export function nextSteps(run: StoredRun, flags: HomeFlag): string[] {
  const { root, plan } = run.record;
  if (run.isWorkflow) return workflowAdvice(run, run.standing(), flags);
  if (run.pid() !== null || plan.workflow) return [];
  return resumeHints(storedRemainder(run), commandFor(flags, "resume", root, plan.out));
}
