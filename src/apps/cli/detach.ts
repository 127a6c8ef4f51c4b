import { spawn } from "node:child_process";
import type { Dispatch } from "../../protocol/entry.js";
import { DelegationError, messageOf, type Problem, RetinueError } from "../../protocol/errors.js";
import { packageFile } from "../../protocol/package-files.js";
import type { CallFiles } from "../../store/records.js";
import type { FileTasks } from "../../tasks/files/input.js";
import type { EngineFlags, ReportFlags } from "./grammar/flags.js";
import type { OutFlag } from "./output/out-file.js";
import { resultsAreKept } from "./output/stdout.js";
import { commandFor, note, printJson, warn } from "./output.js";
import type { WorkflowJob } from "./workflow-job.js";

/** What the detached process is to do. It crosses on a private channel, so no part of it is in a named file or in `ps`. */
export interface Job {
  flags: EngineFlags & ReportFlags & OutFlag;
  session: string;
  work:
    | { tasks: FileTasks; files: CallFiles }
    | { resume: string; retryFailed: boolean; reroutes: boolean }
    | WorkflowJob;
}

/** Where the detached process finds the file of a job's tasks. */
export const SPOOL_DESCRIPTOR = 4;

export type Started = Dispatch | { status: "dispatched" | "resumed"; mode: "background"; delegation_id: string };

export type JobNews =
  { warning: string } | { started: Started } | { fault: Problem & { taskIndex?: number; field?: string } };

/** Hands the job to a process that outlives this one, and prints its payload once the tasks are stored. */
export async function detach(job: Job): Promise<void> {
  const script = packageFile("dist/apps/cli/detached.js");
  const spool = "tasks" in job.work ? job.work.tasks.descriptor : undefined;
  const child = spawn(process.execPath, [...process.execArgv, script], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc", spool ?? "ignore"],
    serialization: "advanced",
    windowsHide: true,
  });
  const started = await new Promise<Started>((resolve, reject) => {
    const lost = (cause: string): void =>
      reject(new RetinueError("internal", `The background process ${cause}. Run without --background to see why.`));
    child.on("error", (error) => lost(`could not start (${messageOf(error)})`));
    child.on("close", (code, signal) => lost(`ended early (${signal ?? `exit code ${code}`})`));
    child.on("message", (news: JobNews) => {
      if ("warning" in news) warn(news.warning);
      else if ("started" in news) resolve(news.started);
      // The message has its task's number already.
      else reject(Object.assign(new DelegationError(news.fault.code, ""), news.fault));
    });
    child.send(job);
  }).finally(() => {
    if (child.connected) child.disconnect();
    child.unref();
  });
  const id = started.delegation_id;
  const advice = `Follow it with: ${commandFor(job.flags, "status", id)}`;
  resultsAreKept(commandFor(job.flags, "wait", id));
  if (job.flags.json || !process.stdout.isTTY) printJson({ ...started, note: advice });
  const refused = "refused" in started && started.refused ? ` Refused: ${started.refused.length} of its tasks.` : "";
  note(`${id} runs in the background, in process ${child.pid}.${refused} ${advice}`);
}
