// What running a workflow's file takes, in the foreground and in the background alike.
import { Console } from "node:console";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { findHome } from "../../config/home.js";
import { describeThrown, isWorkflowRejection, loadWorkflow } from "../../engine/api/workflow-file.js";
import type { Session } from "../../engine/session.js";
import { RetinueError } from "../../protocol/errors.js";
import type { WorkflowPlan, WorkflowResult } from "../../protocol/workflow.js";
import type { CallFiles } from "../../store/records.js";
import type { EngineFlags } from "./grammar/flags.js";
import type { OutFlag } from "./output/out-file.js";

type Script = Awaited<ReturnType<typeof loadWorkflow>>;

const LINGER_MS = 2_000;

export interface WorkflowJob {
  workflow: WorkflowPlan;
  files?: CallFiles;
  /** These three are for a resume. */
  resume?: string;
  retryFailed?: boolean;
  reroutes?: boolean;
}

/** The same flags, for a process that is about to change its folder. */
export function withAbsolutePaths<Flags extends EngineFlags & OutFlag>(flags: Flags): Flags {
  return { ...flags, home: findHome(flags.home), out: flags.out && resolve(flags.out) };
}

/**
 * Makes this process the script's, and loads that. It runs in the folder of its first run, what it prints goes to
 * stderr, and a rejection that it never handles is only a warning.
 */
export async function enterWorkflow(
  { file = "", cwd = "." }: WorkflowPlan,
  warn: (message: string) => void,
): Promise<Script> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RetinueError("bad_workflow", `The workflow ran in ${cwd}, which is gone. Restore it, and resume again.`);
  }
  process.chdir(cwd);
  globalThis.console = new Console(process.stderr);
  process.on("unhandledRejection", (reason) => {
    // The engine warns of its own.
    if (!isWorkflowRejection(reason)) warn(`The workflow did not catch this error. ${describeThrown(reason, file)}`);
  });
  return loadWorkflow(file);
}

/** Gives what the script has left running a moment to end, and then ends the process, which that would keep alive. */
export function leaveWorkflow(warn: (message: string) => void): void {
  const leave = (): void => {
    const timer = setTimeout(() => {
      warn("The script left something running, such as a timer or a connection. That ends with this process.");
      process.exit();
    }, LINGER_MS);
    timer.unref();
  };
  process.stdout.write("", leave);
}

export function runJob(
  session: Session,
  script: Script,
  { workflow, files, resume, retryFailed, reroutes }: WorkflowJob,
  options: Parameters<Session["workflowFile"]>[2],
): Promise<WorkflowResult> {
  return session.workflowFile(script, resume ?? workflow, { ...options, retryFailed }, { files, reroutes });
}
