import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { routed, sentFor } from "../routing/support.js";
import { cli, engineIn, folder, server } from "../support/harness.js";

async function runIn(config, files = {}) {
  const engine = await engineIn(folder({ "config.yaml": stringify(config), ...files }), { workspace: folder() });
  const warnings: string[] = [];
  engine.on("warning", ({ message }) => warnings.push(message));
  const { results } = await engine.session().delegate({ goal: "hi" });
  return { warnings, status: results[0].status };
}

test.each([
  ["a top-level address", (url) => [{ model: "m1", provider: "custom", base_url: url }]],
  ["a top-level api_base", (url) => [{ model: "m1", api_base: url }]],
  ["model.api_base and model.name", (url) => [{ model: { name: "m1", provider: "custom", api_base: url } }]],
  ["a stale top level", (url) => [{ model: { default: "m1", base_url: url }, provider: "lab" }]],
  [
    "CUSTOM_BASE_URL",
    (url) => [{ model: { default: "m1", provider: "custom" } }, { ".env": `CUSTOM_BASE_URL=${url}` }],
  ],
  ["a depth of 0", (url) => [{ model: { default: "m1", base_url: url }, delegation: { max_spawn_depth: 0 } }]],
])("a config with %s runs in silence", async (_, home) => {
  const sim = await server();
  expect(await runIn(...home(sim.url))).toEqual({ warnings: [], status: "completed" });
  expect(sim.requests).toMatchObject([{ model: "m1" }]);
});

test("Hermes's file toolset reads and writes, and one that we lack warns", async () => {
  const sim = await server();
  const model = { default: "m", base_url: sim.url };
  const { warnings } = await runIn({ model, delegation: { toolsets: ["terminal", "file", "web"] } });
  expect(warnings.filter((text) => text.includes("toolsets"))).toEqual([expect.stringContaining('"web"')]);
  const tools = sim.requests[0].body.tools.map((tool) => tool.function.name);
  expect(tools).toEqual(expect.arrayContaining(["terminal", "read_file", "write_file"]));
  await expect(runIn({ model, delegation: { toolsets: ["wrte"] } })).rejects.toThrow("not a toolset");
});

test("Hermes's own keys are silent, a slip gets a hint, and a key like no other gets none", async () => {
  const model = { default: "m", base_url: (await server()).url, context_length: 9, max_token: 5, colour: "red" };
  const { warnings } = await runIn({ model, delegation: { inherit_mcp_toolsets: true, subagent_auto_approve: false } });
  expect(warnings).toEqual([
    expect.stringMatching(/model\.max_token is not .* The nearest is max_tokens\.$/),
    expect.stringMatching(/model\.colour is not a setting, and is ignored\.$/),
  ]);
});

test.each([
  [".managed exists", { ".managed": "" }, {}],
  ["HERMES_MANAGED is set", {}, { HERMES_MANAGED: "nix" }],
])("config.yaml is not written when %s", async (sign, files, env) => {
  const home = folder({ "config.yaml": "model: a\n", ...files });
  const { code, stderr } = await cli(["config", "set", "model", "b", "--home", home], { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining(sign)]);
  expect(readFileSync(join(home, "config.yaml"), "utf8")).toBe("model: a\n");
});

test("a run and doctor name Hermes's active profile, and how to use it", async () => {
  const config = { model: { default: "m", base_url: (await server()).url } };
  const files = { active_profile: "coder\n", "profiles/coder/config.yaml": stringify(config) };
  const advice = /active profile is "coder".*--home \S+profiles.coder/s;
  expect((await runIn(config, files)).warnings).toEqual([expect.stringMatching(advice)]);
  const home = folder({ "config.yaml": stringify(config), ...files });
  expect((await cli(["doctor", "--home", home])).stdout).toMatch(advice);
  expect((await cli(["doctor", "--home", join(home, "profiles/coder")])).code).toBe(0);
});

test("a bare address gets the extra_body of the entry there that fits its model", async () => {
  const sim = await server();
  const custom_providers = [
    { name: "elsewhere", base_url: `${sim.url}/other`, extra_body: { top_k: 1 } },
    { name: "any", base_url: `${sim.url}/`, extra_body: { top_k: 2 } },
    { name: "some", base_url: sim.url, model: "a", models: { b: {} }, extra_body: { top_k: 3 } },
  ];
  const { run } = await routed({ model: { default: "m", provider: "custom", base_url: sim.url }, custom_providers });
  await run({}, { model: "a" }, { model: "b" }, { request_overrides: { top_k: 4 } });
  expect([0, 1, 2, 3].map((index) => sentFor(sim, index).body.top_k)).toEqual([2, 3, 3, 4]);
});

test("each provider reads its own variables", async () => {
  const sim = await server();
  const names =
    "azure-foundry alibaba-coding-plan cerebras deepinfra gmi kilocode minimax-cn novita stepfun together upstage xiaomi";
  const rows = [
    ...names.split(" ").map((name) => [name, name.toUpperCase().replaceAll("-", "_")]),
    ["kimi-cn", "KIMI_CN"],
    ["tencent", "TOKENHUB"],
    ["arcee", "ARCEE", "ARCEEAI"],
  ];
  const lines = rows.map(([name, url, key = url]) => `${url}_BASE_URL=${sim.url}\n${key}_API_KEY=key-of-${name}\n`);
  const { run } = await routed({}, { ".env": lines.join("") });
  await run(...rows.map(([provider]) => ({ provider, model: "m" })));
  expect(rows.map((_, index) => sentFor(sim, index).key)).toEqual(rows.map(([name]) => `key-of-${name}`));
});

test("Azure's key goes to the address under model and to no other, on the model's protocol", async () => {
  const [sim, other] = [await server(), await server()];
  const model = { default: "gpt-5-mini", provider: "azure-foundry", base_url: sim.url };
  const { run } = await routed({ model }, { ".env": "AZURE_FOUNDRY_API_KEY=azure-key-1" });
  const results = await run({}, { model: "gpt-4o" }, { provider: "azure", base_url: other.url });
  expect([sentFor(sim, 0).key, "input" in sentFor(sim, 0).body]).toEqual(["azure-key-1", true]);
  expect(["messages" in sentFor(sim, 1).body, results[2].error_code]).toEqual([true, "key_origin"]);
});

test("Copilot gets its own token and no other of GitHub's, on the model's protocol", async () => {
  const sim = await server();
  const env = `COPILOT_API_BASE_URL=${sim.url}\nGITHUB_TOKEN=for-git\n`;
  const { run } = await routed({}, { ".env": `${env}COPILOT_GITHUB_TOKEN=gho_copilot\n` });
  const models = ["gpt-5.2", "gpt-5-mini", "gpt-4.1", "claude-sonnet-4.5"];
  await run(...models.map((model) => ({ provider: "copilot", model })));
  expect(models.map((_, index) => "input" in sentFor(sim, index).body)).toEqual([true, false, false, false]);
  expect(sentFor(sim, 0).key).toBe("gho_copilot");
  const without = await routed({}, { ".env": env });
  await expect(without.run({ provider: "copilot", model: "gpt-4.1" })).rejects.toThrow("COPILOT_GITHUB_TOKEN");
});

test("a secondary provider's key does not contest the choice of provider", async () => {
  const sim = await server();
  const env = `DEEPSEEK_API_KEY=first-key\nDEEPSEEK_BASE_URL=${sim.url}\nTOGETHER_API_KEY=other\nTOGETHER_BASE_URL=${sim.url}`;
  await runIn({ model: "m" }, { ".env": env });
  expect(sim.requests).toMatchObject([{ key: "first-key" }]);
});

test.each(["together", "azure"])("a user's own keyless provider named %s needs no key", async (name) => {
  const sim = await server();
  const config = { model: { default: "m", provider: name }, providers: { [name]: { base_url: sim.url } } };
  const engine = await engineIn(folder(), { config });
  expect((await engine.session().delegate({ goal: "a" })).results).toMatchObject([{ status: "completed" }]);
});
