// @ts-check
// The coordinator, alone in a process so that the CPU is its own. Sends "ready". Each message is a number of tasks, which
// it runs in one waiting call, and answers with an Outcome.
import { on } from "node:events";
import { createEngine } from "retinue";
import { expectedAnswer, goalOf } from "../shared/workload.mjs";

/**
 * @typedef {object} Outcome
 * @property {number} wallMs
 * @property {number} cpuMs Of the whole process, with its threads.
 * @property {number} entries
 * @property {number} right Tasks with one `task:end`, and in their place a completed entry with the expected answer.
 * @property {string} [firstWrong]
 * @property {number} moves Times that a child lost its worker.
 * @property {number[][]} turnsAtMs For each task, when each `task:turn` came, by the clock that all processes share.
 */

/** @type {{ home: string, workspace: string, config: Record<string, unknown> }} */
const options = JSON.parse(process.argv[2] ?? "{}");
const engine = await createEngine(options);
/** @type {{ ends: number, turnsAtMs: number[] }[]} */
let seen = [];
let moves = 0;
engine.on("warning", ({ message }) => console.error(message));
engine.on("task:turn", ({ task_index }) => seen[task_index].turnsAtMs.push(Number(process.hrtime.bigint()) / 1e6));
engine.on("task:end", ({ task_index }) => seen[task_index].ends++);
engine.on("task:wait", ({ reason }) => reason === "worker_lost" && moves++);

process.on("disconnect", () => engine.close().finally(() => process.exit()));
process.send?.("ready");
for await (const [count] of on(process, "message")) {
  const outcome = await run(Number(count));
  if (process.connected) process.send?.(outcome);
}

/**
 * @param {number} count
 * @returns {Promise<Outcome>}
 */
async function run(count) {
  const tasks = Array.from({ length: count }, (_, child) => ({ goal: goalOf(child) }));
  seen = tasks.map(() => ({ ends: 0, turnsAtMs: [] }));
  moves = 0;
  const [began, idle] = [performance.now(), process.cpuUsage()];
  const { results } = await engine.session("bench").delegate({ tasks });
  const [wallMs, { user, system }] = [performance.now() - began, process.cpuUsage(idle)];
  const wrong = results.filter(
    ({ task_index, status, summary }, at) =>
      task_index !== at || status !== "completed" || summary !== expectedAnswer(at) || seen[at]?.ends !== 1,
  );
  return {
    wallMs,
    cpuMs: (user + system) / 1000,
    entries: results.length,
    right: results.length - wrong.length,
    firstWrong: JSON.stringify(wrong[0]),
    moves,
    turnsAtMs: seen.map(({ turnsAtMs }) => turnsAtMs),
  };
}
