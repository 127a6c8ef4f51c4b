import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { builtInProvider } from "../../src/routing/built-in-providers.js";
import { cli, folder, server } from "../support/harness.js";
import { hermes, OFFLINE, python, SIZES } from "./support.js";

const homeWith = (config: object, files = {}) =>
  folder({ "config.yaml": JSON.stringify({ ...OFFLINE, ...config }), ...files });
const run = (home: string) => cli(["run", "-", "--home", home], { cwd: folder(), input: "Asked by Retinue.\n" });

test("a home with every default of Hermes passes doctor, and runs with no warning", async () => {
  const sim = await server(() => "ok");
  const home = folder();
  await python(
    home,
    sim.url,
    `import yaml
from hermes_cli.config import DEFAULT_CONFIG, ensure_hermes_home, get_config_path
ensure_hermes_home()
model = {"provider": "custom", "default": "m", "base_url": sys.argv[1]}
get_config_path().write_text(yaml.safe_dump({**DEFAULT_CONFIG, "model": model}))`,
  );
  const doctor = await cli(["doctor", "--home", home]);
  expect(doctor.code, doctor.stdout).toBe(0);
  const { code, stderr } = await run(home);
  expect([code, sim.total]).toEqual([0, 1]);
  expect(stderr).not.toMatch(/warning/i);
});

const custom = (url: string) => ({ default: "m1", provider: "custom", base_url: url, ...SIZES });

test.each([
  ["model.api_base", (url) => [{ model: { default: "m1", provider: "custom", api_base: url, ...SIZES } }]],
  [
    "CUSTOM_BASE_URL",
    (url) => [{ model: { default: "m1", provider: "custom", ...SIZES } }, { ".env": `CUSTOM_BASE_URL=${url}\n` }],
  ],
  [
    "Hermes's toolsets and a depth of 0",
    (url) => [{ model: custom(url), delegation: { toolsets: ["terminal", "file", "web"], max_spawn_depth: 0 } }],
  ],
  [
    "an extra_body at the same address",
    (url) => [{ model: custom(url), custom_providers: [{ name: "lab", base_url: url, extra_body: { top_k: 7 } }] }],
    7,
  ],
])("with %s, Retinue asks the model that Hermes asks", async (_, settings, topK = undefined) => {
  const sim = await server(() => "ok");
  const home = homeWith(...settings(sim.url));
  await hermes(home, sim.url, ["-z", "Asked by Hermes."]);
  expect((await run(home)).code).toBe(0);
  const sentBy = (name) => sim.requests.find(({ goal }) => goal.includes(`Asked by ${name}.`)).body;
  for (const { model, top_k } of [sentBy("Hermes"), sentBy("Retinue")]) expect([model, top_k]).toEqual(["m1", topK]);
});

// A model that is only a name has no place for its size, which Hermes would look up before it asks. So it only resolves.
test("with a top-level provider and address, Retinue asks the model that Hermes resolves", async () => {
  const sim = await server(() => "ok");
  const home = homeWith({ model: "m1", provider: "custom", base_url: sim.url });
  const resolved = await python(
    home,
    sim.url,
    `from hermes_cli.config import load_config
from hermes_cli.runtime_provider import resolve_runtime_provider
print(load_config()["model"]["default"], resolve_runtime_provider()["base_url"])`,
  );
  expect((await run(home)).code).toBe(0);
  expect(resolved).toBe(`${sim.requests[0].model} ${sim.url}\n`);
});

test.each([
  ["a .managed file", { ".managed": "" }, {}],
  ["HERMES_MANAGED", {}, { HERMES_MANAGED: "true" }],
])("with %s, neither writes config.yaml", async (_, files, env) => {
  const { url } = await server();
  // Hermes wants the package manager to have made these.
  const folders = Object.fromEntries(["cron", "sessions", "logs", "memories"].map((name) => [`${name}/.keep`, ""]));
  const home = homeWith({ model: custom(url) }, { ...folders, ...files });
  const before = readFileSync(join(home, "config.yaml"), "utf8");
  const args = ["config", "set", "model.default", "m2"];
  expect((await hermes(home, url, args, env)).stderr).toMatch(/managed/);
  expect(await cli([...args, "--home", home], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/managed/i),
  });
  expect(readFileSync(join(home, "config.yaml"), "utf8")).toBe(before);
});

test("after `hermes profile use`, doctor and a run name the profile, and its home runs its model", async () => {
  const sim = await server(() => "ok");
  const home = homeWith({ model: custom(sim.url) });
  await hermes(home, sim.url, ["profile", "create", "coder", "--clone", "--no-alias"]);
  await hermes(home, sim.url, ["profile", "use", "coder"]);
  await hermes(home, sim.url, ["config", "set", "model.default", "coder-model"]);
  const advice = /active profile is "coder".*--home \S+profiles.coder/s;
  expect((await cli(["doctor", "--home", home])).stdout).toMatch(advice);
  expect((await run(home)).stderr).toMatch(advice);
  await run(join(home, "profiles/coder"));
  expect(sim.requests.map(({ model }) => model)).toEqual(["m1", "coder-model"]);
});

test("each provider for which Hermes takes a key is known, at the same host and with the same first variable", async () => {
  const printed = await python(
    folder(),
    (await server()).url,
    `import json
from hermes_cli.auth import PROVIDER_REGISTRY
keyed = {each.id: each for each in PROVIDER_REGISTRY.values() if each.auth_type == "api_key"}
print(json.dumps([[each.id, each.inference_base_url, each.api_key_env_vars[0]] for each in keyed.values()]))`,
  );
  const theirs = JSON.parse(printed);
  const hostOf = (url) => url && new URL(url).host;
  const ours = theirs.map(([name]) => {
    const provider = builtInProvider(name);
    return [name, hostOf(provider?.baseUrl), provider?.keyVariables[0]];
  });
  expect(theirs.length).toBeGreaterThanOrEqual(30);
  expect(ours).toEqual(theirs.map(([name, url, variable]) => [name, hostOf(url), variable]));
});
