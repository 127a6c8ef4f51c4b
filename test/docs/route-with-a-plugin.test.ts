import { expect, test } from "vitest";
import { parseLines } from "../support/harness.js";
import { follow } from "./follow.js";

test("the plugin sends the short task to the cheap model, until it is switched off", async () => {
  const page = await follow("docs/guides/route-with-a-plugin.md", {
    script: ({ model }) => `ran on ${model}`,
    // One child at a time keeps the summary's rows in the guide's order.
    config: "model: {default: 'openai:gpt-5-mini'}\ndelegation: {max_concurrent_children: 1}\n",
  });
  const entries = ({ stdout }) => parseLines(stdout).sort((a, b) => a.task_index - b.task_index);

  await page.run("--dry-run");
  expect(page.sim.requests).toEqual([]);
  expect(entries(await page.run("retinue run"))).toMatchObject([
    { summary: "ran on gpt-5-nano", route: { backend: "short_first", label: "short" } },
    { summary: "ran on gpt-5-mini" },
  ]);

  await page.finish();
  expect(entries(await page.sh("retinue run tasks.jsonl", { code: 1 }))).toMatchObject([
    { summary: "ran on gpt-5-mini" },
    { error_code: "unknown_parameter" },
  ]);
});
