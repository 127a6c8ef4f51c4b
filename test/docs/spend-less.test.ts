import { expect, test } from "vitest";
import { follow } from "./follow.js";

test("no answer is paid for twice, only failures escalate, and the last job goes in a batch", async () => {
  const page = await follow("docs/guides/spend-less.md", {
    terminal: true,
    script({ goal, model }) {
      if (goal.startsWith("Name")) return "Late delivery.";
      return model === "gpt-5-nano" && /Order \d0 /.test(goal) ? "Three or four." : "3";
    },
  });
  await page.run("--sample");
  expect(page.sim.total).toBe(20);
  await page.run("--reuse");
  expect(page.sim.total).toBe(200);

  await page.run("--escalate-to");
  expect(page.sim.requests.slice(200).filter(({ model }) => model === "gpt-5-mini")).toHaveLength(2);

  await page.finish();
  expect(page.sim.requests.filter(({ batch }) => batch)).toHaveLength(200);
  expect(page.read("complaints.csv").match(/Late delivery/g)).toHaveLength(200);
});
