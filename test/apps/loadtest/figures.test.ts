import { expect, test } from "vitest";
import { analyse } from "../../../src/apps/loadtest/analysis.js";
import { closedLoop, openLoop } from "../../../src/apps/loadtest/arrivals.js";
import { compare } from "../../../src/apps/loadtest/compare.js";
import { Latencies, spreadOf } from "../../../src/apps/loadtest/statistics.js";
import { Tally } from "../../../src/apps/loadtest/tally.js";

/** Time passes only when it is set, or when somebody waits. A wait overshoots by `lateMs`. */
function handClock() {
  const clock = {
    time: 0,
    lateMs: 0,
    now: () => clock.time,
    after(delayMs, callback) {
      clock.time += delayMs + clock.lateMs;
      queueMicrotask(callback);
      return () => {};
    },
  };
  return clock;
}

const IDLE = { main: 0.1, worker: 0.1, simulator: null, machine: 0.1 };
const usage = (cpuMs = 0) => ({ cpuMs, peakBytes: 2 ** 27, loopDelayMs: 2, busy: IDLE });
const entry = (task_index, more = {}) => ({
  task_index,
  status: "completed",
  api_calls: 1,
  tokens: { input: 100, output: 10 },
  ...more,
});

/** The figures of one open-loop run at 10 a second, in which child `n` ends at `endOf(n)`. */
function openRun(endOf) {
  const clock = handClock();
  const tally = new Tally(clock, "open", 10);
  tally.begin();
  const children = Array.from({ length: 100 }, (_, n) => n);
  for (const n of children) tally.due(n, n * 100);
  for (const n of children.sort((a, b) => endOf(a) - endOf(b))) {
    clock.time = endOf(n);
    tally.ended(entry(n));
  }
  tally.finish(usage(), true);
  return tally.figures();
}

/** A level of a closed loop that ran for long, with no noise. */
const level = (load, rate, more = {}) => ({
  load,
  runs: 3,
  completed: 10_000,
  failed: 0,
  requests: 30_000,
  throttled: 0,
  retried: 0,
  errors: [],
  children_per_second: { median: rate, min: rate * 0.95, max: rate * 1.05 },
  sustained_per_second: rate,
  run_seconds: 100,
  child_ms: { value: (load / rate) * 1_000, error: 0, count: 10_000 },
  failed_time_share: 0,
  queue_ms: { mean: 1 },
  answer_ms: { mean: 30 },
  task_ms: { mean: 100, p50: 100 },
  busy: IDLE,
  ...more,
});

test("percentiles are good to three figures, from microseconds to hours", () => {
  for (const unit of [0.01, 1, 10_000]) {
    const latencies = new Latencies();
    for (let n = 1; n <= 1_000; n++) latencies.record(n * unit);
    const got = latencies.percentiles();
    for (const [name, rank] of Object.entries({ p50: 500, p90: 900, p99: 990, max: 1_000, mean: 500.5 })) {
      expect(Math.abs(got[name] / (rank * unit) - 1)).toBeLessThan(0.003);
    }
  }
  expect(new Latencies().percentiles()).toBeNull();
  expect(spreadOf([9, 100, 1, 3])).toEqual({ median: 6, min: 1, max: 100 });
});

test("an open loop keeps its timetable through a stall", async () => {
  const clock = handClock();
  clock.lateMs = 250;
  const seen = [];
  for await (const dueAt of openLoop(clock, 10, 5).times) seen.push([dueAt, clock.time]);
  expect(seen.map(([dueAt]) => dueAt)).toEqual([0, 100, 200, 300, 400]);
  expect(seen.map(([, at]) => at)).toEqual([0, 350, 350, 350, 650]);
});

test("a closed loop starts a child for each that ends, and can be stopped while it waits", async () => {
  const clock = handClock();
  const { times, ended, stop } = closedLoop(clock, 2, 10);
  expect([(await times.next()).value, (await times.next()).value]).toEqual([0, 0]);
  const third = times.next();
  clock.time = 70;
  ended();
  expect((await third).value).toBe(70);
  const fourth = times.next();
  stop();
  expect((await fourth).done).toBe(true);
});

test("waits for a slot and for permits are queue wait, and failed children are in no latency", () => {
  const clock = handClock();
  const tally = new Tally(clock, "closed", 2);
  tally.begin();
  for (const index of [0, 1]) tally.due(index, 0);
  clock.time = 100;
  tally.started(0);
  tally.retried("rate_limited");
  tally.retried("server_error");
  for (const _ of [1, 2])
    tally.answered({ task_index: 0, queued_seconds: 0.05, first_token_seconds: 0.002, duration_seconds: 0.1 });
  tally.ended(entry(1, { status: "failed", error_code: "rate_limited", error: "Too many." }));
  clock.time = 500;
  tally.ended(entry(0, { api_calls: 4 }));
  tally.finish(usage(8), true);
  const figures = tally.figures();
  expect(figures).toMatchObject({
    ...{ completed: 1, failed: 1, requests: 5, throttled: 2, retried: 1, cpu_ms_per_child: 4, peak_memory_mb: 128 },
    errors: [{ code: "rate_limited", count: 1, message: "Too many." }],
    children_per_second: { median: 2 },
    output_tokens_per_second: { median: 40 },
    first_token_ms: { count: 2, p50: 2 },
    task_ms: { count: 1 },
  });
  expect(figures.queue_ms.p50).toBeCloseTo(200, 0);
  expect(figures.task_ms.p50).toBeCloseTo(500, 0);
});

test("runs give a spread, and one that was cut short stays out of it", () => {
  const clock = handClock();
  const tally = new Tally(clock, "closed", 1);
  for (const ms of [100, 250, 200, 1]) {
    tally.begin();
    tally.due(0, clock.time);
    clock.time += ms;
    tally.ended(entry(0));
    tally.finish(usage(), ms > 1);
  }
  expect(tally.figures()).toMatchObject({ runs: 3, children_per_second: { median: 5, min: 4, max: 10 } });
});

test("an open loop falls behind by a growing backlog, and not by slow or uneven answers", () => {
  expect(openRun((n) => n * 100 + 5_000 + ((n * 37) % 11) * 400).children_per_second.median).toBe(10);
  const behind = openRun((n) => (n + 1) * 200);
  expect(behind.children_per_second.median).toBe(5);
  expect(behind.task_ms.max / 10_100).toBeCloseTo(1, 2);
});

test.each([
  [{ 8: 23, 16: 46, 32: 89, 64: 168, 128: 201, 256: 208 }, 64, "The knee is at 64 at once:"],
  [{ 8: 20, 16: 40, 32: 25 }, 16, "The knee is at 16"],
  [{ 8: 20, 16: 40, 32: 60, 64: 60 }, 16, "The knee is at 16"],
  [{ 8: 20, 16: 39, 17: 41 }, null, "still rising at 17"],
])("a closed loop with the rates %o has its knee at %s", (rates, knee, words) => {
  const found = analyse(
    "closed",
    Object.entries(rates).map(([load, rate]) => level(Number(load), rate)),
  );
  expect(found.knee).toBe(knee);
  expect(found.findings[0]).toContain(words);
});

test.each([
  [{ busy: { ...IDLE, worker: 0.97 } }, "client", "a worker thread was 97% busy"],
  [{ busy: { ...IDLE, main: 0.9 } }, "client", "the main thread was 90% busy"],
  [{ busy: { ...IDLE, simulator: 0.95 } }, "simulator", "simulator's own process"],
  [{ busy: { ...IDLE, worker: 0.7, machine: 1 } }, "machine", "this machine was the limit"],
  [{ busy: { ...IDLE, machine: 1 }, answer_ms: { mean: 40 } }, "endpoint", "its answers slowed"],
  [{ busy: { ...IDLE, worker: 0.6 }, answer_ms: { mean: 60 } }, "endpoint", "its answers slowed"],
  [{ busy: { ...IDLE, worker: 0.6 }, answer_ms: { mean: 37 } }, "client", "60% busy"],
  [{ throttled: 3_000, queue_ms: { mean: 60 } }, "endpoint", "turned away 10% of requests"],
  [{ queue_ms: { mean: 60 } }, "queue", "with nothing refused"],
])("a level that stops scaling with %o is limited by the %s", (facts, limit, words) => {
  const { levels, findings } = analyse("closed", [level(8, 20), level(16, 21, facts)]);
  expect(levels.map(({ limited_by }) => limited_by)).toEqual([null, limit]);
  expect(findings[1]).toContain(words);
});

test("a comparison calls a change real only when the runs' ranges are apart", () => {
  const data = { workload: "a", levels: [level(1, 10), level(2, 20), level(4, 40), level(8, 80, { runs: 1 })] };
  const levels = [level(1, 10.5), level(2, 30), level(4, 20), level(8, 40), level(16, 1)];
  const found = compare({ workload: "b", levels }, { file: "old.json", data });
  expect(found.differs_in).toEqual(["workload"]);
  expect(found.levels.map(({ throughput }) => throughput)).toEqual(["same", "higher", "lower", null]);
  expect(found.levels[1].changes).toMatchObject({
    children_per_second: { before: 20, after: 30, change: 0.5 },
    first_token_p50_ms: null,
  });
});

const latency = (p50, p99 = p50 * 1.2) => ({ count: 100, p50, p90: p50 * 1.1, p99 });
const costs = { task_ms: latency(1_000), first_token_ms: latency(300), queue_ms: latency(20) };
const measured = (more = {}) => level(8, 20, { ...costs, cpu_ms_per_child: 10, peak_memory_mb: 200, ...more });

test.each([
  [{ task_ms: latency(3_770) }, ["task_p50_ms", "task_p99_ms"]],
  [{ task_ms: latency(1_000, 4_000) }, ["task_p99_ms"]],
  [{ first_token_ms: latency(400) }, ["first_token_p50_ms", "first_token_p99_ms"]],
  [{ queue_ms: latency(200) }, ["queue_p50_ms"]],
  [{ cpu_ms_per_child: 15 }, ["cpu_ms_per_child"]],
  [{ peak_memory_mb: 300 }, ["peak_memory_mb"]],
  [{ failed: 100 }, ["failed"]],
  [{ throttled: 100 }, ["throttled"]],
  [{ retried: 100 }, ["retried"]],
  [{ children_per_second: { median: 15, min: 14, max: 16 } }, ["children_per_second"]],
  [{ runs: 1, children_per_second: { median: 15, min: 15, max: 15 } }, ["children_per_second"]],
  [{ task_ms: latency(1_050), queue_ms: latency(40), failed: 1, cpu_ms_per_child: 11 }, []],
])("%o against a baseline is worse in %o, and the other way round is better", (more, names) => {
  const between = (before, after) => compare({ levels: [after] }, { file: "", data: { levels: [before] } });
  const isChanged = names.length > 0;
  expect(between(measured(), measured(more))).toMatchObject({
    regressed: isChanged,
    levels: [{ verdict: isChanged ? "regression" : "same", worse: names, better: [] }],
  });
  const [back] = between(measured(more), measured()).levels;
  expect([back.verdict, back.worse]).toEqual([isChanged ? "improvement" : "same", []]);
  expect(between(measured(), measured({ ...more, partial: true })).levels[0].verdict).toBeNull();
});

const failing = (code, count) => ({ failed: count, errors: [{ code, count, message: "No." }] });

test.each([
  ["bad_request", [0, 900, 900], "task", 16],
  ["invalid_output", [900, 900, 900], "task", 16],
  ["server_error", [900, 900, 900], "any_load", 16],
  ["timeout", [900, 900, 900], "any_load", 16],
  ["server_error", [10, 900, 2_000], "load", 8],
  ["rate_limited", [0, 5, 50], "load", 8],
  ["budget", [0, 900, 900], "setup", null],
  ["quota_exhausted", [0, 0, 900], "setup", null],
])("%s, %o times, is put down to %s, and leaves the knee at %s", (code, counts, cause, knee) => {
  const levels = [level(8, 20), level(16, 40), level(32, 40)];
  const found = analyse(
    "closed",
    levels.map((each, at) => (counts[at] ? { ...each, ...failing(code, counts[at]) } : each)),
  );
  expect(found).toMatchObject({ knee, failures: [{ code, cause }] });
  expect(found.levels[1].limited_by).toBe(cause === "load" ? "endpoint" : null);
});

test("429s that come as often at a load that the endpoint carries are not its limit", () => {
  const levels = [8, 16, 32].map((load) => level(load, load * 2, { throttled: 300 }));
  expect(analyse("closed", levels).levels.map(({ limited_by }) => limited_by)).toEqual([null, null, null]);
});
