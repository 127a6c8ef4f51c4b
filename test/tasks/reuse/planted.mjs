// Shows that the property of reuse can fail: runs it on a copy of dist/ that leaves one thing out at a time.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startVitest } from "vitest/node";
import { bundle } from "../../../scripts/bundle.mjs";
import { OMISSIONS } from "./omissions.mjs";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const copy = mkdtempSync(join(tmpdir(), "retinue-planted-"));
const toCopy = {
  name: "to-copy",
  enforce: "pre",
  resolveId: (id) => (id.startsWith("../../src/") ? id.replace("../../src", join(copy, "dist")) : null),
};

/** The messages that the property fails with, when it makes these edits. */
async function failuresOf(edits) {
  const options = {
    root: ROOT,
    watch: false,
    bail: 1,
    reporters: [{}],
    env: { REUSE_EDITS: edits.join(";") },
    server: { deps: { external: [/retinue-planted-/] } },
  };
  const vitest = await startVitest("test", ["reuse/property.test.ts"], options, { plugins: [toCopy] });
  const tasks = vitest.state.getFiles().flatMap((module) => [module, ...module.tasks]);
  await vitest.close();
  return tasks.flatMap(({ result }) => result?.errors ?? []).map(({ message }) => message);
}

async function isCaught(name) {
  const [file, text, substitute, edit] = OMISSIONS[name];
  const path = join(copy, "dist", file);
  const code = readFileSync(path, "utf8");
  if (!code.includes(text)) throw new Error(`dist/${file} no longer has: ${text}`);
  writeFileSync(path, code.replace(text, substitute));
  bundle(copy);
  const [failure = "nothing was stale"] = await failuresOf([edit]);
  writeFileSync(path, code);
  const caught = failure.startsWith(`a stale answer after: ${edit}`);
  console.log(caught ? `caught  reuse without ${name}: after ${edit}` : `FAILED  reuse without ${name}: ${failure}`);
  return caught;
}

try {
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  const outcomes = [];
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(OMISSIONS))
    outcomes.push(await isCaught(name));
  // Vitest has set it for the failures that were wanted.
  process.exitCode = outcomes.every(Boolean) ? 0 : 1;
} finally {
  rmSync(copy, { recursive: true, force: true });
}
