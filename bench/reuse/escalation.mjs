// @ts-check
// What a batch costs, and how much of it passes a check, on a cheap model, a strong one, and the two together.
import { createEngine } from "retinue";
import { startSimulator } from "../../dist/simulator/index.js";
import { printTable } from "../shared/report.mjs";
import { onStage } from "../shared/stage.mjs";

const TASKS = 1_000;
const USAGE = { input: 2_000, output: 400 };
/** @type {Record<string, number>} The share of tasks that each model gets right. */
const SKILL = { cheap: 0.7, strong: 0.98 };
const PRICING = { cheap: { input: 0.2, output: 1 }, strong: { input: 3, output: 15 } };

/** @type {Record<string, { model: string, escalateTo?: string, retries: number }>} */
const PLANS = {
  Cheap: { model: "cheap", retries: 0 },
  Strong: { model: "strong", retries: 0 },
  "Cheap, then strong": { model: "cheap", escalateTo: "strong", retries: 0 },
  "The same, with one retry on each": { model: "cheap", escalateTo: "strong", retries: 1 },
};

/**
 * Each task has a difficulty. So what the strong model gets wrong the cheap one does too, and a retry never helps.
 * @type {import("../../dist/simulator/index.js").Script}
 */
function script({ model, goal }) {
  const difficulty = Number(/\d+/.exec(goal)?.[0]) / TASKS;
  return { text: difficulty < SKILL[model] ? "right" : "wrong", usage: USAGE };
}

export async function escalation() {
  console.log(`\nescalation: ${TASKS} tasks with a check, on two simulated models whose prices differ 15 times\n`);
  const simulator = await startSimulator({ script, record: false });
  const config = {
    model: { default: "cheap", provider: "local" },
    providers: { local: { base_url: simulator.url, pricing: PRICING } },
  };
  const tasks = Array.from({ length: TASKS }, (_, at) => ({ goal: `Question ${at}` }));
  /** @type {import("../../dist/index.js").CheckFunction} */
  const check = ({ summary }) => summary === "right" || "That is wrong.";
  /** @type {Record<string, { passed: number, escalated: number, requests: number, costUsd: number }>} */
  const figures = {};
  await onStage(async ({ home, workspace }) => {
    const engine = await createEngine({ home, workspace, config });
    try {
      for (const [name, { model, escalateTo, retries }] of Object.entries(PLANS)) {
        const before = simulator.total;
        const options = { route: { model }, escalateTo, accept: { check, retries } };
        const { results, counts, cost_usd } = await engine.session("bench").delegate({ tasks }, options);
        if (
          cost_usd === null ||
          results.some(({ status, summary }) => (status === "completed") !== (summary === "right"))
        )
          throw new Error(`"${name}" has no cost, or an entry whose status does not follow from its answer.`);
        const escalated = results.filter((entry) => entry.escalated).length;
        figures[name] = { passed: counts.completed, escalated, requests: simulator.total - before, costUsd: cost_usd };
      }
    } finally {
      await engine.close();
    }
  }).finally(() => simulator.close());

  printTable(
    ["Models", "Passed", "Escalated", "Requests", "Cost", "Of the strong model's"],
    Object.entries(figures).map(([name, { passed, escalated, requests, costUsd }]) => [
      name,
      `${((100 * passed) / TASKS).toFixed(1)}%`,
      String(escalated),
      String(requests),
      `$${costUsd.toFixed(2)}`,
      `${((100 * costUsd) / figures.Strong.costUsd).toFixed(0)}%`,
    ]),
  );
  return figures;
}
