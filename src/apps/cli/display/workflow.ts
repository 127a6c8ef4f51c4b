import type { StoredRun } from "../../../engine/api/stored-run.js";
import type { DelegationStanding } from "../../../protocol/entry.js";
import { plural } from "../../../protocol/text.js";
import type { HomeFlag } from "../grammar/flags.js";
import { commandFor } from "../output.js";
import { howToResume, storedRemainder } from "./hints.js";

const BY_ITS_PROGRAM =
  "Only the program that started it can resume it, by calling session.workflow again with its name";

/** How to go on with the delegation that `run` is, or is a part of. */
export function howToGoOn({ record: { root, plan } }: StoredRun, flags: HomeFlag): string {
  if (plan.workflow && plan.workflow.file === undefined) return `${BY_ITS_PROGRAM}.`;
  return `To go on, run: ${commandFor(flags, "resume", root, plan.out)}`;
}

/** Why a workflow did not complete, and what to do about that and about its failed children. */
export function workflowHints(run: StoredRun, standing: DelegationStanding, flags: HomeFlag): string[] {
  const { status, error } = standing;
  const advice = workflowAdvice(run, standing, flags);
  if (status === "running" || status === "completed") return advice;
  const cause =
    status === "failed"
      ? `The workflow failed. ${error}`
      : (error ?? "The workflow was cut off, and no process is running it.");
  return [cause, ...advice];
}

export function workflowAdvice(run: StoredRun, standing: DelegationStanding, flags: HomeFlag): string[] {
  const { status, error_code } = standing;
  if (status === "running") return [];
  const isFile = standing.workflow?.file !== undefined;
  const command = commandFor(flags, "resume", run.id, run.record.plan.out);
  const { resumable, failed, codes } = storedRemainder(run);
  if (error_code) codes.set(error_code, 1);
  const resume = isFile ? howToResume(codes, command) : `${BY_ITS_PROGRAM}.`;
  const them = failed === 1 ? "it" : "them";
  const retry = isFile ? `run: ${command} --retry-failed` : "call session.workflow again with retryFailed.";
  const failures =
    failed > 0 && !codes.has("max_failures")
      ? [`${plural(failed, "task")} failed. To try ${them} again, ${retry}`]
      : [];
  if (status === "completed") {
    return [
      ...(resumable > 0 && isFile ? [`${plural(resumable, "task")} can be resumed. ${resume}`] : []),
      ...failures,
    ];
  }
  // The words of its error say to fix the cause.
  if (error_code === "max_failures" && isFile) return [`What it has done is kept. Run: ${command} --retry-failed`];
  const args = status === "failed" && isFile ? ["To change an --arg, start it again with `retinue workflow`."] : [];
  const repair = status === "failed" ? " Fix the cause first." : "";
  return [...args, `What it has done is kept, and it can be resumed.${repair} ${resume}`, ...failures];
}
