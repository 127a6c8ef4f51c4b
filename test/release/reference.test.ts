import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, node, ROOT } from "../support/harness.js";

test("the check of the reference names a stale page and leaves it, and the generator mends it", async () => {
  const pages = folder({});
  cpSync(join(ROOT, "docs/reference"), pages, { recursive: true });
  const path = join(pages, "config.md");
  const fresh = readFileSync(path, "utf8");
  const stale = fresh.replace("`max_iterations`", "`max_turns`");
  writeFileSync(path, stale);

  const { code, stderr } = await node(["scripts/docs/main.mjs", "--check", pages]).done;
  expect(code).toBe(1);
  expect(stderr.trim().split("\n")).toEqual([expect.stringContaining("config.md is stale. Run `npm run docs`.")]);
  expect(readFileSync(path, "utf8")).toBe(stale);

  expect(await node(["scripts/docs/main.mjs", pages]).done).toMatchObject({ code: 0, stderr: "" });
  expect(readFileSync(path, "utf8")).toBe(fresh);
});
