import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { collect, statuses } from "../../engine/tree.js";
import {
  callTool,
  cli,
  event,
  folder,
  goals,
  jsonLines,
  latch,
  never,
  node,
  server,
  startCli,
} from "../../support/harness.js";
import { cable, client, fleet } from "./support.js";

const KEYED = { key_env: "LAB_KEY" };
const keyOf = (name: string) => ({ files: { ".env": `LAB_KEY=key-of-${name}-0001` } });

/**
 * Two children that have stored a turn on the worker `first`, and wait in their second request. That worker's answers
 * are held until `late` opens. The server tells workers apart by their keys.
 */
async function midway({ cabled = false, ...options } = {}) {
  const late = latch();
  const script = ({ turn, key }) => {
    if (turn === 0) return callTool("read_file", { path: "a" });
    return key.includes("first") ? late.opened.then(() => "from first") : "from second";
  };
  const parts = await fleet(script, {
    workers: 0,
    model: KEYED,
    files: { a: "text" },
    homeFiles: keyOf("engine").files,
    ...options,
  });
  const { sim, engine, session, redis, config } = parts;
  const wire = await cable(redis.port);
  const cluster = { ...config.cluster, ...(cabled && { redis_url: wire.url }) };
  const first = await parts.worker({ cluster }, keyOf("first"));
  const [ends, waits] = [collect(engine, "task:end"), collect(engine, "task:wait")];
  const done = session.delegate({ tasks: goals(2) });
  await sim.until(() => sim.requests.filter(({ turn }) => turn === 1).length === 2);
  const second = () => parts.worker({}, keyOf("second"));
  async function endsWith(summary: string) {
    const entry = { status: "completed", summary, attempt: 1, tool_trace: [{ target: "a" }] };
    const { results, delegation_id: id } = await done;
    expect(results).toMatchObject([entry, entry]);
    expect(ends.filter(({ delegation_id }) => delegation_id === id)).toHaveLength(2);
    expect(sim.requests.filter(({ turn, goal }) => turn === 0 && goal !== "next")).toHaveLength(2);
  }
  return { ...parts, first, second, late, wire, done, waits, endsWith };
}

test("a killed worker's children go on elsewhere from their stored turns", async () => {
  const { first, second, waits, endsWith } = await midway();
  first.child.kill("SIGKILL");
  await second();
  await endsWith("from second");
  expect(waits.map(({ reason }) => reason)).toEqual(["worker_lost", "worker_lost"]);
});

test("a frozen worker's late answers are dropped, and it serves again once it thaws", async () => {
  const held = latch();
  const late = latch();
  const script = ({ key, goal }) => {
    if (goal === "after") return "fresh";
    return key.includes("first") ? late.opened.then(() => "stale") : held.opened.then(() => "right");
  };
  const { sim, session, worker, engine } = await fleet(script, {
    workers: 0,
    model: KEYED,
    homeFiles: keyOf("engine").files,
  });
  const first = await worker({}, keyOf("first"));
  const turns = collect(engine, "task:turn");
  const done = session.delegate({ goal: "a" });
  await sim.until(() => sim.total === 1);
  first.child.kill("SIGSTOP");
  late.open();
  const second = await worker({}, keyOf("second"));
  await sim.until(() => sim.total === 2);

  // With the second worker draining, only the thawed one can run this, and its old reports come first.
  second.child.kill("SIGTERM");
  await second.until(({ stderr }) => stderr.includes("Draining"));
  first.child.kill("SIGCONT");
  expect((await session.delegate({ goal: "after" })).results).toMatchObject([{ summary: "fresh" }]);
  held.open();
  expect((await done).results).toMatchObject([{ status: "completed", summary: "right" }]);
  expect(turns).toHaveLength(2);
});

test("a worker that is cut off stops its children by itself, and loses them to another", async () => {
  const { sim, first, second, wire, endsWith, session, late } = await midway({ cabled: true });
  wire.cut();
  await sim.until(() => sim.open === 0);
  await first.until(({ stderr }) => stderr.includes("has let its children go"));
  const other = await second();
  await endsWith("from second");

  other.child.kill("SIGTERM");
  await other.done;
  wire.mend();
  late.open();
  expect((await session.delegate({ goal: "b" })).results).toMatchObject([{ summary: "from first" }]);
});

test("connections that drop and come back cost no request", async () => {
  const { sim, redis, late, endsWith, waits } = await midway({ cluster: { lock_seconds: 30 } });
  expect(await client(redis.url).client("KILL", "TYPE", "normal")).toBeGreaterThan(3);
  late.open();
  await endsWith("from first");
  expect({ requests: sim.total, waits }).toEqual({ requests: 4, waits: [] });
});

test("SIGTERM lets running children end, takes no more, and exits with 0", async () => {
  const { first, second, late, session, endsWith, waits } = await midway();
  first.child.kill("SIGTERM");
  await first.until(({ stderr }) => stderr.includes("Draining: 2 running"));
  const next = session.delegate({ goal: "next" });
  await second();
  expect((await next).results).toMatchObject([{ summary: "from second" }]);
  late.open();
  await endsWith("from first");
  expect({ code: (await first.done).code, waits }).toEqual({ code: 0, waits: [] });
});

test("a second signal hands the children over without waiting out their locks", async () => {
  const { first, second, endsWith } = await midway({ cluster: { lock_seconds: 600 } });
  await second();
  first.child.kill("SIGTERM");
  await first.until(({ stderr }) => stderr.includes("Draining"));
  first.child.kill("SIGTERM");
  await endsWith("from second");
  expect((await first.done).code).toBe(0);
});

test.each(["restarts empty", "is flushed", "restarts from an old snapshot"])(
  "no task is lost when Redis %s",
  async (how) => {
    const turns = new Map();
    const repeats = [];
    const script = ({ turn, goal }) => {
      if (turn < turns.get(goal)) repeats.push(goal);
      return { ...(turn < 2 ? callTool("read_file", { path: "a" }) : { text: goal }), latencyMs: 20 };
    };
    const { redis, engine, session } = await fleet(script, { workers: 2, files: { a: "text" } });
    const admin = client(redis.url);
    const ends = collect(engine, "task:end");
    engine.on("task:turn", ({ task_index }) =>
      turns.set(`task ${task_index}`, (turns.get(`task ${task_index}`) ?? 0) + 1),
    );
    const [early, half] = [20, 60].map((count) => event(engine, "task:end", undefined, count));
    const done = session.delegate({ tasks: goals(150) });
    await early;
    if (how.includes("snapshot")) await admin.save();
    await half;
    if (how === "is flushed") await admin.flushall();
    else await redis.kill().then(redis.start);

    const { results } = await done;
    expect(results).toMatchObject(goals(150).map(({ goal }) => ({ status: "completed", summary: goal })));
    expect(results.map(({ tool_trace }) => tool_trace.length)).toEqual(Array(150).fill(2));
    expect({ ends: ends.length, repeats }).toEqual({ ends: 150, repeats: [] });
  },
);

test("a long outage warns, then ends the call with its cause, and a resume finishes it", async () => {
  const { redis, engine, session, done, late, sim } = await midway({ cluster: { outage_seconds: 4 } });
  const warnings = collect(engine, "warning");
  await redis.kill();
  const cut = { status: "interrupted", error_code: "cluster_unreachable", error: expect.stringContaining(redis.url) };
  expect((await done).results).toMatchObject([cut, cut]);
  expect(warnings).toContainEqual({ code: "cluster_unreachable", message: expect.stringContaining("up to 4 s") });

  await redis.start();
  late.open();
  expect(statuses(await session.resume())).toEqual(["completed", "completed"]);
  expect(sim.requests.filter(({ turn }) => turn === 0)).toHaveLength(2);
});

test("a killed coordinator's children are stopped, and a resume goes on from their stored turns", async () => {
  let killed = false;
  const script = ({ turn }) => (turn === 0 ? callTool("terminal", { command: "echo once" }) : killed ? "ok" : never());
  const { home, sim, redis } = await fleet(script, { delegation: { toolsets: ["terminal"] }, cluster: { slots: 2 } });
  const cwd = folder();
  const run = startCli(["run", "-", "--home", home], { input: jsonLines(goals(4)), cwd });
  await sim.until(() => sim.requests.filter(({ turn }) => turn === 1).length === 2);
  run.child.kill("SIGKILL");
  await run.done;
  killed = true;

  const { code, stdout } = await cli(["resume", "--json", "--home", home], { cwd });
  expect({ code, completed: JSON.parse(stdout).counts.completed }).toEqual({ code: 0, completed: 4 });
  expect(sim.requests.filter(({ turn }) => turn === 0)).toHaveLength(4);
  await sim.until(() => sim.open === 0);
  expect(await client(redis.url).llen("retinue:default:children:wait")).toBe(0);
});

test("a stop ends children whose worker has died", async () => {
  const { first, session, done } = await midway();
  first.child.kill("SIGKILL");
  await session.stop();
  expect(statuses(await done)).toEqual(["interrupted", "interrupted"]);
});

test("a child that kills its thread on a worker fails alone", async () => {
  const deadly = fileURLToPath(new URL("../deadly.cjs", import.meta.url));
  const died = latch();
  const script = async ({ goal }) => {
    if (goal !== "culprit") return died.opened.then(() => goal);
    await sim.until(() => sim.total >= 6);
    return callTool("read_file", { path: "poison-exit" });
  };
  const { sim, session, engine, worker } = await fleet(script, { workers: 0, files: { "poison-exit": "text" } });
  await worker({}, { env: { NODE_OPTIONS: `--require ${JSON.stringify(deadly)}` } });
  engine.once("task:wait", () => died.open());
  const { results } = await session.delegate({ tasks: [...goals(5), { goal: "culprit" }] });
  expect(results.map(({ error_code }) => error_code)).toEqual([...Array(5).fill(undefined), "child_crashed"]);
});

test("children that back off can't be starved by those that wait for their worker", async () => {
  const other = await server();
  const script = () => (sim.total > 2 ? "ok" : { status: 500, headers: { "retry-after-ms": "500" } });
  const routeTask = ({ goal }) => (goal.startsWith("other") ? { base_url: other.url } : {});
  const { sim, engine, session, worker } = await fleet(script, {
    delegation: { max_concurrent_children: 2, backend: "two" },
    cluster: { slots: 2 },
    delegationProviders: [{ name: "two", routeTask }],
  });
  // It gives the fleet room that these children can't use.
  await worker({ delegation: { toolsets: [] } });
  const backingOff = event(engine, "task:retry", undefined, 2);
  const first = session.delegate({ tasks: goals(2) });
  await backingOff;
  const both = await Promise.all([first, session.delegate({ tasks: goals(4, "other") })]);
  expect(both.map(({ counts }) => counts.completed)).toEqual([2, 4]);
});

test("an engine with a fleet lets its process end once it is idle", async () => {
  const { home } = await fleet();
  const program = `const engine = await (await import("retinue")).createEngine({ home: ${JSON.stringify(home)} });
    console.log((await engine.session().delegate({ goal: "a" })).counts.completed);`;
  expect(await node(["--input-type=module", "-e", program]).done).toEqual({ code: 0, stdout: "1\n", stderr: "" });
});

test.each(["stream", "scripting"])(
  "a Redis that comes to forbid %s commands ends the call with its error",
  async (kind) => {
    const asked = latch();
    const { redis, session } = await fleet(() => asked.open() ?? never(), { cluster: { outage_seconds: 2 } });
    await session.dispatch({ goal: "keeps the engine connected" });
    await asked.opened;
    await client(redis.url).acl("SETUSER", "default", `-@${kind}`);
    const cut = { error_code: "cluster_unreachable", error: expect.stringContaining("Give its user the ACL rules") };
    expect((await session.delegate({ goal: "a" })).results).toMatchObject([cut]);
  },
);

test("a child whose last message Redis lost is started again", async () => {
  let asked = 0;
  const approve = async () => {
    if (++asked > 1) return true;
    workers[0].child.kill("SIGSTOP");
    // With its read cut off, the answer stays in the worker's inbox.
    await admin.client("KILL", "TYPE", "normal");
    const [id] = await admin.smembers("retinue:default:workers");
    const monitor = await admin.monitor();
    monitor.on("monitor", async (_, [command, inbox, ...rest]) => {
      if (command !== "xadd" || !inbox.endsWith(id) || !rest.join().includes("host_answer")) return;
      monitor.disconnect();
      await admin.del(inbox);
      workers[0].child.kill("SIGCONT");
    });
    return true;
  };
  const script = ({ turn, results }) => (turn === 0 ? callTool("terminal", { command: "echo ran" }) : results[0]);
  const options = { approve, delegation: { toolsets: ["terminal"] }, cluster: { lock_seconds: 5 } };
  const { redis, session, workers } = await fleet(script, options);
  const admin = client(redis.url);
  expect((await session.delegate({ goal: "a" })).results).toMatchObject([
    { status: "completed", summary: expect.stringContaining("stopped before this call began") },
  ]);
});

test("jobs that a worker declines reach another, whatever their clocks say", async () => {
  const clock = (offsetMs: number) => {
    const code = `const { now } = Date; Date.now = () => now() + ${offsetMs};`;
    return { env: { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(code)}` } };
  };
  const { session, worker } = await fleet(() => ({ text: "ok", latencyMs: 20 }), { workers: 0, cluster: { slots: 2 } });
  await Promise.all([worker({}, clock(-3_600_000)), worker({ delegation: { toolsets: [] } }, clock(3_600_000))]);
  expect((await session.delegate({ tasks: goals(10) })).counts.completed).toBe(10);
});
