import type { Behaviour } from "../../simulator/behaviour.js";

/** Of the JSON. A saved report of another format is refused. */
export const REPORT_FORMAT = 1;

/** A closed loop keeps a number of children open. An open loop starts a number each second, whatever happens. */
export type Mode = "closed" | "open";

/** In milliseconds. */
export interface Percentiles {
  count: number;
  mean: number;
  p50: number;
  p90: number;
  p99: number;
  max: number;
}

/** Over a level's runs. */
export interface Spread {
  median: number;
  min: number;
  max: number;
}

/** A figure from `count` children, with its standard error. */
export interface Estimate {
  value: number;
  error: number;
  count: number;
}

/** The share of the time that each was busy. `worker` is the busiest thread that carries children. */
export interface Busy {
  main: number;
  worker: number;
  simulator: number | null;
  machine: number;
}

export interface Figures {
  /** Children at once, or a second. */
  load: number;
  runs: number;
  /** Whether a run was stopped before all its children had ended, so that the slowest are missing. */
  partial: boolean;
  completed: number;
  failed: number;
  /** The first message for each error code of a failed child. */
  errors: { code: string; count: number; message: string }[];
  requests: number;
  /** Requests that got a 429, 503 or 529. */
  throttled: number;
  /** Requests that failed otherwise, and were sent again. */
  retried: number;
  children_per_second: Spread;
  /** Completed children, over the time from each run's first start to its last end. */
  sustained_per_second: number;
  /** That time, for the mean run. */
  run_seconds: number;
  /** From the start of the median run to its first completed child. */
  first_result_seconds: number;
  /** The mean of `task_ms`. */
  child_ms: Estimate;
  /** Of the time that children were open, the share of those that failed. */
  failed_time_share: number;
  /** How much longer a completed child took, for each unit of time that it started later in its run. */
  latency_growth: Estimate;
  output_tokens_per_second: Spread;
  input_tokens_per_second: Spread;
  queue_ms: Percentiles | null;
  first_token_ms: Percentiles | null;
  /** From sending a request to the end of its answer. */
  answer_ms: Percentiles | null;
  task_ms: Percentiles | null;
  cpu_ms_per_child: number;
  peak_memory_mb: number;
  loop_delay_p99_ms: number;
  busy: Busy;
}

export type Bottleneck = "client" | "simulator" | "machine" | "queue" | "endpoint";

/**
 * A level against the capacity. It is `unproven` when it showed no backlog but no level completed more, and
 * `unmeasured` when a stop or failures kept its load from the endpoint.
 */
export type Standing = "within" | "over" | "unproven" | "too_short" | "unmeasured";

export type NoKnee = "cut_short" | "failures" | "too_short" | "one_level" | "below_levels" | "above_levels";

/** `any_load` is a fault of the endpoint whose share does not rise with the load. `setup` is a key, quota, budget or route. */
export type Cause = "load" | "task" | "any_load" | "setup" | "unknown";

export interface Failure {
  code: string;
  count: number;
  cause: Cause;
  /** The first one's. */
  message: string;
}

export interface Level extends Figures {
  standing: Standing;
  limited_by: Bottleneck | null;
}

export function endedIn({ completed, failed }: Figures): number {
  return completed + failed;
}

/** The simulator's `Behaviour`, as a report holds it. */
export function settingsOf(behaviour: Behaviour) {
  return {
    latency_ms: behaviour.latencyMs,
    jitter: behaviour.jitter,
    token_interval_ms: behaviour.tokenIntervalMs,
    turns: behaviour.turns,
    output_tokens: behaviour.outputTokens,
    capacity: behaviour.capacity,
    max_concurrent: behaviour.maxConcurrent,
    requests_per_second: behaviour.requestsPerSecond,
    faults: behaviour.faults,
    seed: behaviour.seed,
  };
}

export interface Report {
  format: typeof REPORT_FORMAT;
  started_at: string;
  mode: Mode;
  target: { name: string; simulator: ReturnType<typeof settingsOf> | null };
  workload: string;
  machine: { cpu: string; cores: number; memory_gb: number; platform: string; node: string; retinue: string };
  /** Why the plan was not run to its end. */
  cut_short: "interrupted" | "failing" | null;
  levels: Level[];
  /** The heaviest load that was shown to be within the capacity. Null when the levels don't show where that ends. */
  knee: number | null;
  /** Why `knee` is null. */
  no_knee: NoKnee | null;
  failures: Failure[];
  findings: string[];
  warnings: string[];
}
