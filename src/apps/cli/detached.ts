// The process behind --background. It has no terminal and no pipes: once its caller has gone, it writes to a log.
import { describeThrown } from "../../engine/api/workflow-file.js";
import { openEngine } from "../../engine/create.js";
import { DelegationError, problemOf } from "../../protocol/errors.js";
import { type Job, type JobNews, SPOOL_DESCRIPTOR, type Started } from "./detach.js";
import { callOptionsOf, overlayOf } from "./grammar/flags.js";
import { limitHeapGrowth } from "./heap.js";
import { acknowledgeAtEnd, appendToLog } from "./home.js";
import { writeOut } from "./output/out-file.js";
import { enterWorkflow, leaveWorkflow, runJob, withAbsolutePaths } from "./workflow-job.js";

async function work({ flags: given, session: key, work }: Job): Promise<void> {
  const flags = "workflow" in work ? withAbsolutePaths(given) : given;
  const early: string[] = [];
  const abandoned = new AbortController();
  let id: string | undefined;
  let isStopped = false;
  let redact: ((text: string) => string) | undefined;
  const log = (line: string): void => void (id === undefined ? early.push(line) : appendToLog(flags, id, line));
  const started = (payload: Started): void => {
    if (id !== undefined) return;
    id = payload.delegation_id;
    early.forEach(log);
    tell({ started: payload });
  };
  // A caller that goes before it has the id, as on Ctrl-C, must not leave work that it knows nothing of.
  process.on("disconnect", () => id === undefined && abandoned.abort());
  process.on("uncaughtExceptionMonitor", (error) => {
    const cause = "workflow" in work && redact ? redact(describeThrown(error, work.workflow.file)) : error.name;
    log(`The process crashed (${cause}). Resume the work.`);
  });
  try {
    const script =
      "workflow" in work
        ? await enterWorkflow(work.workflow, (message) => log(redact?.(message) ?? message))
        : undefined;
    const engine = await openEngine(flags, overlayOf(flags));
    redact = (text) => engine.redact(text);
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void engine.close());
    try {
      engine.on("warning", ({ message }) => {
        if (id === undefined) tell({ warning: message });
        log(message);
      });
      acknowledgeAtEnd(engine);
      const session = engine.session(key);
      const options = { signal: abandoned.signal, ...callOptionsOf(flags) };
      // In the event, as the delegation still counts as running then: whoever waits for it finds the file.
      engine.on("delegation:end", ({ depth, delegation_id }) => {
        const run = depth === 1 ? engine.runs.find(delegation_id) : undefined;
        try {
          if (run) writeOut(flags, run);
        } catch (error) {
          log(problemOf(error).message);
        }
      });
      if ("tasks" in work) {
        const descriptor = work.tasks.descriptor === undefined ? undefined : SPOOL_DESCRIPTOR;
        const dispatch = await session.dispatchFile({ ...work.tasks, descriptor }, work.files, options);
        started(dispatch);
        for await (const _ of session.results(dispatch.delegation_id));
      } else if ("workflow" in work) {
        const status = work.resume === undefined ? "dispatched" : "resumed";
        engine.once("delegation:start", ({ delegation_id }) => started({ status, mode: "background", delegation_id }));
        if (script) isStopped = (await runJob(session, script, work, options)).status === "interrupted";
      } else {
        engine.once("delegation:start", () =>
          started({ status: "resumed", mode: "background", delegation_id: work.resume }),
        );
        await session.resumeSummary(work.resume, { ...options, retryFailed: work.retryFailed }, work.reroutes);
      }
    } finally {
      await engine.close();
    }
  } catch (error) {
    const at = error instanceof DelegationError ? { taskIndex: error.taskIndex, field: error.field } : {};
    if (id === undefined) tell({ fault: { ...problemOf(error), ...at } });
    else log(problemOf(error).message);
  }
  // A step that is still at work must not go on beside a resume.
  if (isStopped) process.exit();
  if ("workflow" in work) leaveWorkflow(log);
}

function tell(news: JobNews): void {
  // With a callback, a caller that has gone is no error.
  process.send?.(news, undefined, undefined, () => {});
}

limitHeapGrowth();
process.once("message", (job: Job) => void work(job));
