import { expect, test } from "vitest";
import { elapsedAt, withPause } from "../../src/protocol/pauses.js";

test("elapsed time stands still in a pause", () => {
  const pauses = withPause(withPause([], 110, 500), 520, 900);
  expect([105, 300, 510, 700, 930].map((at) => elapsedAt(at, 100, pauses))).toEqual([5, 10, 20, 30, 60]);
});

test("a resume that stored nothing before it died does not count the pause before it twice", () => {
  expect(elapsedAt(910, 100, withPause(withPause([], 110, 500), 110, 900))).toBe(20);
});

test("any number of resumes take bounded space, and keep the total", () => {
  let pauses = [];
  for (let at = 0; at < 1_000; at++) pauses = withPause(pauses, at * 10 + 3, at * 10 + 10);
  expect([pauses.length, elapsedAt(10_000, 0, pauses)]).toEqual([200, 3_000]);
});
