import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/harness.js";

const guides = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((path) => /^guides\/.*\.md$/.test(path))
  .map((path) => `docs/${path}`);

const tests = readdirSync(join(ROOT, "test"), { recursive: true, encoding: "utf8" });

// `follow` fails a test that leaves a step of its page undone.
test("a test follows the README and each guide", () => {
  for (const page of ["README.md", ...guides]) {
    const name = `${basename(page, ".md").toLowerCase()}.test.ts`;
    const file = tests.find((path) => basename(path) === name && /^(docs|workers\/cluster)\//.test(path));
    expect(readFileSync(join(ROOT, "test", file ?? `docs/${name}`), "utf8")).toContain(`"${page}"`);
  }
});
