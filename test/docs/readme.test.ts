import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callTool, ROOT } from "../support/harness.js";
import { follow } from "./follow.js";
import { labelOf } from "./tickets.js";

const EXAMPLES = ["examples/tickets/tickets.csv", "examples/tickets/label.json", "LICENSE"];

test("the README works from a clone, with a key and an empty home", async () => {
  const page = await follow("README.md", {
    terminal: true,
    config: "",
    files: Object.fromEntries(EXAMPLES.map((path) => [path, readFileSync(join(ROOT, path))])),
    replace: { "KEY=...": "KEY=key-of-the-reader" },
    script({ goal, results: [file] }) {
      if (goal.startsWith("Classify")) return labelOf(goal);
      if (!file) return callTool("read_file", { path: "LICENSE" });
      return file.includes("MIT") ? "It is the MIT licence." : file;
    },
  });
  await page.skip("npm install");
  expect(page.read("labelled.csv")).toContain("I open a PDF.,bug,true,completed,");

  expect((await page.run("retinue run -")).stdout).toContain("It is the MIT licence.");
  const request = { model: "gpt-5-mini", key: "key-of-the-reader", protocol: "codex_responses" };
  expect(page.sim.requests.at(-1)).toMatchObject(request);
  await page.finish();
});
