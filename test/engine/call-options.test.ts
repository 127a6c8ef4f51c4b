import { expect, test } from "vitest";
import { bytesUnder, callTool, engineIn, server, setup } from "../support/harness.js";

const KEY = "sk-of-the-call-0123456789";
const HOME_KEY = "sk-of-the-home-0123456789";

/** A script that notes each request's model, key and tools. */
function noting(reply = (_request) => "done") {
  const seen = [];
  const script = (request) => {
    const { body, headers } = request;
    seen.push({ model: body.model, key: headers.authorization, tools: body.tools?.map((it) => it.function.name) });
    return reply(request);
  };
  return { seen, script };
}

test("route sets the default route of one call and its descendants", async () => {
  const { seen, script } = noting(() => (seen.length === 1 ? callTool("delegate_task", { goal: "below" }) : "done"));
  const { session } = await setup(script, { delegation: { model: "usual", max_spawn_depth: 2 } });
  await session.delegate({ goal: "above", role: "orchestrator" }, { route: { model: "big" } });
  await session.delegate({ goal: "next" });
  expect(seen.map(({ model }) => model)).toEqual(["big", "big", "big", "usual"]);
});

test("the configured key stays at its origin, and stays hidden", async () => {
  const [own, other] = [noting(), noting(() => `It is ${HOME_KEY}.`)];
  const [first, second] = [await server(own.script), await server(other.script)];
  const { session } = await setup(undefined, {
    delegation: { provider: "custom", base_url: first.url, api_key: HOME_KEY },
  });
  const { results } = await session.delegate({ goal: "a" }, { route: { base_url: second.url } });
  await session.delegate({ goal: "b" }, { route: { model: "big", base_url: null } });
  expect(other.seen).toMatchObject([{ key: undefined }]);
  expect(results[0].summary).toBe("It is [REDACTED].");
  expect(own.seen).toMatchObject([{ model: "big", key: `Bearer ${HOME_KEY}` }]);
});

test("a resume in another engine keeps the route and the toolsets", async () => {
  const { seen, script } = noting();
  const { session, engine, home, workspace, config } = await setup(script);
  const options = { route: { model: "big" }, toolsets: [], signal: AbortSignal.abort() };
  const { delegation_id } = await session.delegate({ goal: "a" }, options);
  await engine.close();
  await (await engineIn(home, { workspace, config })).session("test").resume(delegation_id);
  expect(seen).toMatchObject([{ model: "big", tools: undefined }]);
});

test("a route's keys are not stored: its engine remembers them, and another must be given them", async () => {
  const { seen, script } = noting();
  const { session, engine, home, workspace, config, sim } = await setup(script);
  const route = {
    base_url: `${sim.url}?key=${KEY}`,
    api_key: KEY,
    request_overrides: { extra_headers: { "x-tenant": "header-0123456789" } },
    fallback_providers: { model: "spare", base_url: sim.url, api_key: "spare-0123456789" },
  };
  const [{ subagent_id }] = (await session.delegate({ goal: "a" }, { route })).results;
  await session.continue(subagent_id, "more");
  await engine.close();
  const later = (await engineIn(home, { workspace, config })).session("test");
  await expect(later.continue(subagent_id, "more")).rejects.toMatchObject({ code: "missing_key" });
  await later.continue(subagent_id, "more", { route });
  expect(seen.map(({ key }) => key)).toEqual(Array(3).fill(`Bearer ${KEY}`));
  expect(bytesUnder(home)).not.toContain("-0123456789");
});

test("toolsets gives one call its tools, and a model's arguments can't", async () => {
  const { seen, script } = noting(() =>
    seen.length === 1 ? callTool("terminal", { command: "echo $((6*7))" }) : "done",
  );
  const { session, home } = await setup(script);
  await session.delegate({ goal: "a" }, { toolsets: ["terminal"] });
  expect(seen[0].tools).toContain("terminal");
  expect(bytesUnder(home)).toContain('"exit_code":0');
  for (const extra of [{ toolsets: ["terminal"] }, { route: { model: "big" } }]) {
    expect(await session.call({ goal: "b", ...extra })).toMatchObject({ error_code: "all_refused" });
  }
});

test.each([
  [
    { toolsets: ["wrte"] },
    'The options: toolsets names "wrte", which is not a toolset. Use read, write, terminal, docs,',
  ],
  [{ route: "big" }, "The options: route must be a mapping"],
  [{ route: { baseUrl: "http://127.0.0.1:1" } }, "route.baseUrl is not a key of a route. The nearest is base_url."],
  [{ route: { base_url: "nowhere" } }, "route.base_url must start with http://"],
  [{ route: { reasoning_effort: "lots" } }, "route.reasoning_effort is not a level."],
])("%j is refused", async (options, message) => {
  const { session } = await setup(undefined, { config: { mcp_servers: { docs: { command: "unused" } } } });
  await expect(session.dispatch({ goal: "a" }, options)).rejects.toThrow(message);
  expect(session.list()).toEqual([]);
});

test("an unknown option gives a warning that names the nearest", async () => {
  const { session, engine } = await setup(() => "done");
  const warnings = [];
  engine.on("warning", ({ code, message }) => warnings.push([code, message.replace(/.*nearest is /, "")]));
  const { counts } = await session.delegate({ goal: "a" }, { model: "x", toolset: [], maxTokens: 1, unset: undefined });
  expect(counts.completed).toBe(1);
  expect(warnings).toEqual(
    ["route: {model}.", "toolsets.", "budget: {max_tokens}."].map((it) => ["unknown_option", it]),
  );
});

test("a backend's parameter that is named like a control reaches it, and a model's filler does not", async () => {
  const { seen, script } = noting();
  const byMode = {
    name: "by_mode",
    taskParameters: () => ({ mode: { type: "string", enum: ["quick", "deep"] }, offset: { type: "integer" } }),
    routeTask: ({ mode = "plain", offset = "" }) => ({ model: `${mode}${offset}` }),
  };
  const { session } = await setup(script, { delegation: { backend: "by_mode" }, delegationProviders: [byMode] });
  await session.wait((await session.call({ goal: "a", mode: "deep" })).delegation_id);
  await session.delegate({ goal: "b", mode: "all", offset: 0, message: "unused" });
  await session.delegate({ tasks: [{ goal: "c", mode: "quick" }], mode: "all", offset: 0 });
  expect(seen.map(({ model }) => model)).toEqual(["deep", "plain0", "quick"]);
  expect(await session.call({ goal: "d", mode: "depe" })).toMatchObject({ error_code: "all_refused" });
  expect((await session.call({ tasks: [{ goal: "e" }], mode: "deep" })).error).toContain(
    "can't be given together with tasks",
  );
});
