import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configFor, gitIn, repository } from "../agent/repository.js";
import { cli, folder, parseLines, ROOT, server, write } from "../support/harness.js";
import { fill, load } from "./frozen/dump.mjs";

// The dump was written by the release of format 1. Each child wrote a file that is named after its goal.
const [FINISHED, CUT_OFF, BACKGROUND] = ["deleg_2f87b6e8", "deleg_76285e3b", "deleg_776d8147"];
const GOALS = {
  "sa-0-2f87b6e8": "dirty",
  "sa-1-2f87b6e8": "commit",
  "sa-0-76285e3b": "done",
  "sa-1-76285e3b": "cut",
  "sa-0-776d8147": "back",
};

/** The store, and the worktrees as that release kept them: inside the checkout. */
async function thaw() {
  const sim = await server(({ goal }) => `did ${goal}`);
  const { root, git, leftovers } = repository();
  const base = git("rev-parse", "HEAD");
  write(root, { ".retinue-worktrees/.gitignore": "*\n" });
  for (const [id, goal] of Object.entries(GOALS)) {
    const path = join(root, ".retinue-worktrees", id);
    git("worktree", "add", "-q", "-b", `retinue/${id}`, path);
    write(root, { [`.git/worktrees/${id}/retinue-base`]: base });
    write(path, { [`${goal}.txt`]: goal });
    if (goal !== "commit") continue;
    gitIn(path)("add", "-A");
    gitIn(path)("commit", "-qm", "mine");
  }
  const config = { ...configFor(sim), model: { default: "sim", base_url: sim.url } };
  const place = { url: sim.url, folder: folder({ "home/config.yaml": JSON.stringify(config) }) };
  const home = join(place.folder, "home");
  const sql = readFileSync(join(ROOT, "test/store/frozen/format-1-worktrees.sql"), "utf8");
  load(
    join(home, "retinue.db"),
    fill(sql.replaceAll("{{FOLDER}}/workspace", root).replaceAll("{{BASE}}", base), place),
  );
  const run = async (...args: string[]) => {
    const { code, stdout, stderr } = await cli([...args, "--home", home]);
    expect(code, stderr).toBe(0);
    return stdout;
  };
  return { sim, root, git, leftovers, run };
}

test("children of a store of format 1 go on in their kept worktrees, and all their work is merged", async () => {
  const { sim, root, git, leftovers, run } = await thaw();
  await run("merge", FINISHED);
  for (const [delegation, id] of [
    [CUT_OFF, "sa-1-76285e3b"],
    [BACKGROUND, "sa-0-776d8147"],
  ]) {
    const entry = parseLines(await run("resume", delegation)).find(({ subagent_id }) => subagent_id === id);
    const worktree = { path: join(root, ".retinue-worktrees", id), dirty: true };
    expect(entry).toMatchObject({ status: "completed", model: "sim", api_calls: 2, worktree });
    expect(entry).not.toHaveProperty("by_model");
    await run("merge", delegation);
  }
  expect(sim.total).toBe(2);
  for (const goal of Object.values(GOALS)) expect(git("show", `main:${goal}.txt`)).toBe(goal);
  expect([git("status", "--porcelain"), leftovers()]).toEqual(["", []]);
});
