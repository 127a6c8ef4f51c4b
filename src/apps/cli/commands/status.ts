import { existsSync } from "node:fs";
import { basename } from "node:path";
import { listWorkers } from "../../../engine/api/fleet.js";
import { withRuns } from "../../../engine/api/runs.js";
import type { StoredRun } from "../../../engine/api/stored-run.js";
import { totalOf } from "../../../protocol/entry.js";
import { subagentId } from "../../../protocol/ids.js";
import { excerpt } from "../../../protocol/text.js";
import type { WorkerInfo } from "../../../workers/cluster/roster.js";
import { batchLines } from "../display/batches.js";
import { columns } from "../display/columns.js";
import { costFigure, tokenFigure } from "../display/figures.js";
import { modelLines } from "../display/models.js";
import { nextSteps } from "../display/next-steps.js";
import { summaryLine } from "../display/results.js";
import { stageLines } from "../display/stages.js";
import { workflowHints } from "../display/workflow.js";
import type { ReportFlags } from "../grammar/flags.js";
import { logPath, withTarget } from "../home.js";
import { commandFor, note, print, printJson, warn } from "../output.js";
import { clusterOf, workerTable } from "../workers.js";

const MAX_TASKS_SHOWN = 10;
const MAX_CAUSES_SHOWN = 10;
const MAX_BATCHES_SHOWN = 20;
const MAX_GOAL_CHARS = 80;
const MAX_INPUT_CHARS = 40;
const MAX_CAUSE_CHARS = 500;

export async function list(flags: ReportFlags & { limit: number }): Promise<void> {
  const { found, inputs } = await withRuns(flags.home, warn, (runs) => {
    const found = runs?.list(null, flags.limit + 1) ?? [];
    const shown = process.stdout.isTTY && !flags.json ? found : [];
    return { found, inputs: shown.map(({ delegation_id }) => runs?.find(delegation_id)?.record.plan.origin?.name) };
  });
  const showsInputs = inputs.some((name) => name !== undefined);
  const all = found.slice(0, flags.limit);
  const rows = all.map(
    ({ delegation_id, status, counts, pending, tokens, cost_usd, created_at, session, workflow }, at) => [
      delegation_id,
      status,
      `${counts.completed}/${totalOf(counts) + pending}`,
      tokenFigure(tokens),
      cost_usd === null ? "" : costFigure(cost_usd),
      `${created_at.slice(0, "2000-01-01T00:00".length)}Z`,
      session,
      ...(showsInputs ? [excerpt(inputs[at] ?? "", MAX_INPUT_CHARS)] : []),
      workflow ? (workflow.name ?? basename(workflow.file ?? "(no name)")) : "",
    ],
  );
  const titles = ["id", "status", "completed", "tokens", "cost", "began", "session", ...(showsInputs ? ["input"] : [])];
  if (all.some(({ workflow }) => workflow)) titles.push("workflow");
  if (flags.json) printJson(all);
  else if (all.length === 0) note("There are no delegations in this home.");
  else print(columns([titles, ...rows]));
  if (found.length > flags.limit) note(`These are the newest ${flags.limit}. For more, raise --limit.`);
}

export async function status(given: string | undefined, flags: ReportFlags): Promise<void> {
  // A worker's own home has no delegation, and still has a fleet to show.
  const bare =
    given === undefined && (await withRuns(flags.home, warn, (runs) => !runs?.newestId())) ? clusterOf(flags) : null;
  const report = bare
    ? null
    : await withTarget(flags, given, (run) => {
        const report = reportOf(run, flags);
        if (!flags.json) print([...linesOf(report), ...hintsOf(run, report, flags)].join("\n"));
        return report;
      });
  let workers: WorkerInfo[] | undefined;
  try {
    const cluster = bare ?? clusterOf(flags);
    if (cluster) workers = await listWorkers(cluster);
  } finally {
    if (flags.json && (report || workers)) printJson({ ...report, workers });
  }
  if (workers && !flags.json) print(`${report ? "\n" : ""}${workerTable(workers)}`);
}

type Report = ReturnType<typeof reportOf>;

function linesOf(report: Report): string[] {
  const { id, session, pid, log, failures, next, workflow, stages = [] } = report;
  const state = pid === null ? report.status : `${report.status} in process ${pid}`;
  const lines = [`${id}: ${state} (session ${excerpt(session, MAX_GOAL_CHARS)})`];
  if (workflow) lines.push(`Workflow: ${workflow.file ?? excerpt(workflow.name ?? "(no name)", MAX_GOAL_CHARS)}`);
  lines.push(
    summaryLine(report),
    ...stageLines(stages),
    ...modelLines(report.models),
    ...batchLines(report.batches ?? []),
  );
  for (const { subagent_id, count, error_code, error } of failures) {
    lines.push(`${subagent_id}${count > 1 ? ` and ${count - 1} more` : ""} (${error_code}): ${error}`);
  }
  if (pid === null && report.batches?.some(({ collected }) => !collected))
    lines.push("No process is checking the batches that are not collected, so these are their last known figures.");
  if (next.length > 0) lines.push("First tasks left:", columns(next.map((it) => [`  ${it.subagent_id}`, it.goal])));
  if (log !== null) lines.push(`Warnings are in ${log}`);
  return lines;
}

function hintsOf(run: StoredRun, report: Report, flags: ReportFlags): string[] {
  if (!run.isWorkflow) return nextSteps(run, flags);
  const { root, result = null } = report;
  const read = result === null ? [] : [`For its result, run: ${commandFor(flags, "wait", root)}`];
  return [...workflowHints(run, report, flags), ...read];
}

function reportOf(run: StoredRun, flags: ReportFlags) {
  const { id, index, record } = run;
  const pid = run.pid();
  const standing = run.standing();
  const whole = id === record.id;
  const log = logPath(flags, record.root);
  const batches = run.batches(MAX_BATCHES_SHOWN);
  return {
    ...standing,
    id,
    root: record.root,
    session: record.session,
    pid: standing.status === "running" ? pid : null,
    log: existsSync(log) ? log : null,
    resumable: whole && pid === null ? run.resumable() : 0,
    ...(run.isWorkflow && { stages: run.stages() }),
    models: run.models(),
    ...(batches.length > 0 && { batches }),
    failures: run.failures(MAX_CAUSES_SHOWN).map(({ entry, count }) => ({
      subagent_id: subagentId(record.id, entry.task_index),
      count,
      error_code: entry.error_code ?? entry.status,
      error: excerpt(entry.error ?? "", MAX_CAUSE_CHARS),
    })),
    next: (whole ? run.unfinished(MAX_TASKS_SHOWN) : []).map((task) => ({
      subagent_id: subagentId(id, task.index),
      goal: excerpt(task.goal, MAX_GOAL_CHARS),
    })),
    ...(index !== undefined && { entry: run.entry(index) ?? null }),
  };
}
