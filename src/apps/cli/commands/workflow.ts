import { resolve } from "node:path";
import { readyStore } from "../../../engine/api/runs.js";
import { findWorkflow } from "../../../engine/api/workflow-file.js";
import { openEngine } from "../../../engine/create.js";
import { DelegationError, RetinueError } from "../../../protocol/errors.js";
import { detach } from "../detach.js";
import { type ProgressOptions, showProgress } from "../display/progress.js";
import { catchInterrupts, EXIT } from "../exit.js";
import { CLI_SESSION, callOptionsOf, type EngineFlags, overlayOf, type ReportFlags } from "../grammar/flags.js";
import { withTarget } from "../home.js";
import { offerToLeave, withFullPriceCommand } from "../leave-batches.js";
import { checkOut, type OutFlag, writeOut } from "../output/out-file.js";
import { showWorkflow } from "../output/workflow.js";
import { commandFor, note, warn } from "../output.js";
import { enterWorkflow, leaveWorkflow, runJob, type WorkflowJob, withAbsolutePaths } from "../workflow-job.js";

interface WorkflowFlags extends EngineFlags, ReportFlags, OutFlag {
  arg?: Record<string, string>;
  background?: true;
}

export async function workflow(path: string, flags: WorkflowFlags): Promise<void> {
  const file = findWorkflow(path, "Check the path.");
  checkOut(flags, [file]);
  await readyStore(flags.home, warn);
  const files = { inputs: [file], out: flags.out && resolve(flags.out) };
  await start(
    flags,
    CLI_SESSION,
    { workflow: { file, cwd: process.cwd(), args: flags.arg ?? {} }, files },
    { stages: [] },
  );
}

/** Runs the file again, as it now stands. */
export function resumeWorkflow(
  flags: WorkflowFlags,
  session: string,
  job: WorkflowJob,
  progress: ProgressOptions,
): Promise<void> {
  const { file } = job.workflow;
  if (file === undefined) {
    const message = `${job.resume} is a program's workflow, so only that program can resume it, by calling session.workflow again with its name.`;
    throw new RetinueError("bad_usage", message);
  }
  findWorkflow(file, `Put the workflow of ${job.resume} back there, and resume again. Its work is kept.`);
  return start(flags, session, job, progress);
}

async function start(typed: WorkflowFlags, session: string, job: WorkflowJob, shown: ProgressOptions): Promise<void> {
  // A wrong flag is said before the script's top level runs.
  overlayOf(typed);
  if (typed.background) return detach({ flags: typed, session, work: job });
  await attendWorkflow(typed, session, job, shown).finally(() => leaveWorkflow(warn));
}

async function attendWorkflow(
  typed: WorkflowFlags,
  session: string,
  job: WorkflowJob,
  shown: ProgressOptions,
): Promise<void> {
  const flags = withAbsolutePaths(typed);
  let say = note;
  const loaded = onEarlyExit(() =>
    note(`retinue: The top level of ${job.workflow.file} exited, threw or never ended.`),
  );
  const script = await enterWorkflow(job.workflow, (message) => say(`Warning: ${message}`)).finally(loaded);
  const engine = await openEngine(flags, overlayOf(flags));
  const progress = showProgress(engine, process.stderr, shown);
  const signal = catchInterrupts(progress.note, offerToLeave(engine, typed, progress.note));
  say = (line) => progress.note(engine.redact(line));
  let id: string | undefined;
  engine.once("delegation:start", ({ delegation_id }) => {
    id = delegation_id;
  });
  const ended = onEarlyExit(() => {
    const next = id === undefined ? "" : ` To go on, run: ${commandFor(typed, "resume", id, flags.out)}`;
    say(`The process ended before the workflow did.${next}`);
  });
  engine.on("warning", ({ message }) => say(`Warning: ${message}`));
  engine.on("workflow:log", ({ message }) => say(message));
  const { delegation_id, status } = await runJob(engine.session(session), script, job, {
    signal,
    ...callOptionsOf(flags),
  })
    .catch((error: unknown) => {
      if (!(error instanceof DelegationError) || !error.delegationId) throw error;
      if (error.code === "batch_unsupported") throw withFullPriceCommand(error, typed, error.delegationId);
      if (error.code !== "store") throw error;
      throw new RetinueError(
        error.code,
        `${error.message} Then go on with: ${commandFor(typed, "resume", error.delegationId)}`,
      );
    })
    .finally(() => {
      ended();
      progress.stop();
      return engine.close();
    });
  await withTarget(flags, delegation_id, async (run) => {
    try {
      writeOut(flags, run);
    } finally {
      const code = await showWorkflow(run, typed);
      process.exitCode = signal.aborted ? EXIT.interrupted : code;
    }
  });
  // A step that is still at work would keep the process alive, and its result is no longer wanted.
  if (status === "interrupted") process.stdout.write("", () => process.exit());
}

/** A script can end the process, which must not pass for success. Returns the function that ends the watch. */
function onEarlyExit(explain: () => void): () => void {
  const listener = (code: number): void => {
    explain();
    if (code === EXIT.completed) process.exitCode = EXIT.incomplete;
  };
  process.on("exit", listener);
  return () => void process.off("exit", listener);
}
