import { existsSync } from "node:fs";
import { join } from "node:path";
import Libsql from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { pruneRuns } from "../../src/engine/api/runs.js";
import { callTool, event, goals, latch, never, node, setup, startCli } from "../support/harness.js";
import { query } from "./frozen/dump.mjs";

/** Takes the store's write lock, as another process would, and returns the function that frees it. */
function hold(home: string) {
  const db = new Libsql(join(home, "retinue.db"));
  onTestFinished(() => void db.close());
  db.exec("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
  return () => db.exec("COMMIT");
}

const waiting = (engine) => event(engine, "warning", ({ code }) => code === "store_held");

test("work waits for a store that is held, says so, sends nothing meanwhile, and then goes on", async () => {
  const held = latch();
  const { sim, home, engine, session } = await setup(
    ({ turn }) => (turn === 0 ? held.opened.then(() => callTool("read_file", { path: "a" })) : "ok"),
    { files: { a: "text" }, delegation: { max_concurrent_children: 2 } },
  );
  const stopped = await session.delegate({ goal: "stopped" }, { signal: AbortSignal.abort() });
  const result = session.delegate({ tasks: goals(6) });
  await sim.until(() => sim.open === 2);
  const free = hold(home);
  const resumed = session.resume(stopped.delegation_id);
  held.open();
  expect((await waiting(engine)).message).toMatch(/Waiting for the store.*Ctrl-Z/);
  expect(sim.total).toBeLessThanOrEqual(4);
  free();
  expect([(await result).counts.completed, (await resumed).counts.completed, sim.total]).toEqual([6, 1, 14]);
});

test("a call can be stopped while the store is held, and resumed afterwards", async () => {
  let answer = never;
  const { sim, home, session } = await setup(() => answer());
  const controller = new AbortController();
  const failure = session.delegate({ goal: "a" }, { signal: controller.signal }).catch((error) => error);
  await sim.until(() => sim.open === 1);
  const free = hold(home);
  controller.abort();
  const { code, message, delegationId } = await failure;
  expect([code, message]).toEqual(["store", expect.stringContaining("Another process holds it")]);
  free();
  answer = () => "ok";
  expect((await session.resume(delegationId)).counts.completed).toBe(1);
});

test("`stop` and `steer` say why they wait for a held store, and get through once it is free", async () => {
  const { sim, home, session } = await setup(never);
  const { subagent_ids } = await session.dispatch({ tasks: goals(2) });
  await sim.until(() => sim.open === 2);
  const program = `const db = new (require("libsql"))(process.argv[1]);
    db.exec("PRAGMA busy_timeout = 10000; BEGIN IMMEDIATE");
    console.log("held");
    setInterval(() => db, 1000);`;
  const holder = node(["-e", program, join(home, "retinue.db")]);
  await holder.until(({ stdout }) => stdout.includes("held"));
  const orders = [
    ["stop", subagent_ids[0]],
    ["steer", subagent_ids[1], "Be brief."],
  ].map((args) => startCli([...args, "--json", "--home", home]));
  const who = existsSync("/proc/locks") ? `process ${holder.child.pid}` : "another process";
  for (const { until, output } of orders) {
    await until(({ stderr }) => stderr.endsWith("\n"));
    expect(output.stderr).toMatch(new RegExp(`which ${who} has held.*while the store is locked.*kill ${process.pid}`));
  }
  holder.child.kill();
  const answers = await Promise.all(orders.map(async ({ done }) => JSON.parse((await done).stdout)));
  expect(answers).toMatchObject([{ stopped: true }, { status: "queued" }]);
});

test("`session.stop()` ends a call while the store is held", async () => {
  const { sim, home, session } = await setup(never);
  const failure = session.delegate({ goal: "a" }).catch((error) => error);
  await sim.until(() => sim.open === 1);
  const free = hold(home);
  await session.stop();
  expect(await failure).toMatchObject({ code: "store" });
  free();
});

test("a prune that is cut off leaves no part of a tree to be seen, and the next removes the rest", async () => {
  const { home, engine, session } = await setup(
    ({ goal, turn }) => (goal === "boss" && turn === 0 ? callTool("delegate_task", { tasks: goals(2) }) : "ok"),
    { delegation: { max_spawn_depth: 2 } },
  );
  await session.dispatch({ goal: "boss", role: "orchestrator" });
  await session.wait();
  const path = join(home, "retinue.db");
  const ids = query(path, "SELECT id FROM delegations").flat();
  const terms = { beforeMs: Date.now() + 1_000, unfinished: false, unacknowledged: true, dryRun: false };
  const cutOff = () => {
    throw new Error("cut off");
  };
  await expect(pruneRuns(home, terms, { judged: cutOff, warn: cutOff })).rejects.toThrow("cut off");
  expect([session.list(), ids.map((id) => engine.runs.find(id))]).toEqual([[], [undefined, undefined]]);

  await pruneRuns(home, { ...terms, beforeMs: 0 }, { judged: cutOff, warn: cutOff });
  const tables = query(path, "SELECT name FROM store.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  expect(tables.flat().filter((table) => query(path, `SELECT 1 FROM ${table}`).length > 0)).toEqual([]);
});
