import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it, onTestFinished } from "vitest";
import { delegating, orchestrator } from "../../engine/tree.js";
import { callTool, cli, event, folder, goals, latch, never, server, setup } from "../../support/harness.js";
import { follower, serving } from "./support.js";

const sum = (ticks, host: string, at: number) =>
  ticks.reduce((total, tick) => total + (tick[1] === host ? tick[at] : 0), 0);

describe("retinue serve", () => {
  it("refuses what lacks the token, comes from elsewhere, or is too large", async () => {
    const web = await serving(folder());
    const status = async (path: string, options = {}) => (await web.ask(path, options)).status;
    for (const path of ["/mcp", "/metrics", "/api/delegations", "/api/stop/deleg_00000000", "/other"]) {
      for (const authorization of ["", "Bearer wrong", `${web.authorization}x`, web.token]) {
        expect(await status(path, { headers: { authorization } })).toBe(401);
      }
    }
    for (const path of ["/", "/mcp", "/api/delegations"]) {
      for (const headers of [{ host: "localhost.example" }, { origin: "http://127.0.0.1:1" }, { origin: "null" }]) {
        expect(await status(path, { headers })).toBe(403);
      }
    }
    expect(await status("/api/delegations", { headers: { origin: web.origin } })).toBe(200);
    expect(await status("/mcp", { method: "POST", headers: { "content-length": 5e6 } })).toBe(413);
    const unstated = { "transfer-encoding": "chunked", "content-type": "application/json" };
    expect(await status("/mcp", { method: "POST", headers: unstated, body: " ".repeat(2 ** 22 + 1) })).toBe(413);
    expect(await status("/api/delegations/deleg_00000000")).toBe(404);
    expect(await status("/api/delegations/deleg_00000000?cursor=x")).toBe(400);
    expect(await status("/api/children/sa-0-00000000")).toBe(404);

    const page = await web.ask("/", { headers: { authorization: "" } });
    expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+';/);
    expect(page.text + web.output.stderr).not.toContain(web.token);
    const taken = await cli(["serve", "--home", folder(), "--port", new URL(web.origin).port]);
    expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining("--port") });
    const weak = await cli(["serve", "--home", folder()], { env: { RETINUE_TOKEN: "short" } });
    expect(weak).toMatchObject({ code: 2, stderr: expect.stringContaining("RETINUE_TOKEN") });
  });

  it("runs tasks over MCP, counts them, stops them, and suspends the rest at SIGTERM", async () => {
    const sim = await server(({ goal, turn }) => {
      if (goal.startsWith("slow")) return never();
      const tools = Array.from({ length: 40 }, (_, at) => ({ name: `made_up_${at}`, args: {} }));
      return turn === 0 ? { toolCalls: tools } : { text: `did ${goal}` };
    });
    const [home, token] = [folder(), "a-token-of-our-own-choosing"];
    const flags = ["--base-url", sim.url, "--model", "m", "--wait-seconds", "1"];
    const web = await serving(home, flags, { RETINUE_TOKEN: token });
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization: web.authorization } };
    await client.connect(new StreamableHTTPClientTransport(new URL(`${web.origin}/mcp`), { requestInit }));
    onTestFinished(() => client.close());
    const tasks = [...goals(2), ...goals(2, "slow")];
    const called = client.callTool({ name: "delegate_task", arguments: { tasks } });
    const id = /deleg_[0-9a-f]{8}/.exec(JSON.stringify(await called))?.[0] ?? "";
    const follow = follower(web, id);
    const { rows } = await follow(({ run }) => run.counts.completed === 2);

    const { text } = await web.ask("/metrics");
    expect(text).toContain('retinue_tasks_total{status="completed"} 2');
    expect(text).toContain("retinue_children_running 2\n");
    expect(text).toContain("retinue_children_waiting 0\n");
    expect(text).toMatch(/retinue_tokens_total\{model="\w+\/m",kind="output"\} [1-9]/);
    expect(text.match(/^retinue_tool_calls_total/gm)).toHaveLength(33);

    const slow = [...rows.values()].find(({ goal }) => goal === "slow 0");
    expect(await web.json(`/api/stop/${slow.id}`, "POST")).toEqual({ stopped: true });
    await follow(({ run }) => run.counts.interrupted === 1);
    web.child.kill("SIGTERM");
    const ended = await web.done;
    expect(ended.code).toBe(0);
    expect(ended.stdout + ended.stderr).not.toContain(token);
    const status = JSON.parse((await cli(["status", id, "--json", "--home", home])).stdout);
    expect(status).toMatchObject({ status: "suspended", pending: 1 });
  });

  it("follows another process's tree as it grows, is stopped, and is resumed", async () => {
    const [held, resumed] = [latch(), latch()];
    let rejections = 2;
    let stopped = false;
    const { sim, home, engine, session } = await setup(
      async ({ goal, turn }) => {
        if (goal === "lead") return turn === 0 ? delegating([{ goal: "held" }, { goal: "limited" }]) : "led";
        if (goal === "limited" && rejections-- > 0) return { status: 429, headers: { "retry-after-ms": "1" } };
        if (goal !== "held") return "done";
        if (turn === 0) return { ...callTool("list_files", {}), usage: { input: 70, output: 7, cost: 0.5 } };
        held.open();
        return stopped ? resumed.opened.then(() => "at last") : never();
      },
      { delegation: { max_spawn_depth: 2 } },
    );
    const web = await serving(home);
    const limited = event(engine, "task:end");
    const { delegation_id: id, subagent_ids } = await session.dispatch({ tasks: [orchestrator("lead")] });
    await Promise.all([held.opened, limited]);
    const follow = follower(web, id);
    const host = new URL(sim.url).host;
    const seen = await follow(({ ticks }) => sum(ticks, host, 2) === 3);
    const row = (goal: string) => [...seen.rows.values()].find((each) => each.goal === goal);
    await follow(() => row("held").requests === 1);
    expect(await web.json("/api/delegations")).toMatchObject([
      { id, status: "running", goal: "lead", session: "test" },
    ]);
    expect(row("held")).toMatchObject({ parent: subagent_ids[0], status: null, model: "sim", input: 70, cost: 0.5 });
    expect(row("limited")).toMatchObject({ status: "completed", requests: 3 });
    expect(row("limited").lastAt).toBeGreaterThanOrEqual(row("limited").startedAt);
    expect(row("limited").startedAt).toBeGreaterThanOrEqual(row("lead").startedAt);
    expect(sum(seen.ticks, host, 3)).toBe(2);

    expect(await web.json(`/api/stop/${id}`, "POST")).toEqual({ stopped: true });
    await follow(({ run }) => run.status === "interrupted");
    expect(row("held").status).toBe("interrupted");
    expect(sum(seen.ticks, host, 4)).toBe(0);
    const stoppedAt = seen.run.endedAt;
    expect(await web.json(`/api/stop/${id}`, "POST")).toEqual({ stopped: false });
    const { sent } = seen;
    expect((await follow()).sent).toBe(sent);

    stopped = true;
    const result = session.resume(id);
    await follow(() => row("held").status === null && row("held").startedAt !== null);
    resumed.open();
    await result;
    await follow(({ run }) => run.status === "completed");
    expect(seen.run.pauses).toEqual([[stoppedAt, expect.any(Number)]]);
    expect(seen.run.pauses[0][1]).toBeLessThanOrEqual(row("held").startedAt);
    const { blocks, next } = await web.json(`/api/children/${row("held").id}`);
    expect(blocks.map(({ kind }) => kind).slice(0, 3)).toEqual(["task", "call", "result"]);
    expect(blocks.at(-1)).toMatchObject({ kind: "model", text: "at last" });
    expect((await web.json(`/api/children/${row("held").id}?from=${next}`)).blocks).toEqual([]);
  });

  it("lists a run that is still running behind 50 newer ones", async () => {
    const { home, session } = await setup(({ goal }) => (goal === "held" ? never() : "done"));
    await session.dispatch({ goal: "held" });
    await Promise.all(Array.from({ length: 51 }, () => session.delegate({ goal: "quick" })));
    const runs = await (await serving(home)).json("/api/delegations");
    expect([runs.length, runs.at(-1).goal]).toEqual([51, "held"]);
  });

  it("counts a fallback's requests at its own endpoint", async () => {
    const spare = await server(() => "done");
    const { sim, home, session } = await setup(() => ({ status: 404 }), {
      delegation: { fallback_providers: [{ provider: "spare", model: "second" }] },
      config: { providers: { spare: { base_url: spare.url } } },
    });
    const { delegation_id } = await session.delegate({ goal: "one" });
    const { rows, ticks } = await follower(await serving(home), delegation_id)();
    expect([...rows.values()]).toMatchObject([{ status: "completed", provider: "spare", model: "second" }]);
    expect([sum(ticks, new URL(sim.url).host, 4), sum(ticks, new URL(spare.url).host, 2)]).toEqual([1, 1]);
  });

  it("counts the requests of a judge and of an escalated child where they went", async () => {
    const [strong, judge] = [await server(() => "right"), await server(() => '{"reason":"fine","passed":true}')];
    const { sim, home, session } = await setup(() => "wrong");
    const accept = {
      check: ({ summary }) => summary === "right",
      judge: { rubric: "Right?", route: { base_url: judge.url, model: "referee" } },
    };
    const options = { accept, escalateTo: [{ base_url: strong.url, model: "big" }] };
    const { delegation_id } = await session.delegate({ goal: "one" }, options);
    const { ticks } = await follower(await serving(home), delegation_id)();
    expect([sim, strong, judge].map(({ url }) => sum(ticks, new URL(url).host, 2))).toEqual([2, 1, 1]);
  });
});
