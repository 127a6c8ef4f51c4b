import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { fill, load } from "../../store/frozen/dump.mjs";
import { folder, goals, jsonLines, latch, parseLines, ROOT, server } from "../../support/harness.js";

const MAIN = join(ROOT, "dist/cli/main.js");
const isRoot = process.getuid?.() === 0;
/** Permissions don't bind root, so root runs the command as nobody. */
const USER = isRoot ? { uid: 65_534, gid: 65_534 } : {};

/** Starts the command after some shell commands. */
function start(args: string[], { before = "", stdout = "pipe", input = "", ...options } = {}) {
  const child = spawn("/bin/sh", ["-c", `${before}\nexec "$@"`, "sh", process.execPath, MAIN, ...args], {
    stdio: ["pipe", stdout, "pipe"],
    env: {},
    ...options,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.end(input);
  const done = async () => {
    const [[code], stdout, stderr] = await Promise.all([
      once(child, "close"),
      child.stdout?.readable && text(child.stdout),
      text(child.stderr),
    ]);
    return { code, stdout, stderr };
  };
  return { child, done };
}

async function place(script, count: number, home = folder()) {
  const sim = await server(script);
  const run = ["run", "-", "--base-url", sim.url, "--model", "m", "--home", home];
  return { sim, home, run, input: jsonLines(goals(count)) };
}

describe.skipIf(!existsSync("/dev/full"))("stdout", () => {
  it("that can't be written is an error, which says how to get the results", async () => {
    const { home, run, input } = await place(() => "x".repeat(700), 3);
    const stdout = openSync("/dev/full", "w");
    const advice = expect.stringMatching(/incomplete.*disk is full.*retinue results deleg_\w+ --home/);
    expect(await start(run, { input, stdout }).done()).toMatchObject({ code: 2, stderr: advice });
    expect(await start(["wait", "--json", "--home", home], { stdout }).done()).toMatchObject({
      code: 2,
      stderr: advice,
    });
    expect(await start(["list", "--home", home], { stdout }).done()).toMatchObject({ code: 2 });
    // Here the one write is cut short, and none fails.
    const cut = { before: "ulimit -f 1", stdout: openSync(join(folder(), "out"), "w") };
    expect(await start(["results", "--home", home], cut).done()).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/3 completed.*incomplete/s),
    });
  });

  it("whose reader has gone is no error", async () => {
    const { run, input } = await place(undefined, 3);
    const { child, done } = start(run, { input });
    child.stdout.destroy();
    expect(await done()).toMatchObject({ code: 0, stderr: expect.stringMatching(/^3 tasks: 3 completed.*\n$/m) });
  });

  it("whose reader stalls holds up no task, and gets each entry once", async () => {
    const { sim, run, input } = await place(({ goal }) => goal.padEnd(20_000, "."), 40);
    const { done } = start(run, { input });
    await sim.until(() => sim.total === 40);
    const indexes = parseLines((await done()).stdout).map(({ task_index }) => task_index);
    expect(indexes.sort((a, b) => a - b)).toEqual([...Array(40).keys()]);
  });
});

it("a file that the store has no room for leaves no call, and no advice to resume one", async () => {
  const { home, run, input } = await place(undefined, 12_000);
  const { code, stderr } = await start(run, { before: "ulimit -f 1200", input }).done();
  expect([code, stderr]).toEqual([2, expect.stringContaining("disk space")]);
  expect(stderr).not.toContain("retinue resume");
  expect(JSON.parse((await start(["list", "--json", "--home", home]).done()).stdout)).toEqual([]);
});

const canRunAsUser = spawnSync(process.execPath, [MAIN, "--version"], USER).status === 0;

it.skipIf(!canRunAsUser)("a run ends well in a home that turns read-only, which can then be read", async () => {
  const locked = latch<string>();
  const { sim, home, run, input } = await place(() => locked.opened, 2);
  const chmod = (mode: string) => spawnSync("chmod", ["-R", mode, home]);
  chmod("a+rwx");
  onTestFinished(() => void chmod("u+w"));
  const user = { ...USER, cwd: home };
  const running = start(run, { ...user, input }).done();
  await sim.until(() => sim.open === 2);
  chmod("a-w");
  locked.open("ok");
  const { code, stdout, stderr } = await running;
  expect([code, parseLines(stdout).length, stderr]).toEqual([0, 2, expect.not.stringMatching(/Warning|failed/)]);
  const results = async () => parseLines((await start(["results", "--home", home], user).done()).stdout);
  // First with the log that the run could not remove, and then as a closed store is.
  expect(await results()).toHaveLength(2);
  chmod("u+w");
  for (const end of ["wal", "shm"]) rmSync(join(home, `retinue.db-${end}`));
  chmod("a-w");
  expect(await results()).toHaveLength(2);
  expect(await start(["prune", "--older-than", "0s", "--home", home], user).done()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("can be written"),
  });
});

it("a home that a run has filled can be read and pruned", async ({ skip }) => {
  const disk = folder();
  if (spawnSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]).status !== 0) skip("It can't mount a disk.");
  onTestFinished(() => void spawnSync("umount", ["-l", disk]));
  const { home, run, input } = await place(({ goal }) => goal.padEnd(100_000, "."), 100, disk);
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await start([...args, "--json", "--home", home]).done();
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  };
  const fillUp = (name: string) =>
    expect(() => writeFileSync(join(disk, name), Buffer.alloc(2 ** 24))).toThrow("ENOSPC");

  expect(await start(run, { input }).done()).toMatchObject({ code: 2, stderr: expect.stringContaining("disk space") });
  fillUp("rest");
  const [{ delegation_id, counts }] = await json("list");
  expect(counts.completed).toBeGreaterThan(0);
  expect(await json("prune", "--older-than", "0s", "--unfinished")).toMatchObject({ pruned: [delegation_id] });
  expect(statSync(join(home, "retinue.db")).size).toBeLessThan(200_000);

  // This time the store is closed in good order, and something else fills the disk.
  expect(await start(run, { input: "one" }).done()).toMatchObject({ code: 0 });
  fillUp("more");
  expect((await json("results")).results).toHaveLength(1);
  expect((await json("prune", "--older-than", "0s")).pruned).toHaveLength(1);
});

it("a store of format 1 is read on a full or read-only disk, and pruned with too little room to migrate it", async ({
  skip,
}) => {
  const home = folder();
  const mount = (...args: string[]) => spawnSync("mount", [...args, home]).status;
  if (mount("-t", "tmpfs", "-o", "size=16m", "tmpfs") !== 0) skip("It can't mount a disk.");
  onTestFinished(() => void spawnSync("umount", ["-l", home]));
  const frozen = (ending: string) =>
    fill(readFileSync(join(ROOT, `test/store/frozen/format-1.${ending}`), "utf8"), {
      folder: home,
      url: "http://127.0.0.1:1",
    });
  const { ids, stored } = JSON.parse(frozen("json"));
  const path = join(home, "retinue.db");
  const padding = `UPDATE steps SET json = json_set(json, '$.padding', hex(zeroblob(200000))) WHERE delegation = '${ids.finished}'`;
  load(path, `${frozen("sql")} ${padding}; PRAGMA journal_mode = WAL`);
  const json = async (...args: string[]) => {
    const { code, stdout, stderr } = await start([...args, "--json", "--home", home]).done();
    expect(stdout, `${code} ${stderr}`).not.toBe("");
    return JSON.parse(stdout);
  };
  const read = async () =>
    expect(await Promise.all([json("list"), json("results", ids.finished), json("status", ids.backlog)])).toMatchObject(
      [
        { length: Object.keys(ids).length },
        { results: stored.finished.entries },
        { status: "suspended", resumable: 4 },
      ],
    );

  expect(mount("-o", "remount,ro")).toBe(0);
  await read();
  mount("-o", "remount,rw");
  writeFileSync(join(home, "spare"), Buffer.alloc(2 ** 20));
  expect(() => writeFileSync(join(home, "rest"), Buffer.alloc(2 ** 24))).toThrow("ENOSPC");
  await read();
  rmSync(join(home, "spare"));
  expect((await start(["resume", ids.tree, "--home", home]).done()).stderr).toContain("disk space");
  expect((await json("prune", "--older-than", "0s")).pruned).toContain(ids.finished);
  expect(statSync(path).size).toBeLessThan(500_000);
});
