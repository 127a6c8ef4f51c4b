import { expect, test } from "vitest";
import { check, sweepOf } from "../../../bench/accuracy/queueing.mjs";
import { analyse } from "../../../src/apps/loadtest/analysis.js";
import { reportPage } from "../../../src/apps/loadtest/page.js";
import { tablesOf } from "../../../src/apps/loadtest/tables.js";

/** It can do 2.67 children a second. */
const SLOW = { slots: 16, latencyMs: 2_000, turns: 3, jitter: 0.2 };

test("over seeded servers, the knee is never above the capacity, and is within one level of it", () => {
  const results = Array.from({ length: 120 }, (_, seed) => check(seed + 1));
  expect(results.filter(({ outcome }) => !["exact", "one_below", "too_short"].includes(outcome))).toEqual([]);
  const ordinary = results.filter(({ isShort }) => !isShort);
  const share = (outcome) => ordinary.filter((result) => result.outcome === outcome).length / ordinary.length;
  expect(share("too_short")).toBeLessThan(0.05);
  expect(share("exact")).toBeGreaterThan(0.6);
});

test.each([
  [105_784, "a level 0.1% over the capacity, where fewer children than usual were seen to complete"],
  [205_646, "a backlog that is chance"],
])("seed %i, with %s, is no miss", (seed) => {
  expect(["exact", "one_below", "too_short"]).toContain(check(seed).outcome);
});

test("runs that are too short say so, and the duration that they advise finds the knee", () => {
  const short = sweepOf(SLOW, { rate: [2, 3, 4] });
  expect(short).toMatchObject({ knee: null, no_knee: "too_short" });
  const page = reportPage({ ...short, target: { name: "" }, started_at: "", machine: {}, warnings: [] }, null);
  expect(page).toContain("<h1>No knee: the runs were too short to tell</h1>");
  const [{ head, rows }] = tablesOf(short, null);
  const rates = rows.flatMap((row) => ["children/s", "sustained"].map((name) => Number(row[head.indexOf(name)]) || 0));
  expect(Math.max(...rates)).toBeLessThan(2.67);
  const duration = Number(/too short to tell.* Use --duration (\d+)\./.exec(short.findings[0])[1]);
  expect(sweepOf(SLOW, { rate: [2, 3, 4], duration }).knee).toBe(2);
});

test.each([
  [{ rate: [0.5, 1] }, "above_levels", "No backlog showed at 1 a second"],
  [{ rate: [4, 8] }, "below_levels", "Even 4 a second was too many"],
  [{ concurrency: [4, 8] }, "above_levels", "still rising at 8"],
  [{ concurrency: [32, 64] }, "below_levels", "add a lower --concurrency"],
])("levels all on one side, as in %o, give no knee", (levels, no_knee, words) => {
  const found = sweepOf(SLOW, { ...levels, duration: 60 });
  expect(found).toMatchObject({ knee: null, no_knee });
  expect(found.findings[0]).toContain(words);
});

test.each([[{ rate: [1, 2, 8] }], [{ concurrency: [4, 12, 48] }]])(
  "with %o, tasks that get a 400 are not blamed on load, and a sweep that ends early has no knee",
  (levels) => {
    const { mode, figures, ...found } = sweepOf({ ...SLOW, refused: 0.2 }, { ...levels, duration: 60 });
    expect(found).toMatchObject({ knee: figures[1].load, failures: [{ code: "bad_request", cause: "task" }] });
    expect(found.levels.map(({ limited_by }) => limited_by)).toEqual([null, null, "endpoint"]);
    for (const why of ["interrupted", "failing"]) {
      for (const count of [1, 2, 3]) {
        const { knee, findings } = analyse(mode, figures.slice(0, count), why);
        expect([knee, findings[0]]).toEqual([null, expect.stringContaining("No knee is claimed")]);
      }
    }
  },
);
