import { expect, test } from "vitest";
import { callTool } from "../support/harness.js";
import { follow } from "./follow.js";

function reviewer({ goal, turn, results }) {
  if (turn === 0) return callTool("read_file", { path: /src\/\w+\.js/.exec(goal)[0] });
  const has_bugs = results[0].includes("<=");
  return JSON.stringify({ has_bugs, findings: has_bugs ? "Line 4 reads past the last item." : "" });
}

test("a second review asks only about the file that was fixed", async () => {
  const replace = { "$(npm root -g)": "$HOME/node_modules" };
  const page = await follow("docs/guides/review-a-codebase.md", { script: reviewer, replace, terminal: true });
  expect((await page.run("sh review.sh")).stdout).toMatch(/^0 +src\/cart.js +completed/m);
  await page.run("--dry-run");
  expect(page.sim.requests.splice(0)).toHaveLength(6);

  await page.finish();
  expect(page.sim.requests.map(({ goal }) => goal)).toEqual(Array(2).fill(expect.stringContaining("src/cart.js")));
  expect(page.read("shop/review.csv").match(/^src\/\w+\.js,false,,completed/gm)).toHaveLength(3);
  expect((await page.sh("retinue list")).stdout).toContain("src/**/*.js");
  expect((await page.sh("cd .. && retinue results")).stdout).toMatch(/The newest delegation is .* ran in .*shop/);
});
