// @ts-check
// Fills the regions of docs/reference/ that stand between `<!-- generated NAME -->` and `<!-- end -->`, from src/ and dist/.
// With --check it writes nothing, and fails if a page is stale. A folder of pages can be given in place of docs/reference/.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { bounds } from "./bounds.mjs";
import { commands, sharedFlags } from "./commands.mjs";
import { errorCodes, fields, settings } from "./tables.mjs";

const REGIONS = new Map([
  ["commands", commands()],
  ["shared-flags", sharedFlags()],
  ["delegation", settings("DELEGATION")],
  ["budget", settings("BUDGET")],
  ["ran", errorCodes("RAN")],
  ["refused", errorCodes("REFUSED")],
  ["bounds", bounds()],
  ["task", fields("protocol/task.ts", "TaskInput")],
  ["entry", fields("protocol/entry.ts", "Entry")],
]);
const REGION = /(<!-- generated (\S+) -->).*?(<!-- end -->)/gs;
const FORMAT = ["node_modules/@biomejs/biome/bin/biome", "format", "--stdin-file-path=docs/page.md"];

const { values, positionals } = parseArgs({ options: { check: { type: "boolean" } }, allowPositionals: true });
const [folder = "docs/reference"] = positionals;
const unused = new Set(REGIONS.keys());
const faults = [];

for (const page of readdirSync(folder).filter((name) => name.endsWith(".md"))) {
  const path = join(folder, page);
  const old = readFileSync(path, "utf8");
  if (!old.includes("<!-- generated")) continue;
  const input = old.replace(REGION, (_, start, name, end) => {
    if (!unused.delete(name)) throw new Error(`${path}: the region "${name}" is unknown, or is used twice.`);
    return [start, REGIONS.get(name), end].join("\n\n");
  });
  const fresh = execFileSync(process.execPath, FORMAT, { input, encoding: "utf8" });
  if (fresh === old) continue;
  if (values.check) faults.push(`${path} is stale. Run \`npm run docs\`. To change a generated part, edit its source.`);
  else writeFileSync(path, fresh);
}
for (const name of unused) faults.push(`No page has the region "${name}". Put its markers back.`);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
