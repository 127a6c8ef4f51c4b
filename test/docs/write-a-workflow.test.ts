import { expect, test } from "vitest";
import { callTool } from "../support/harness.js";
import { follow } from "./follow.js";

function writer({ goal, task, turn, results }) {
  if (goal.startsWith("Write")) return `${goal.includes("short") ? "Short" : "Long"}: ${task.match(/has \w+/g)}`;
  if (turn === 0) return callTool("read_file", { path: /src\/\w+\.js/.exec(goal)[0] });
  return `It has ${results[0].match(/total|formatPrice|addTax|RATE/g).at(-1)}.`;
}

test("a workflow pays only for the call that was edited, and then for the file that changed", async () => {
  const replace = { "$(npm root -g)": "$HOME/node_modules" };
  const page = await follow("docs/guides/write-a-workflow.md", { script: writer, replace });
  const outcome = () => [page.sim.requests.splice(0).length, page.read("shop/overview.md")];

  await page.run("retinue workflow");
  expect(outcome()).toEqual([7, "Long: has total,has formatPrice,has addTax\n"]);
  await page.run("retinue resume");
  expect(outcome()).toEqual([1, "Short: has total,has formatPrice,has addTax\n"]);
  await page.finish();
  expect(outcome()).toEqual([3, "Short: has total,has formatPrice,has RATE\n"]);
});
