import type { StoredRun } from "../../../engine/api/stored-run.js";
import { type Entry, isResumable } from "../../../protocol/entry.js";
import { plural } from "../../../protocol/text.js";
import { failuresIn } from "./stages.js";

const MAX_CAUSES = 100;
/** The failures that another model might not have. */
const BAD_ANSWERS = ["rejected", "invalid_output", "empty", "looping", "bad_generation"];

/** What is left of a delegation: how many tasks a plain resume takes up, and how many ended with each error code. */
export interface Remainder {
  resumable: number;
  failed?: number;
  codes: ReadonlyMap<string, number>;
}

export function remainderOf(entries: Iterable<Entry>): Remainder {
  const codes = new Map<string, number>();
  let resumable = 0;
  for (const entry of entries) {
    if (isResumable(entry)) resumable++;
    if (entry.error_code) codes.set(entry.error_code, (codes.get(entry.error_code) ?? 0) + 1);
  }
  return { resumable, codes };
}

/** The same from the store's counts. `failed` tasks are those that only `--retry-failed` takes up. */
export function storedRemainder(run: StoredRun): { resumable: number; failed: number; codes: Map<string, number> } {
  const codes = new Map(run.failures(MAX_CAUSES).map(({ entry, count }) => [entry.error_code ?? "", count]));
  if (run.id !== run.record.id) return { resumable: 0, failed: 0, codes };
  return { resumable: run.resumable(), failed: failuresIn(run.keptOnResume(false)), codes };
}

/** What to do about the tasks that did not complete. `command` is the one that resumes them. */
export function resumeHints({ resumable, failed = 0, codes }: Remainder, command: string): string[] {
  const bad = BAD_ANSWERS.reduce((sum, code) => sum + (codes.get(code) ?? 0), 0);
  const retry = `${command} --retry-failed --model NAME`;
  return [
    ...(resumable > 0 ? [`${plural(resumable, "task")} can be resumed. ${howToResume(codes, command)}`] : []),
    ...(bad > 0 ? [`${plural(bad, "task")} got no good answer. To try another model, run: ${retry}`] : []),
    ...(failed > bad && !codes.has("max_failures")
      ? [`${plural(failed, "task")} failed. Fix the cause, and then run: ${command} --retry-failed`]
      : []),
  ];
}

export function howToResume(codes: Remainder["codes"], command: string): string {
  const verb = codes.has("budget") ? "Add a higher budget (--max-tokens, --max-cost-usd or --max-tasks) to" : "Run";
  const isAtLimit = codes.has("max_failures");
  return [
    isAtLimit && "The run reached its limit of failures, so fix their cause first.",
    codes.has("check_failed") &&
      "A check could not run: repair it, or give another with --accept-command or --accept-judge. The answers are kept.",
    `${verb}: ${command}${isAtLimit ? " --retry-failed" : ""}`,
  ]
    .filter(Boolean)
    .join(" ");
}
