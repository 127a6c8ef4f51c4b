import { expect, test } from "vitest";
import { follow } from "./follow.js";
import { labelOf } from "./tickets.js";

test("every row gets a label, and only the row that failed is sent again", async () => {
  const page = await follow("docs/guides/label-a-spreadsheet.md", {
    terminal: true,
    script: ({ goal, model }) => (/invoice/.test(goal) && model === "gpt-5-mini" ? "It is both." : labelOf(goal)),
  });
  await page.run("--dry-run");
  expect(page.sim.total).toBe(0);

  await page.run("--out labelled.csv", { code: 1 });
  expect(page.sim.requests[0].raw).toContain("has lost money");
  expect(page.sim.requests.map(({ raw }) => raw).join()).not.toContain("Kofi");

  const before = page.sim.total;
  await page.finish();
  expect(page.sim.requests.slice(before)).toMatchObject([{ model: "gpt-5" }]);
  expect(page.read("labelled.csv").match(/,(true|false),completed,/g)).toHaveLength(4);
  expect(page.read("labelled.xlsx")).toMatch(/^PK/);
});
