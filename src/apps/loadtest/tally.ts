import type { Clock } from "../../protocol/clock.js";
import type { Entry } from "../../protocol/entry.js";
import { isThrottle } from "../../protocol/error-codes.js";
import type { EngineEvents } from "../../protocol/events.js";
import type { Usage } from "./meter.js";
import type { Figures, Mode } from "./report.js";
import { Latencies, rounded, spreadOf, Trend } from "./statistics.js";

/** Latency that grows by less than this share of the time passing is level. */
const LEVEL_SLOPE = 0.05;

/** The counts of one run. */
class Run {
  startedAt = 0;
  firstEndAt = 0;
  firstResultAt = 0;
  lastEndAt = 0;
  ended = 0;
  completed = 0;
  input = 0;
  output = 0;
  /** Of the latency of completed children, over intended starts. */
  readonly trend = new Trend();
}

/** Turns the events of one level's runs into its figures. Latencies are pooled, and rates are kept for each run. */
export class Tally {
  completed = 0;

  readonly #clock: Clock;
  readonly #mode: Mode;
  readonly #load: number;
  readonly #queue = new Latencies();
  readonly #firstToken = new Latencies();
  readonly #answer = new Latencies();
  readonly #task = new Latencies();
  readonly #errors = new Map<string, Figures["errors"][number]>();
  readonly #counts = { failed: 0, requests: 0, throttled: 0, retried: 0 };
  readonly #runs: (Run & { usage: Usage })[] = [];
  readonly #open = new Map<number, { dueAt: number; queuedMs: number }>();
  readonly #growth = new Trend();
  readonly #spentMs = { all: 0, failed: 0 };
  #partial = false;
  #run = new Run();

  constructor(clock: Clock, mode: Mode, load: number) {
    this.#clock = clock;
    this.#mode = mode;
    this.#load = load;
  }

  begin(): void {
    this.#run = new Run();
    this.#run.startedAt = this.#clock.now();
    this.#open.clear();
  }

  due(index: number, dueAt: number): void {
    this.#open.set(index, { dueAt, queuedMs: 0 });
  }

  started(index: number): void {
    const child = this.#open.get(index);
    if (child) child.queuedMs += this.#clock.now() - child.dueAt;
  }

  answered(turn: EngineEvents["task:turn"]): void {
    const child = this.#open.get(turn.task_index);
    if (child) child.queuedMs += turn.queued_seconds * 1_000;
    this.#firstToken.record(turn.first_token_seconds * 1_000);
    this.#answer.record(turn.duration_seconds * 1_000);
  }

  retried(code: string): void {
    this.#counts[isThrottle(code) ? "throttled" : "retried"]++;
  }

  ended(entry: Entry): void {
    const child = this.#open.get(entry.task_index);
    this.#open.delete(entry.task_index);
    if (!child) return;
    const run = this.#run;
    run.lastEndAt = this.#clock.now();
    if (run.ended++ === 0) run.firstEndAt = run.lastEndAt;
    const [intoRun, tookMs] = [child.dueAt - run.startedAt, run.lastEndAt - child.dueAt];
    this.#spentMs.all += tookMs;
    run.input += entry.tokens?.input ?? 0;
    run.output += entry.tokens?.output ?? 0;
    this.#counts.requests += entry.api_calls;
    if (entry.status === "completed") {
      if (run.completed++ === 0) run.firstResultAt = run.lastEndAt;
      run.trend.add(intoRun, tookMs);
      this.#growth.add(intoRun, tookMs);
      this.completed++;
      this.#queue.record(child.queuedMs);
      this.#task.record(tookMs);
      return;
    }
    const { error_code: code = entry.status, error: message = "" } = entry;
    const error = this.#errors.get(code) ?? { code, count: 0, message };
    error.count++;
    this.#errors.set(code, error);
    this.#counts.failed++;
    this.#spentMs.failed += tookMs;
    if (isThrottle(code)) this.#counts.throttled++;
  }

  /** A run that was cut short lacks its slowest children, so its rates count only when there is no whole one. */
  finish(usage: Usage, whole: boolean): void {
    if (this.#run.ended > 0 && !whole) this.#partial = true;
    if (this.#run.ended > 0 && (whole || this.#runs.length === 0)) this.#runs.push({ ...this.#run, usage });
  }

  /** Null when no child has ended. */
  figures(): Figures | null {
    const runs = this.#runs;
    if (runs.length === 0) return null;
    const rate = (count: "completed" | "input" | "output") =>
      spreadOf(runs.map((run) => run[count] / this.#seconds(run)));
    const median = (read: (usage: Usage) => number): number => spreadOf(runs.map(({ usage }) => read(usage))).median;
    const most = (read: (usage: Usage) => number): number => spreadOf(runs.map(({ usage }) => read(usage))).max;
    const ended = runs.reduce((sum, run) => sum + run.ended, 0);
    const completed = runs.reduce((sum, run) => sum + run.completed, 0);
    const seconds = runs.reduce((sum, run) => sum + Math.max(1, run.lastEndAt - run.startedAt), 0) / 1_000;
    const firstResults = runs.map((run) => Math.max(0, run.firstResultAt - run.startedAt) / 1_000);
    return {
      load: this.#load,
      runs: runs.length,
      partial: this.#partial,
      completed: this.completed,
      ...this.#counts,
      errors: [...this.#errors.values()],
      children_per_second: rate("completed"),
      sustained_per_second: rounded(completed / seconds),
      run_seconds: rounded(seconds / runs.length),
      first_result_seconds: spreadOf(firstResults).median,
      child_ms: this.#growth.mean,
      failed_time_share: rounded(this.#spentMs.failed / Math.max(1, this.#spentMs.all)),
      latency_growth: this.#growth.slope,
      output_tokens_per_second: rate("output"),
      input_tokens_per_second: rate("input"),
      queue_ms: this.#queue.percentiles(),
      first_token_ms: this.#firstToken.percentiles(),
      answer_ms: this.#answer.percentiles(),
      task_ms: this.#task.percentiles(),
      cpu_ms_per_child: rounded(runs.reduce((sum, { usage }) => sum + usage.cpuMs, 0) / ended),
      peak_memory_mb: most(({ peakBytes }) => peakBytes / 2 ** 20),
      loop_delay_p99_ms: most(({ loopDelayMs }) => loopDelayMs),
      busy: {
        main: median(({ busy }) => busy.main),
        worker: median(({ busy }) => busy.worker),
        simulator: runs[0]?.usage.busy.simulator === null ? null : median(({ busy }) => busy.simulator ?? 0),
        machine: median(({ busy }) => busy.machine),
      },
    };
  }

  /**
   * An open loop whose latency stays level has kept its timetable, however slow its last child. One that has not is
   * timed between its first and last ends.
   */
  #seconds({ startedAt, firstEndAt, lastEndAt, ended, trend }: Run): number {
    if (this.#mode === "closed") return Math.max(1, lastEndAt - startedAt) / 1_000;
    const behind = trend.slope.value > LEVEL_SLOPE ? ((lastEndAt - firstEndAt) * ended) / (ended - 1) / 1_000 : 0;
    return Math.max(ended / this.#load, behind);
  }
}
