// @ts-check
import { createEngine } from "retinue";
import { MODEL } from "../workload.mjs";
import { workloadOf } from "../workloads.mjs";

/** @type {(keyof import("../../../dist/index.js").EngineEvents)[]} */
const PROGRESS = [
  "delegation:start",
  "delegation:tasks",
  "delegation:end",
  "task:start",
  "task:turn",
  "task:tool",
  "task:retry",
  "task:fallback",
  "task:wait",
  "task:resume",
  "task:end",
];

/** @type {import("../runner.mjs").Runner} */
export async function run({ url, home, workspace, concurrency, long, apiMode }, goals, stop) {
  // A start, each turn, each tool call and an end.
  const eventsPerChild = 2 * workloadOf({ long }).TURNS + 1;
  const config = {
    model: { default: MODEL, base_url: url, api_mode: apiMode },
    delegation: { max_concurrent_children: concurrency },
  };
  const engine = await createEngine({ home, workspace, config });
  let events = 0;
  for (const name of PROGRESS) engine.on(name, () => events++);
  engine.on("warning", ({ message }) => console.error(message));
  try {
    const session = engine.session("bench");
    const call = session.delegate({ tasks: goals.map((goal) => ({ goal })) });
    if (stop) {
      await Promise.race([stop.asked, call]);
      await session.stop();
      // Closing the engine would close the sockets too, and hide a stop that had left them open.
      await stop.seen;
      const { counts } = await call;
      if (counts.interrupted !== goals.length) throw new Error(`The stop left ${JSON.stringify(counts)}.`);
      return [];
    }
    const { results, counts } = await call;
    if (events < counts.completed * eventsPerChild) throw new Error(`Only ${events} progress events came.`);
    return results.map(({ status, summary, error }) => (status === "completed" ? `${summary}` : `${status}: ${error}`));
  } finally {
    await engine.close();
  }
}
