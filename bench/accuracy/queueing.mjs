// Seeded servers of known capacity, as a queueing model on a fake clock, fed through bench's own plan, tally and analysis.
import { analyse } from "../../dist/apps/loadtest/analysis.js";
import { planOf } from "../../dist/apps/loadtest/plan.js";
import { Tally } from "../../dist/apps/loadtest/tally.js";
import { seeded } from "../../dist/simulator/random.js";

const USAGE = { cpuMs: 0, peakBytes: 0, loopDelayMs: 0, busy: { main: 0, worker: 0, simulator: null, machine: 0 } };

/**
 * A server works on `slots` requests at once, and the others wait in order. A child sends `turns` of them, each of
 * which takes `latencyMs`, give or take the share `jitter`. The share `refused` of children get a 400 at once.
 */
export function sweepOf(server, options, random = seeded(1)) {
  const plan = planOf({ duration: 10, repeats: 3, ...options }, "simulator");
  const figures = plan.levels.map(({ load, children }) => {
    const clock = { time: 0, now: () => clock.time };
    const tally = new Tally(clock, plan.mode, load);
    for (let repeat = 0; repeat < plan.repeats; repeat++) {
      tally.begin();
      run({ server, mode: plan.mode, load, children, clock, tally, random });
      tally.finish(USAGE, true);
    }
    return tally.figures();
  });
  return { mode: plan.mode, figures, ...analyse(plan.mode, figures) };
}

function run({
  server: { slots, latencyMs, turns, jitter = 0, refused = 0 },
  mode,
  load,
  children,
  clock,
  tally,
  random,
}) {
  /** Latest first. */
  const events = [];
  const after = (ms, act) => {
    const time = clock.time + ms;
    events.splice(events.findLastIndex((event) => event.time > time) + 1, 0, { time, act });
  };
  const waiting = [];
  let [free, started] = [slots, 0];
  const serve = () => {
    for (; free > 0 && waiting.length > 0; free--)
      after(latencyMs * (1 + jitter * (2 * random() - 1)), waiting.shift());
  };
  const end = (entry) => {
    tally.ended(entry);
    if (mode === "closed" && started < children) start();
  };
  const send = (task_index, turn) => {
    const sentAt = clock.time;
    waiting.push(() => {
      free++;
      const seconds = (clock.time - sentAt) / 1_000;
      tally.answered({ task_index, queued_seconds: 0, first_token_seconds: seconds, duration_seconds: seconds });
      if (turn < turns) send(task_index, turn + 1);
      else end({ task_index, status: "completed", api_calls: turns });
      serve();
    });
    serve();
  };
  const start = () => {
    const task_index = started++;
    tally.due(task_index, clock.time);
    tally.started(task_index);
    if (mode === "open" && started < children) after(1_000 / load, start);
    if (random() >= refused) return send(task_index, 1);
    after(1, () => end({ task_index, status: "failed", error_code: "bad_request", error: "No.", api_calls: 1 }));
  };
  while (started < (mode === "open" ? 1 : load)) start();
  for (let event = events.pop(); event; event = events.pop()) {
    clock.time = event.time;
    event.act();
  }
}

/** A server, and a sweep whose levels lie on both sides of its capacity. One in four has runs that are short. */
export function caseOf(seed) {
  const random = seeded(seed);
  const between = (least, most) => least * (most / least) ** random();
  const oneOf = (...values) => values[Math.floor(random() * values.length)];
  const server = {
    slots: Math.round(between(4, 64)),
    latencyMs: Math.round(between(50, 5_000)),
    turns: oneOf(1, 2, 3, 5),
    jitter: oneOf(0, 0.2, 0.2, 0.5, 0.9),
    refused: oneOf(0, 0, 0, 0.1, 0.3),
  };
  const [isOpen, isShort] = [seed % 2 === 0, seed % 8 >= 6];
  const childSeconds = (server.turns * server.latencyMs) / 1_000;
  const truth = isOpen ? server.slots / childSeconds / (1 - server.refused) : server.slots;
  const step = oneOf(1.25, 1.5, 2);
  // One sweep in three has a level within 3% of the capacity, where a wrong answer is most likely.
  const nearest = truth * (random() < 1 / 3 ? between(0.97, 1.03) : between(1 / step, 1));
  const exact = [-2, -1, 0, 1, 2, 3].map((power) => nearest * step ** power);
  const loads = [...new Set(exact.map((load) => (isOpen ? Number(load.toPrecision(4)) : Math.ceil(load))))];
  const length = isOpen
    ? { duration: childSeconds * (isShort ? between(0.5, 5) : between(10, 20)) }
    : isShort && { children: loads.at(-1) };
  const options = { [isOpen ? "rate" : "concurrency"]: loads, ...length, repeats: isShort ? oneOf(1, 3) : 3 };
  return { server, options, loads, truth, isShort, random };
}

/** Where the knee of one seed falls: `exact`, `one_below`, `too_short`, or a miss, which is `above` or `too_low`. */
export function check(seed) {
  const { server, options, loads, truth, isShort, random } = caseOf(seed);
  const { mode, knee, no_knee } = sweepOf(server, options, random);
  const below = loads.findLastIndex((load) => load <= truth) - loads.indexOf(knee);
  const outcome =
    no_knee === "too_short"
      ? no_knee
      : knee === null
        ? no_knee
        : (["exact", "one_below"][below] ?? (below < 0 ? "above" : "too_low"));
  return { seed, mode, isShort, outcome, knee, truth, loads, server };
}
