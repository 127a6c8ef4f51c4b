import { expect, test } from "vitest";
import { describe, play } from "./play.mjs";

const SEEDS = 150;
const REPEATED = 20;
const MUST_HAPPEN = [
  ...["calls in the background", "calls waited for", "slow routes", "steers", "continuations", "resumes"],
  ...["stops of a call", "stops of a unit", "stops of a child", "stops of a session", "stops by a signal"],
  ...["requests throttled", "requests failed", "outages", "fallbacks", "changes of a fleet's room"],
  ...["thread deaths", "stuck threads", "stuck children given up", "crashes", "closes"],
  ...["entries completed", "entries failed", "entries interrupted", "entries timeout", "entries error"],
  ...["entries refused", "entries over budget", "entries nested"],
  ...["units delivered", "units offered again", "units acknowledged"],
  ...["checks that passed", "checks that failed", "checks that threw", "checks that hung", "stops during a check"],
  ...["verdicts of a judge: passed", "verdicts of a judge: failed", "verdicts of a judge: none", "open judges resumed"],
  ...["answers sent back", "escalations for rejected", "escalations for truncated", "escalations for empty"],
  ...["entries rejected", "entries check_failed", "entries max_failures", "entries with exact usage"],
  ...["entries reused", "checks of earlier answers", "resumes on other terms", "resumes on other routes"],
];

test("the promises hold through every kind of fault, and a seed always gives the same trace", async () => {
  const [all, again] = await Promise.all([
    play({ from: 1, count: SEEDS }),
    play({ from: SEEDS - REPEATED + 1, count: REPEATED }),
  ]);
  expect(all.failures.map(describe)).toEqual([]);
  expect(MUST_HAPPEN.filter((what) => !all.counts[what])).toEqual([]);
  expect(new Set(all.digests).size).toBe(SEEDS);
  // Played in another process, and without the seeds before them.
  expect(again.digests).toEqual(all.digests.slice(-REPEATED));
});

test("a verdict is not paid for again when a resume leaves out the task's fallback", async () => {
  const { seeds, failures } = await play({ from: 2779, count: 1 });
  expect([seeds, failures.map(describe)]).toEqual([1, []]);
});

test.each([
  [20884, "a judge that a resume names in another way is the same judge"],
  [11874, "a reused answer stays a task's own after its source is escalated"],
  [83697, "an answer stays a task's own after a task that reused it is escalated"],
])("seed %i: %s", async (from) => {
  const { seeds, failures } = await play({ from, count: 1 });
  expect([seeds, failures.map(describe)]).toEqual([1, []]);
});
