// @ts-check
// Compares routing a batch through a plugin with running that batch on the simulator. Exits with 1 if routing is slower.
// Usage: node bench/routing/main.mjs [tasks]
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { createEngine } from "retinue";
import { loadConfig } from "../../dist/config/config.js";
import { loadPlugins } from "../../dist/routing/plugins/load.js";
import { startSimulator } from "../../dist/simulator/index.js";

const count = Number(process.argv[2] ?? 10_000);
if (!Number.isSafeInteger(count) || count < 1) throw new Error("The number of tasks must be a whole number above 0.");
/** As many as the router keeps open. */
const OPEN_CALLS = 256;
const BACKENDS = { by_length: { small: "sim" }, tiers: { tiers: [{ name: "quick", description: "", model: "sim" }] } };
const PLACES = [
  { place: "in process", plugin: "by-length", isolation: "in_process" },
  { place: "JavaScript host", plugin: "by-length", isolation: "host" },
  { place: "Python host", plugin: "tiers", isolation: "host" },
];

const tasks = Array.from({ length: count }, (_, index) => ({ goal: `Task ${index}` }));
const home = mkdtempSync(join(tmpdir(), "retinue-bench-"));
cpSync(new URL("../../examples/plugins", import.meta.url), join(home, "plugins"), { recursive: true });

/** From the start of the host to the last route. @param {(typeof PLACES)[number]} where */
async function route({ plugin, isolation }) {
  const data = { delegation: { backends: BACKENDS }, plugins: { enabled: [plugin], isolation } };
  const config = loadConfig(home, { name: "bench", data });
  const start = performance.now();
  const { backends, close } = await loadPlugins(config, { warn: (_, message) => console.error(message) });
  const { section } = config.delegation;
  await pLimit(OPEN_CALLS).map(tasks, ({ goal }, index) =>
    backends[0].routeTask({ goal, context: null, index }, section),
  );
  const ms = performance.now() - start;
  await close();
  return ms;
}

/** The cheapest children that there are: one short reply each, with no delay, on the default backend. */
async function run() {
  const simulator = await startSimulator({ record: false, script: () => ({ text: "Done." }) });
  const config = { model: { default: "sim", base_url: simulator.url }, delegation: { max_concurrent_children: 200 } };
  const engine = await createEngine({ home, workspace: home, config });
  const start = performance.now();
  const { counts } = await engine.session().delegate({ tasks });
  const ms = performance.now() - start;
  await engine.close();
  await simulator.close();
  if (counts.completed !== count) throw new Error(`Not every task completed: ${JSON.stringify(counts)}`);
  return ms;
}

try {
  const running = await run();
  console.log(`Running ${count} tasks on the simulator: ${running.toFixed(0)} ms`);
  for (const where of PLACES) {
    const ms = await route(where);
    console.log(`Routing them, ${where.place}: ${ms.toFixed(0)} ms (${((100 * ms) / running).toFixed(0)}%)`);
    if (ms > running) process.exitCode = 1;
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}
