// Reuse wherever a call can be made, and whatever has become of the first run.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished } from "vitest";
import { fill, load } from "../../store/frozen/dump.mjs";
import { filesOf } from "../../store/frozen/world.mjs";
import {
  callTool,
  cli,
  engineIn,
  folder,
  goals,
  jsonLines,
  latch,
  never,
  ROOT,
  server,
  setup,
  write,
} from "../../support/harness.js";

const REUSE = { reuse: true };
const reader = ({ turn, goal, results }) => (turn === 0 ? callTool("read_file", { path: goal }) : results[0]);
const files = { a: "1", b: "1" };
const tasks = [{ goal: "a" }, { goal: "b" }];
const brief = (entries) => entries.map(({ summary, reused_from }) => [summary, reused_from !== undefined]);
const A_CHANGED = [
  ["2", false],
  ["1", true],
];

async function commandLine(homeFiles = {}) {
  const sim = await server(reader);
  const [home, workspace] = [folder(homeFiles), folder(files)];
  const args = ["--home", home, "--workspace", workspace, "--model", "m", "--base-url", sim.url];
  const run = (...flags) => cli(["run", "-", "--json", ...args, ...flags], { input: jsonLines(tasks) });
  return { sim, home, workspace, args, run };
}

it("completes a background unit of reused answers, and one that has both kinds", async () => {
  const { session, workspace } = await setup(reader, { files, delegation: { independent_completions: true } });
  await session.delegate({ tasks });
  await session.delegate({ tasks: [tasks[1], tasks[1]] });
  write(workspace, { a: "2" });
  const grouped = [...tasks.map((task) => ({ ...task, group: "mixed" })), { goal: "b", group: "old" }];
  await session.dispatch({ tasks: grouped }, REUSE);
  const units = {};
  for await (const { group, results } of session.completions()) {
    units[group] = brief(results);
    if (Object.keys(units).length === 2) break;
  }
  expect(units).toEqual({ mixed: A_CHANGED, old: [["1", true]] });
});

it("reuses over MCP", async () => {
  const { sim, workspace, args } = await commandLine({ "config.yaml": "delegation: {reuse: true}" });
  const client = new Client({ name: "test", version: "1" });
  const command = { command: process.execPath, args: [join(ROOT, "dist/cli/main.js"), "mcp", ...args] };
  await client.connect(new StdioClientTransport({ ...command, stderr: "ignore" }));
  onTestFinished(() => client.close());
  const call = async () => (await client.callTool({ name: "delegate_task", arguments: { tasks } })).structuredContent;
  await call();
  write(workspace, { a: "2" });
  expect([(await call()).results.map(({ summary }) => summary), sim.total]).toEqual([["2", "1"], 6]);
});

it("counts in a dry run what the run then reuses, and advises a run that does not ask", async () => {
  const { sim, workspace, run } = await commandLine();
  const reused = async (...flags) => JSON.parse((await run(...flags)).stdout).reused;
  expect(await reused("--dry-run", "--reuse")).toBe(0);
  expect((await run()).stderr).not.toContain("--reuse");
  write(workspace, { a: "2" });
  expect([await reused("--dry-run"), await reused("--dry-run", "--reuse"), sim.total]).toEqual([0, 1, 4]);
  expect([await reused("--reuse"), sim.total]).toEqual([1, 6]);
  expect((await run()).stderr.match(/Add --reuse/g)).toHaveLength(1);
});

it("goes on reusing, and noticing changes, once the first run has been pruned", async () => {
  const { session, home, workspace } = await setup(reader, { files });
  const first = await session.delegate({ tasks });
  await session.delegate({ tasks }, REUSE);
  load(
    join(home, "retinue.db"),
    `UPDATE delegations SET created_at = 1, ended_at = 2 WHERE id = '${first.delegation_id}'`,
  );
  const { stdout } = await cli(["prune", "--older-than", "1d", "--json", "--home", home]);
  expect(JSON.parse(stdout).pruned).toEqual([first.delegation_id]);
  write(workspace, { a: "2" });
  const { results } = await session.delegate({ tasks }, REUSE);
  expect([brief(results), results[1].reused_from]).toEqual([A_CHANGED, first.results[1].subagent_id]);
});

it("takes on a resume what has been answered since, and no answer twice", async () => {
  let [count, holds] = [0, false];
  const { session, sim } = await setup(() => (holds ? never() : `sample ${count++}`), {
    delegation: { max_concurrent_children: 1 },
  });
  const same = (size) => Array(size).fill({ goal: "same" });
  await session.delegate({ tasks: same(1) });
  holds = true;
  const { delegation_id } = await session.dispatch({ tasks: [{ goal: "hold" }, ...same(3)] }, REUSE);
  await sim.until(() => sim.total === 2);
  await session.stop();
  holds = false;
  await session.delegate({ tasks: same(2) }, REUSE);
  expect(brief((await session.resume(delegation_id)).results)).toEqual([
    ["sample 2", false],
    ["sample 0", true],
    ["sample 1", true],
    ["sample 3", false],
  ]);
});

it("runs an orchestrator again, and only those of its leaves that read a changed file", async () => {
  const script = (request) => {
    if (request.goal !== "lead") return reader(request);
    if (request.turn === 0) return callTool("delegate_task", { tasks });
    return JSON.parse(request.results[0])
      .results.map(({ summary }) => summary)
      .join();
  };
  const { session, sim, workspace } = await setup(script, { files, delegation: { max_spawn_depth: 2 } });
  const run = () => session.delegate({ tasks: [{ goal: "lead", role: "orchestrator" }] }, REUSE);
  await run();
  write(workspace, { a: "2" });
  expect(brief((await run()).results)).toEqual([["2,1", false]]);
  expect(sim.requests.slice(6).map(({ goal }) => goal)).toEqual(["lead", "a", "a", "lead"]);
});

it("reuses in a new engine whose key has been rotated", async () => {
  const { engine, session, home, workspace, config, sim } = await setup(reader, {
    files,
    model: { api_key: "the-old-key" },
  });
  await session.delegate({ tasks });
  await engine.close();
  const model = { ...config.model, api_key: "the-new-key" };
  const next = await engineIn(home, { workspace, config: { ...config, model } });
  expect([(await next.session("next").delegate({ tasks }, REUSE)).reused, sim.total]).toEqual([2, 4]);
});

it("opens a store of format 1, takes none of its answers, and reuses those that it gets from then on", async () => {
  const sim = await server();
  const root = folder(filesOf(sim.url));
  const [home, workspace] = [join(root, "home"), join(root, "workspace")];
  const dump = readFileSync(join(ROOT, "test/store/frozen/format-1.sql"), "utf8");
  load(join(home, "retinue.db"), fill(dump, { url: sim.url, folder: root }));
  const old = [...dump.matchAll(/"goal":("[^"\\']+")/g)].map(([, goal]) => ({ goal: JSON.parse(goal) }));
  const session = (await engineIn(home, { workspace, config: { delegation: { backend: "default" } } })).session("test");
  const run = () => session.delegate({ tasks: old }, REUSE);
  expect(old.length).toBeGreaterThan(5);
  expect([(await run()).reused, (await run()).reused]).toEqual([0, old.length]);
});

it("stops while answers are being looked up, sends nothing, and finds them on a resume", async () => {
  const { session, sim } = await setup();
  const checking = latch<AbortSignal>();
  let holds = false;
  const check = (_entry, { signal }) => {
    if (!holds) return true;
    checking.open(signal);
    return never();
  };
  const input = { tasks: goals(600) };
  await session.delegate(input, { accept: { check } });
  holds = true;
  const stop = new AbortController();
  const second = session.delegate(input, { accept: { check }, reuse: true, signal: stop.signal });
  const signal = await checking.opened;
  stop.abort();
  const { delegation_id, counts, reused } = await second;
  expect([counts.interrupted, reused, signal.aborted]).toEqual([600, 0, true]);
  holds = false;
  expect([(await session.resume(delegation_id, { accept: { check } })).reused, sim.total]).toEqual([600, 600]);
});
