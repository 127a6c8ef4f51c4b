import { readOptionalFile } from "../../config/home.js";
import { RetinueError } from "../../protocol/errors.js";
import { listOf, objectOf, parseJson, valueAt } from "../../protocol/json.js";
import { type Level, type Mode, REPORT_FORMAT, type Report } from "./report.js";
import { hasRisen, rounded, type Share, STANDARD_ERRORS } from "./statistics.js";

/** A figure has changed when it moves by both this `share` and this `amount`. For these, more is worse. */
const COSTS = {
  first_token_p50_ms: { path: "first_token_ms.p50", share: 0.1, amount: 10 },
  task_p50_ms: { path: "task_ms.p50", share: 0.1, amount: 20 },
  task_p99_ms: { path: "task_ms.p99", share: 0.25, amount: 50 },
  cpu_ms_per_child: { path: "cpu_ms_per_child", share: 0.25, amount: 1 },
  peak_memory_mb: { path: "peak_memory_mb", share: 0.25, amount: 20 },
  first_token_p99_ms: { path: "first_token_ms.p99", share: 0.25, amount: 50 },
  queue_p50_ms: { path: "queue_ms.p50", share: 0.25, amount: 50 },
};
/** Counts, each with the counts whose sum it is a share of. */
const FAULTS = { failed: ["completed", "failed"], throttled: ["requests"], retried: ["requests"] };
/** The least change in throughput that counts: when the runs' ranges are apart, and when a side has only one run. */
const THROUGHPUT = { apart: 0.03, single: 0.15 };

export type Compared = "children_per_second" | keyof typeof COSTS | keyof typeof FAULTS;

/** A saved report. Its figures are checked as they are read. */
export interface Baseline {
  file: string;
  data: unknown;
}

export interface Change {
  before: number;
  after: number;
  /** A share of `before`. */
  change: number;
}

export interface Comparison {
  file: string;
  /** What makes the two runs unlike. */
  differs_in: string[];
  /** Whether any level's verdict is `regression`. */
  regressed: boolean;
  levels: {
    load: number;
    /** `same` when the ranges of the two sets of runs overlap, and null when either has only one run. */
    throughput: "higher" | "lower" | "same" | null;
    changes: Record<string, Change | null>;
    /** One figure that is worse makes a regression, whatever is better. Null for a level that was stopped part-way. */
    verdict: "regression" | "improvement" | "same" | null;
    worse: string[];
    better: string[];
  }[];
}

/** Refuses, before anything is run, a file that could not be compared. */
export function readBaseline(file: string, mode: Mode, loads: readonly number[]): Baseline {
  const refuse = (why: string): never => {
    throw new RetinueError("bad_input", `--compare: ${file} ${why}`);
  };
  const data = objectOf(parseJson(readOptionalFile(file) ?? refuse("does not exist. Check the path.")));
  const saved = listOf(data.levels).flatMap((level) => numberAt(level, "load") ?? []);
  if (data.format !== REPORT_FORMAT || saved.length === 0) {
    refuse("holds no figures that this version can read. Save some with `retinue bench --json > FILE`.");
  }
  if (data.mode !== mode || !saved.some((load) => loads.includes(load))) {
    refuse(`has no level in common with this run. Use --${data.mode === "open" ? "rate" : "concurrency"} ${saved}.`);
  }
  return { file, data };
}

export function compare(report: Report, { file, data }: Baseline): Comparison {
  const levels = report.levels.flatMap((level) => {
    const saved = listOf(objectOf(data).levels).find((each) => numberAt(each, "load") === level.load);
    return saved ? compareLevel(saved, level) : [];
  });
  const unlike = (path: string): boolean =>
    JSON.stringify(valueAt(data, [path])) !== JSON.stringify(valueAt(report, [path]));
  const regressed = levels.some(({ verdict }) => verdict === "regression");
  return { file, differs_in: ["target", "workload", "machine"].filter(unlike), regressed, levels };
}

function compareLevel(saved: unknown, level: Level): Comparison["levels"][number] {
  const changeAt = (path: string): Change | null => {
    const [before, after] = [numberAt(saved, path), numberAt(level, path)];
    return before && after !== null ? { before, after, change: rounded(after / before - 1) } : null;
  };
  const rate = changeAt("children_per_second.median");
  const throughput = throughputOf(saved, level);
  const isRateChanged = Math.abs(rate?.change ?? 0) > (throughput ? THROUGHPUT.apart : THROUGHPUT.single);
  // 1 is worse, and -1 is better.
  const moves = new Map<string, number>();
  if (rate && isRateChanged && throughput !== "same") moves.set("children_per_second", -Math.sign(rate.change));
  const changes: Record<string, Change | null> = { children_per_second: rate };
  for (const [name, { path, share, amount }] of Object.entries(COSTS)) {
    const change = changeAt(path);
    changes[name] = change;
    if (!change) continue;
    const chance = STANDARD_ERRORS * Math.hypot(errorAt(saved, path), errorAt(level, path));
    const moved = change.after - change.before;
    // Chance excuses no doubling, however few the children.
    const least = Math.max(share * change.before, amount, Math.min(chance, change.before));
    if (Math.abs(moved) > least) moves.set(name, Math.sign(moved));
  }
  for (const [name, parts] of Object.entries(FAULTS)) {
    const shareIn = (figures: unknown): Share => ({
      count: numberAt(figures, name) ?? 0,
      of: parts.reduce((sum, part) => sum + (numberAt(figures, part) ?? 0), 0),
    });
    if (hasRisen(shareIn(saved), shareIn(level))) moves.set(name, 1);
    if (hasRisen(shareIn(level), shareIn(saved))) moves.set(name, -1);
  }
  const { load } = level;
  if (level.partial || objectOf(saved).partial === true) {
    return { load, throughput: null, changes, verdict: null, worse: [], better: [] };
  }
  const moved = (way: number): string[] => [...moves.keys()].filter((name) => moves.get(name) === way);
  const [worse, better] = [moved(1), moved(-1)];
  const verdict = worse.length > 0 ? "regression" : better.length > 0 ? "improvement" : "same";
  return { load, throughput, changes, verdict, worse, better };
}

function throughputOf(saved: unknown, { runs, children_per_second: now }: Level): "higher" | "lower" | "same" | null {
  if (runs < 2 || (numberAt(saved, "runs") ?? 0) < 2) return null;
  const end = (name: string): number => numberAt(saved, `children_per_second.${name}`) ?? 0;
  return now.min > end("max") ? "higher" : now.max < end("min") ? "lower" : "same";
}

/** Roughly the standard error of a percentile, from the width of its distribution. 0 for any other figure. */
function errorAt(figures: unknown, path: string): number {
  const [group, name] = path.split(".");
  const read = (key: string): number => numberAt(figures, `${group}.${key}`) ?? 0;
  const width = name === "p99" ? 2 * (read("p99") - read("p50")) : read("p90") - read("p50");
  return Math.max(0, width) / Math.sqrt(Math.max(1, read("count")));
}

function numberAt(data: unknown, path: string): number | null {
  const value = valueAt(data, path.split("."));
  return typeof value === "number" && Number.isFinite(value) && value >= 0 ? value : null;
}
