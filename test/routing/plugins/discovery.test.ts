import { describe, expect, test } from "vitest";
import { loadConfig } from "../../../src/config/config.js";
import { discoverPlugins } from "../../../src/routing/plugins/discover.js";
import { folder } from "../../support/harness.js";
import { loadFiles, plugin } from "./support.js";

const adds = (name: string) => `ctx.registerDelegationProvider({ name: "${name}", routeTask: () => ({}) })`;
const registers = (body: string) => `export async function register(ctx) { ${body} }`;
const simple = (key: string, manifest?: string) => plugin(key, "index.mjs", registers(adds(key)), manifest);

test("lists plugins by key without running them", () => {
  const home = folder({
    ...plugin("b", "index.mjs", "process.exit(1)", "name: bee\nversion: 2\ndescription: Buzzes.\nwhatever: 1"),
    ...plugin("routing/deep", "__init__.py", ""),
    ...simple("a"),
    ...simple("__pycache__"),
    ...simple("too/deep/down"),
    "plugins/c/plugin.yml": "name: [",
    "plugins/d/plugin.yaml": "name: d",
    "plugins/notes.txt": "",
  });
  const data = { plugins: { enabled: ["bee", "routing/deep", "c", "d"], disabled: ["deep"] } };
  expect(discoverPlugins(loadConfig(home, { name: "test", data }))).toMatchObject([
    { key: "a", name: "a", status: "not_enabled", language: "javascript", source: "user" },
    { key: "b", name: "bee", version: "2", description: "Buzzes.", status: "loaded" },
    { key: "c", status: "failed", error: expect.stringContaining("plugin.yml:1: this is not valid YAML") },
    { key: "d", status: "failed", error: expect.stringContaining("has no code. Add one of index.mjs") },
    { key: "routing/deep", name: "deep", status: "disabled", language: "python" },
  ]);
});

test("loads only what is enabled, each after what it requires", async () => {
  const files = {
    ...simple("a", "requires_plugins: [{id: sea}]\nrequires_hermes: '>=99'"),
    ...simple("b"),
    ...simple("c", "name: sea\nrequires_plugins: [x/d]"),
    ...simple("x/d"),
    ...simple("off", "kind: backend"),
    ...simple("vetoed"),
  };
  const { names, warnings } = await loadFiles(files, {
    enabled: ["a", "b", "sea", "x/d", "vetoed"],
    disabled: "vetoed",
  });
  expect(names).toEqual(["b", "x/d", "c", "a"]);
  expect(warnings).toEqual([]);
});

test("warns of an unknown isolation, a missing plugin and a circle, and loads the rest", async () => {
  const files = { ...simple("a", "requires_plugins: [b, absent]"), ...simple("b", "requires_plugins: [a]") };
  const { names, warnings } = await loadFiles(files, { enabled: ["a", "b", "../ghost"], isolation: "vm" });
  expect(names).toEqual(["a", "b"]);
  expect(warnings).toEqual([
    expect.stringContaining("config.yaml:1: plugins.isolation is neither in_process nor host"),
    expect.stringContaining("'../ghost', which is not installed"),
    expect.stringContaining("'a' requires 'absent'"),
    expect.stringContaining("require each other"),
  ]);
});

describe.each(["in_process", "host"])("under %s", (isolation) => {
  test("takes register from a module of either kind, named or as the default", async () => {
    const files = {
      ...plugin("a", "index.js", registers(`await null; ${adds("a")}`)),
      ...plugin("b", "index.mjs", `export default (ctx) => ${adds("b")}`),
      ...plugin("c", "index.js", `module.exports = { register: (ctx) => ${adds("c")} }`),
      ...plugin("d", "index.js", `module.exports = (ctx) => ${adds("d")}`),
      ...plugin("e", "index.mjs", `export default { register: (ctx) => ${adds("e")} }`),
    };
    expect((await loadFiles(files, { enabled: [..."abcde"], isolation })).names).toEqual([..."abcde"]);
  });

  test("a broken plugin registers nothing and is reported, and the others load", async () => {
    const broken = {
      a: [registers(`${adds("half")}; throw new Error("boom")`), "boom"],
      b: ["export const nothing = 1", "exports no function register(ctx)"],
      c: [registers(`ctx.registerDelegationProvider({ name: "c" })`), "'c' has no routeTask"],
      d: [registers(`ctx.registerDelegationProvider({ routeTask() {} })`), "has no name"],
      e: [registers("ctx.registerDelegationProvider(class {})"), "Pass an instance"],
      f: [registers(`ctx.registerCommand("f")`), "registerCommand takes a name"],
      g: [registers(`${adds("late")}; await new Promise(() => {})`), "did not load within 1 s"],
      ...(isolation === "host" && { h: ["process.exit(4)", "exited with code 4"], i: ["for (;;);", "within 1 s"] }),
    };
    const files = Object.entries(broken).map(([key, [code]]) => plugin(key, "index.mjs", code));
    const plugins = { enabled: [...Object.keys(broken), "z"], isolation, load_timeout_seconds: 1 };
    const { names, reports, warnings } = await loadFiles(Object.assign(simple("z"), ...files), plugins);
    expect(names).toEqual(["z"]);
    expect(warnings).toHaveLength(files.length);
    for (const [at, [key, [, cause]]] of Object.entries(broken).entries()) {
      expect(reports[at]).toMatchObject({ status: "failed", error: expect.stringContaining(cause) });
      expect(warnings[at]).toContain(`retinue plugins disable ${key}`);
    }
  });
});

test("a frozen provider has settings, and one with private fields keeps them", async () => {
  const code = registers(`
    ctx.registerDelegationProvider(Object.freeze({ name: "a", routeTask(_, config) { return this.settings(config) } }));
    ctx.registerDelegationProvider(new (class { #model = "own"; name = "b"; routeTask() { return { model: this.#model } } })());`);
  const { backends } = await loadFiles(plugin("p", "index.mjs", code), { enabled: ["p"] });
  const config = { backends: { a: { model: "set" } } };
  expect(backends.map((backend) => backend.routeTask({}, config))).toEqual([{ model: "set" }, { model: "own" }]);
});
