import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isolated, repository } from "../../agent/repository.js";
import { doing, lingerer, obeying, put, sh } from "../../agent/support.js";
import { delegating, orchestrator } from "../../engine/tree.js";
import { cli, event, folder, never, parseLines, server, startCli, write } from "../../support/harness.js";

/** A repository in which a delegation has run. `tasks` has the calls of each, by its id. */
async function after(tasks: Record<string, object[]>, { files = { file: "text\n" }, options = {}, config = {} } = {}) {
  const repo = repository(files);
  const { session, home } = await isolated(repo.root, obeying, {}, config);
  const input = { tasks: Object.entries(tasks).map(([id, calls]) => ({ id, ...doing(...calls) })) };
  const { results } = await session.delegate(input, options);
  const run = (...args: string[]) => cli([...args, "--home", home]);
  async function merge(...args: string[]) {
    const { code, stdout, stderr } = await run("merge", "--json", ...args);
    const { merged = [], left_out = [] } = JSON.parse(stdout || "{}");
    const left = Object.fromEntries(left_out.map((each) => [each.id, each]));
    return { code, stderr, merged: merged.map(({ id }) => id), left };
  }
  const read = (path: string) => readFileSync(join(repo.root, path), "utf8");
  return { ...repo, home, results, run, merge, read };
}

describe("merge", () => {
  test("takes commits and uncommitted files, and leaves out what conflicts or did not complete", async () => {
    const { git, run, merge, read, results, leftovers } = await after(
      {
        both: [sh("echo one > file; git commit -qam Own; touch loose")],
        clash: [sh("echo two > file")],
        rejected: [put("bad", "")],
        idle: [sh("true")],
        elsewhere: [sh("git switch -qc own; touch moved; git add .; git commit -qm Moved")],
        inner: [sh("git init -q inner; touch inner/file")],
      },
      { options: { accept: { command: "test ! -e bad", retries: 0 } } },
    );
    const { code, merged, left } = await merge();
    expect([code, merged, Object.keys(left)]).toEqual([1, ["both", "elsewhere"], ["clash", "rejected", "inner"]]);
    const { branch, path } = results[1].worktree;
    expect(left).toMatchObject({
      clash: { reason: "conflict", detail: "It conflicts in file.", branch, path },
      rejected: { reason: "not_completed" },
      inner: { reason: "nested_repository" },
    });
    expect([read("file"), git("ls-files"), git("status", "--porcelain")]).toEqual(["one\n", "file\nloose\nmoved", ""]);
    expect(git("log", "--first-parent", "--format=%an %s")).toMatch(
      /^Test elsewhere: \[.*\nTest both: \[.*\nTest First$/,
    );
    expect([git("show", `${branch}:file`), git("-C", path, "status", "--porcelain")]).toEqual(["two", ""]);
    expect(leftovers()).toHaveLength(6);

    git("merge", "-q", "--no-edit", "-X", "theirs", branch);
    const again = await run("merge", results[1].subagent_id);
    expect([again.code, again.stdout]).toEqual([0, "Merged clash before\nMerged 1 task into main, and left out 0.\n"]);
    expect(leftovers()).toHaveLength(4);
  });

  test("checks each merge with those before it, after the setup, and merges nothing that the setup made", async () => {
    const worktreeSetup = "mkdir node_modules; touch node_modules/p lock; echo more >> file; test ! -e poison";
    const { git, merge, read, leftovers } = await after(
      {
        a: [sh("touch a; git add -A; git commit -qm All")],
        b: [put("b", "")],
        c: [put("c", "")],
        d: [put("poison", "")],
      },
      { options: { worktreeSetup } },
    );
    const check = "test -e node_modules/p || exit 9; touch junk; if [ -e a -a -e b ]; then echo not both; exit 1; fi";
    const { code, merged, left } = await merge("--check", check);
    expect([code, merged]).toEqual([1, ["a", "c"]]);
    expect(left.b).toMatchObject({ reason: "check_failed", detail: "not both\n[Exit code 1]" });
    expect(left.d.detail).toContain("setup failed");
    expect([git("ls-files"), read("file"), git("status", "--porcelain")]).toEqual(["a\nc\nfile", "text\n", ""]);
    expect(leftovers()).toHaveLength(4);
  });

  test.each([
    ["the delegation did", { terminal: { backend: "sandbox" } }, []],
    ["--sandbox says so", {}, ["--sandbox"]],
  ])("the check runs in the sandbox when %s", async (_, config, flags) => {
    const { root, merge, read } = await after({ a: [sh("touch a; git add a; git commit -qm Own")] }, { config });
    const check = `touch own && git status && ! echo changed > ${root}/file`;
    expect(await merge("--check", check, ...flags)).toMatchObject({ code: 0, merged: ["a"] });
    expect(read("file")).toBe("text\n");
  });

  test("refuses to overwrite uncommitted work, and leaves other work as it is", async () => {
    const files = { file: "text\n", other: "", ".gitignore": "secret\n" };
    const tasks = { a: [put("a", "")], b: [sh("echo new > file; touch new secret; git add -f secret")] };
    const { root, git, merge, read } = await after(tasks, { files });
    const head = git("rev-parse", "HEAD");
    write(root, { file: "mine", new: "mine", secret: "mine", other: "staged" });
    git("add", "other");
    const refused = await merge();
    expect([refused.code, git("rev-parse", "HEAD"), read("file")]).toEqual([2, head, "mine"]);
    expect(refused.stderr).toContain("would overwrite your uncommitted work in file, new");
    git("checkout", "file");
    for (const name of ["new", "secret"]) rmSync(join(root, name));
    expect(await merge()).toMatchObject({ code: 0, merged: ["a", "b"] });
    expect(git("status", "--porcelain")).toBe("M  other");
  });

  test("refuses a checkout that is on no branch, is in a merge, or lacks the children's first commit", async () => {
    const { root, git, merge } = await after({ a: [put("a", "")] });
    git("switch", "-q", "--detach");
    expect((await merge()).stderr).toContain("is on no branch");
    git("switch", "-q", "--orphan", "empty");
    expect((await merge()).stderr).toContain("which empty does not contain");
    git("switch", "-q", "main");
    write(root, { ".git/MERGE_HEAD": git("rev-parse", "HEAD") });
    expect(await merge()).toMatchObject({ code: 2, stderr: expect.stringContaining("A merge is under way") });
  });

  test("refuses a delegation that runs, or had no worktrees", async () => {
    const { session, engine, home } = await isolated(repository().root, never);
    for (const [worktrees, message] of [
      [true, "still running"],
      [false, "ran without worktrees"],
    ]) {
      const call = session.delegate({ goal: "wait" }, { worktrees });
      await event(engine, "task:start");
      expect((await cli(["merge", "--home", home])).stderr).toContain(message);
      await Promise.all([session.stop(), call]);
    }
  });

  test.each(["SIGKILL", "SIGINT"])("after %s the checkout is whole, and it can be run again", async (signal) => {
    const { git, home, merge, leftovers } = await after({ a: [put("a", "")], b: [put("b", "")] });
    const slow = lingerer();
    const cut = startCli(["merge", "--home", home, "--check", `if [ -e b ]; then ${slow.command}; sleep 100; fi`]);
    await slow.started;
    expect((await merge()).stderr).toContain("Another merge is running");
    cut.child.kill(signal);
    const [{ code }] = await Promise.all([cut.done, slow.dead]);
    expect([code, git("ls-files"), git("status", "--porcelain")]).toEqual([
      signal === "SIGINT" ? 130 : null,
      "a\nfile",
      "",
    ]);
    expect(await merge()).toMatchObject({ code: 0, merged: ["b"] });
    expect([git("ls-files"), leftovers()]).toEqual(["a\nb\nfile", []]);
  });

  test("a filter that fails halfway leaves the checkout as it was", async () => {
    const { git, merge, read } = await after({
      a: [sh("echo new | tee a file z > /dev/null; echo 'z filter=crypt' > .gitattributes")],
    });
    git("config", "filter.crypt.clean", "cat");
    git("config", "filter.crypt.smudge", "false");
    git("config", "filter.crypt.required", "true");
    const { code, left } = await merge();
    expect([code, left.a.reason, read("file"), git("status", "--porcelain")]).toEqual([1, "error", "text\n", ""]);
  });

  test("a file that a child wrote and Git ignores keeps its worktree", async () => {
    const tasks = {
      only: [put("out/a", "")],
      also: [put("a", ""), put("out/a", "")],
      built: [sh("mkdir out; touch b out/b")],
    };
    const { merge, results } = await after(tasks, { files: { ".gitignore": "out" } });
    expect(await merge()).toMatchObject({
      code: 0,
      merged: ["also", "built"],
      left: { only: { reason: "only_ignored" } },
    });
    expect(results.map(({ worktree }) => existsSync(worktree.path))).toEqual([true, true, false]);
  });

  test("lists the work of an orchestrator's children, which is merged when it is named", async () => {
    const { root, git } = repository();
    const { session, home } = await isolated(root, (request) => {
      if (request.goal !== "boss") return obeying(request);
      return [{ toolCalls: [put("plan", "")] }, delegating([doing(put("part", ""))]), "done"][request.turn];
    });
    await session.delegate({ tasks: [orchestrator("boss")] });
    const { left_out } = JSON.parse((await cli(["merge", "--json", "--home", home])).stdout);
    expect(left_out).toMatchObject([{ reason: "descendant" }]);
    expect((await cli(["merge", left_out[0].subagent_id, "--home", home])).code).toBe(0);
    expect(git("ls-files")).toBe("file\npart\nplan");
  });
});

test("prune removes merged and empty worktrees, and lists the rest", async () => {
  const commit = (name: string) => [sh(`touch ${name}; git add .; git commit -qm Work`)];
  const tasks = {
    merged: commit("a"),
    squashed: commit("b"),
    emptied: [put("c", "")],
    loose: [put("d", "")],
    kept: commit("e"),
  };
  const { git, run, results, leftovers } = await after(tasks);
  const [merged, squashed, emptied, loose, kept] = results.map(({ worktree }) => worktree);
  git("merge", "-q", merged.branch);
  git("merge", "-q", "--squash", squashed.branch);
  git("commit", "-qm", "Squashed");
  rmSync(join(emptied.path, "c"));
  rmSync(kept.path, { recursive: true });
  const prune = (...args: string[]) => run("prune", "--older-than", "0s", "--unacknowledged", ...args);
  const { worktrees } = JSON.parse((await prune("--dry-run", "--json")).stdout);
  expect([worktrees.removed.length, leftovers().length]).toEqual([3, 10]);
  const { stdout } = await prune();
  expect(stdout).toContain("Removed 3 merged or empty worktrees.");
  expect(stdout).toContain(`${loose.branch}  ${loose.path}  uncommitted work`);
  expect(stdout).toMatch(new RegExp(`${kept.branch} +unmerged commits`));
  expect(leftovers()).toHaveLength(4);
});

test("an --each pattern with a final slash matches folders", async () => {
  const sim = await server(({ goal }) => goal);
  const workspace = folder({
    "p/a/deep/file": "",
    "p/b/file": "",
    "p/c/file": "",
    "p/file": "",
    "p/node_modules/m/file": "",
  });
  const flags = [
    "--goal",
    "{{path}}",
    "--workspace",
    workspace,
    "--base-url",
    sim.url,
    "--model",
    "m",
    "--home",
    folder(),
  ];
  const { stdout } = await cli(["run", "--each", "p/*/", "--each", "!p/c/", "--each", "p/f*", ...flags]);
  expect(
    parseLines(stdout)
      .map(({ summary }) => summary)
      .sort(),
  ).toEqual(["p/a", "p/b", "p/file"]);
  expect((await cli(["run", "--each", "p/file/", ...flags])).stderr).toContain("No folder in");
});
