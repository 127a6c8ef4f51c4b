import type { Engine } from "../../engine/engine.js";
import { systemClock as clock } from "../../protocol/clock.js";
import type { EngineEvents } from "../../protocol/events.js";
import type { TaskInput } from "../../protocol/task.js";
import { closedLoop, openLoop } from "./arrivals.js";
import type { Meter, Usage } from "./meter.js";
import type { Plan } from "./plan.js";
import type { Figures, Report } from "./report.js";
import { Tally } from "./tally.js";
import type { Workload } from "./workload.js";

/** The endpoint refuses these for what one task holds, and does no work on them. */
const REFUSALS = ["bad_request", "context_overflow", "content_filter"];
/** Children that fail in a row before the sweep gives up, so that one bad task in a small run does not end it. */
const PATIENCE = { refused: 20, failed: 3 };

export interface SweepOptions {
  engine: Engine;
  meter: Meter;
  plan: Plan;
  workload: Workload;
  signal: AbortSignal;
  measured(figures: Figures): void;
}

/** Runs the plan's levels in turn. Gives up when no child completes any more, as the rest would only waste requests. */
export async function sweep(options: SweepOptions): Promise<Report["cut_short"]> {
  const { plan, workload, signal } = options;
  let serial = 0;
  let failedInARow = 0;
  const next = (): TaskInput => workload.task(serial++);
  for (const { load, warmup, children } of plan.levels) {
    const [cold, tally] = [new Tally(clock, plan.mode, load), new Tally(clock, plan.mode, load)];
    const runs = [
      { into: cold, count: warmup },
      ...Array.from({ length: plan.repeats }, () => ({ into: tally, count: children })),
    ];
    let failing: Tally | undefined;
    for (const { into, count } of runs) {
      if (count === 0 || signal.aborted || failing) continue;
      const before = into.completed;
      await drive(options, into, load, count, next);
      failedInARow = into.completed === before ? failedInARow + count : 0;
      const isRefused = into.figures()?.errors.every(({ code }) => REFUSALS.includes(code));
      if (failedInARow >= PATIENCE[isRefused ? "refused" : "failed"] && !signal.aborted) failing = into;
    }
    const figures = (failing ?? tally).figures();
    if (figures) options.measured(figures);
    if (signal.aborted) return "interrupted";
    if (failing) return "failing";
  }
  return null;
}

/** One run: a single call, which is given each task when it is due. */
async function drive(
  options: SweepOptions,
  tally: Tally,
  load: number,
  count: number,
  next: () => TaskInput,
): Promise<void> {
  const { engine, meter, plan, workload, signal } = options;
  const stopMeter = await meter.start();
  tally.begin();
  const arrivals = (plan.mode === "open" ? openLoop : closedLoop)(clock, load, count);
  let usage: Promise<Usage> | undefined;
  let ended = 0;
  const stop = (): Promise<Usage> => {
    arrivals.stop();
    usage ??= stopMeter();
    return usage;
  };
  const listen = <Name extends keyof EngineEvents>(name: Name, heard: (event: EngineEvents[Name]) => void) => {
    const listener = (event: EngineEvents[Name]): void => {
      if (!signal.aborted) heard(event);
    };
    engine.on(name, listener);
    return () => engine.off(name, listener);
  };
  const listening = [
    listen("task:start", ({ task_index }) => tally.started(task_index)),
    listen("task:turn", (turn) => tally.answered(turn)),
    listen("task:retry", ({ error_code }) => tally.retried(error_code)),
    listen("task:end", ({ entry }) => {
      tally.ended(entry);
      arrivals.ended();
      // Now, because reading the entries back is no part of the load.
      if (++ended === count) void stop();
    }),
  ];
  async function* tasks(): AsyncGenerator<TaskInput> {
    let index = 0;
    for await (const dueAt of arrivals.times) {
      tally.due(index++, dueAt);
      yield next();
    }
  }
  try {
    await engine.session("bench").delegate({ tasks: tasks(), context: workload.context }, { signal });
  } finally {
    for (const off of listening) off();
    tally.finish(await stop(), ended === count);
  }
}
