import { plural } from "../../protocol/text.js";
import { figure, percent } from "../charts/figures.js";
import type { Change, Compared, Comparison } from "./compare.js";
import { loadName } from "./findings.js";
import type { Cause, Level, Mode, Percentiles, Report, Standing } from "./report.js";

const STANDINGS: Record<Standing, string> = {
  within: "within",
  over: "over",
  unproven: "unproven",
  too_short: "too short",
  unmeasured: "-",
};
const CAUSES: Record<Cause, string> = {
  load: "load",
  task: "the task",
  any_load: "a fault at any load",
  setup: "the setup",
  unknown: "not known",
};
const NAMES = new Map(
  Object.entries({
    children_per_second: "children/s",
    first_token_p50_ms: "first p50",
    task_p50_ms: "task p50",
    task_p99_ms: "task p99",
    cpu_ms_per_child: "CPU/child",
    peak_memory_mb: "memory",
    first_token_p99_ms: "first p99",
    queue_p50_ms: "queue p50",
    failed: "failed children",
    throttled: "429s",
    retried: "retries",
  } satisfies Record<Compared, string>),
);
const VERDICTS = { regression: "regression", improvement: "improvement", same: "within spread" };

/** Text that the terminal and the page both show. Each row starts with its level's load. */
export interface Table {
  title: string;
  head: string[];
  rows: string[][];
}

/** An open loop's rates leave out the filling of a backlog, so they can be above the capacity where there may be one. */
export function hasSteadyRates(mode: Mode, { standing }: Level): boolean {
  return mode === "closed" || standing === "within" || standing === "unproven";
}

export function tablesOf(report: Report, comparison: Comparison | null): Table[] {
  const first = report.mode === "closed" ? "at once" : "rate";
  const table = (title: string, columns: Record<string, (level: Level) => string>): Table => ({
    title,
    head: [first, ...Object.keys(columns)],
    rows: report.levels.map((level) => [String(level.load), ...Object.values(columns).map((cell) => cell(level))]),
  });
  const steady = (cell: (level: Level) => string) => (level: Level) =>
    hasSteadyRates(report.mode, level) ? cell(level) : "-";
  const tables = [
    table("Throughput", {
      "children/s": steady((level) => figure(level.children_per_second.median)),
      spread: steady(({ runs, children_per_second: { median, min, max } }) =>
        runs > 1 && median > 0 ? `±${percent((max - min) / 2 / median)}` : "-",
      ),
      ...(report.mode === "open" && { sustained: (level: Level) => figure(level.sustained_per_second) }),
      "tokens/s out": steady((level) => figure(level.output_tokens_per_second.median)),
      "tokens/s in": steady((level) => figure(level.input_tokens_per_second.median)),
      done: (level) => figure(level.completed),
      failed: (level) => figure(level.failed),
      "429s": (level) => figure(level.throttled),
      retried: (level) => figure(level.retried),
      capacity: (level) => STANDINGS[level.standing],
    }),
    ...(report.failures.length > 0 ? [failuresTable(report, first)] : []),
    table("Latency in ms: p50 / p90 / p99", {
      "queue wait": (level) => triple(level.queue_ms),
      "first token": (level) => triple(level.first_token_ms),
      "whole task": (level) => triple(level.task_ms),
    }),
    table("Client", {
      "CPU/child": (level) => `${figure(level.cpu_ms_per_child)} ms`,
      memory: (level) => `${figure(level.peak_memory_mb)} MB`,
      "loop p99": (level) => `${figure(level.loop_delay_p99_ms)} ms`,
      "main busy": (level) => percent(level.busy.main),
      "worker busy": (level) => percent(level.busy.worker),
      "limited by": (level) => level.limited_by ?? "-",
    }),
  ];
  if (!comparison) return tables;
  const { file, differs_in, levels } = comparison;
  const figures = Object.keys(levels[0]?.changes ?? {});
  return tables.concat({
    title: `Change from ${file}${differs_in.length > 0 ? `, which differs in ${differs_in.join(" and ")}` : ""}`,
    head: [first, ...figures.map(nameOf), "verdict"],
    rows: levels.map(({ load, changes, verdict }) => [
      String(load),
      ...Object.values(changes).map(signed),
      verdict ? VERDICTS[verdict] : "-",
    ]),
  });
}

function failuresTable({ levels, failures }: Report, first: string): Table {
  const rows = levels.flatMap(({ load, completed, failed, errors }) =>
    errors.map(({ code, count }) => [
      String(load),
      code,
      figure(count),
      `${figure((count / (completed + failed)) * 100)}%`,
      CAUSES[failures.find((failure) => failure.code === code)?.cause ?? "unknown"],
    ]),
  );
  return { title: "Failures by cause", head: [first, "error", "children", "share", "caused by"], rows };
}

/** A sentence for each level that is worse than it was. */
export function regressionsOf({ mode }: Report, comparison: Comparison | null): string[] {
  return (comparison?.levels ?? []).flatMap(({ load, changes, worse }) => {
    const each = worse.map((name) =>
      changes[name] ? `${nameOf(name)} ${signed(changes[name])}` : `more ${nameOf(name)}`,
    );
    return each.length > 0 ? `A regression at ${loadName(mode, load)}: ${each.join(", ")}.` : [];
  });
}

function nameOf(compared: string): string {
  return NAMES.get(compared) ?? compared;
}

/** What was measured, as labels and values. */
export function factsOf({ target, workload, machine, mode, cut_short }: Report): [string, string][] {
  const { cores, cpu, memory_gb, platform, node, retinue } = machine;
  const facts: [string, string][] = [
    ["Target", [target.name, ...traitsOf(target.simulator)].join(", ")],
    ["Workload", workload],
    ["Load", mode === "closed" ? "closed loop" : "open loop, timed from each intended start"],
    ["Machine", `${plural(cores, "core")} of ${cpu}, ${memory_gb} GB, ${platform}, Node ${node}, Retinue ${retinue}`],
  ];
  if (cut_short) facts.push(["Cut short", cut_short === "failing" ? "children had stopped completing" : "interrupted"]);
  return facts;
}

function traitsOf(simulator: Report["target"]["simulator"]): string[] {
  if (!simulator) return [];
  const { latency_ms, jitter, token_interval_ms, capacity, max_concurrent, requests_per_second, faults } = simulator;
  return [
    `${latency_ms} ms${jitter > 0 ? ` ±${percent(jitter)}` : ""} to the first token`,
    token_interval_ms > 0 ? `${token_interval_ms} ms a token` : "answers sent whole",
    capacity ? `serves ${capacity} at once` : [],
    max_concurrent ? `refuses over ${max_concurrent} at once` : [],
    requests_per_second ? `refuses over ${requests_per_second} a second` : [],
    Object.entries(faults).map(([name, share]) => `${figure(share * 100)}% ${name}`),
  ].flat();
}

function triple(latency: Percentiles | null): string {
  return latency ? [latency.p50, latency.p90, latency.p99].map(figure).join(" / ") : "-";
}

function signed(change: Change | null): string {
  if (!change) return "-";
  const size = percent(Math.abs(change.change));
  return size === "0%" ? size : `${change.change > 0 ? "+" : "-"}${size}`;
}
