import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { engineIn, folder, ROOT, server } from "../../support/harness.js";
import { HOSTS, PLACES, probeHome } from "./support.js";

async function sessionIn(home: string, config = {}) {
  const sim = await server(({ model }) => ({ text: `ran on ${model}` }));
  const engine = await engineIn(home, { config: { model: { default: "parent", base_url: sim.url }, ...config } });
  return engine.session("test");
}

function exampleHome() {
  const home = folder();
  cpSync(join(ROOT, "examples/plugins"), join(home, "plugins"), { recursive: true });
  return home;
}

const outcomes = ({ results }) => results.map(({ summary, error }) => summary ?? error);

test.each(PLACES)("a plugin in $where shapes the tool, and routes or refuses each task", async (place) => {
  const session = await sessionIn(probeHome(place));
  expect(session.tool.parameters.properties.tasks.items.properties.size).toEqual({ enum: ["s", "l"] });
  expect(session.tool.description).toMatch(/Set size\.$/);
  const tasks = ["later", "default", "list", "refuse", "throw", "text", "function"].map((goal) => ({ goal }));
  const result = await session.delegate({ tasks });
  expect(outcomes(result)).toEqual([
    "ran on later",
    "ran on usual",
    "ran on parent",
    expect.stringContaining("Send it again, shorter."),
    expect.stringContaining("boom"),
    expect.stringContaining("not a route"),
    expect.stringContaining("not plain JSON"),
  ]);
  expect(result.results[2].route).toMatchObject({ backend: "probe", label: "default" });
  expect(result.results[3]).toMatchObject({ error_code: "route_refused", route: { backend: "probe", refused: true } });
});

test.each(HOSTS)("the call after $where dies runs", async (place) => {
  const session = await sessionIn(probeHome(place));
  const first = await session.delegate({ tasks: [{ goal: "default" }, { goal: "exit" }] });
  expect(outcomes(first)).toEqual(["ran on usual", expect.stringContaining("exited with code 3")]);
  expect(outcomes(await session.delegate({ tasks: [{ goal: "later" }] }))).toEqual(["ran on later"]);
});

test("the JavaScript example routes by length", async () => {
  const session = await sessionIn(exampleHome(), {
    plugins: { enabled: ["by-length"] },
    delegation: { backend: "by_length", backends: { by_length: { small: "s", large: "l", threshold: 10 } } },
  });
  const tasks = [{ goal: "short" }, { goal: "a good deal longer" }, { goal: "short", size: "large" }];
  expect(outcomes(await session.delegate({ tasks }))).toEqual(["ran on s", "ran on l", "ran on l"]);
});

test("the Python example routes by tier", async () => {
  const tiers = [{ name: "quick", description: "Lookups.", model: "q" }];
  const session = await sessionIn(exampleHome(), {
    plugins: { enabled: ["tiers"] },
    delegation: { backend: "tiers", backends: { tiers: { tiers } } },
  });
  const tasks = [{ goal: "a", tier: "quick" }, { goal: "b" }, { goal: "c", tier: "slow" }];
  expect(outcomes(await session.delegate({ tasks }))).toEqual([
    "ran on q",
    "ran on parent",
    expect.stringContaining("quick"),
  ]);
});
