import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ERROR_CODES } from "../../src/protocol/error-codes.js";
import { ROOT } from "../support/harness.js";

const PAGE = readFileSync(join(ROOT, "docs/reference/errors.md"), "utf8");

/** Each code in the table under a heading, with the cells after its cause. */
function rowsUnder(heading: string) {
  const section = PAGE.split("\n## ").find((text) => text.startsWith(heading));
  return section
    .split("\n")
    .filter((line) => line.startsWith("| `"))
    .flatMap((line) => {
      const [codes, , ...cells] = line.split("|").slice(1, -1);
      return codes.match(/\w+/g).map((code) => [code, cells.map((cell) => cell.trim())]);
    });
}

test("docs/reference/errors.md gives every code of a task, and what is done about it", () => {
  const ran = rowsUnder("A task that ran").map(([code, [retry, fallback, resume, concerns]]) => [
    code,
    { retry, fallback: fallback === "yes", resume, concerns },
  ]);
  const refused = rowsUnder("A task that was refused").map(([code, [resume]]) => [
    code,
    { retry: "never", fallback: false, resume: resume.replace(" ", "_"), concerns: "request" },
  ]);
  expect(Object.fromEntries([...ran, ...refused])).toEqual(ERROR_CODES);
});
