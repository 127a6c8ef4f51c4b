// @ts-check
// The simulated bill for many tasks that share a long context, under each vendor's published cache rules.
// `--before DIR` adds a column for another built checkout.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { createEngine } from "retinue";
import { startSimulator } from "../../dist/simulator/index.js";
import { printTable } from "../shared/report.mjs";
import { onStage } from "../shared/stage.mjs";

const { values } = parseArgs({
  options: { before: { type: "string" }, tasks: { type: "string", default: "2000" }, only: { type: "string" } },
});
const TASKS = Number(values.tasks);
const CONTEXT = "A clause of the policy. ".repeat(2_000);
const TICKET = "The customer writes again. ".repeat(15);
const ANSWER = "Word ".repeat(40);
const AT_ONCE = 200;
const FIRST_TOKEN_MS = 1_000;
/** USD per million tokens, for every vendor, so that only the rules differ. */
const PRICE = { input: 1, cachedInput: 0.1, output: 5 };
/** The cache's clock moves on by this much for each batch. */
const BATCH_MS = 20 * 60_000;

/**
 * `write` is the cheapest write that lasts long enough, directly and in batches. One machine's cache serves `perMinute`
 * requests, and `step` is the spacing of its entries in tokens.
 * @type {Record<string, { model: object, write: [number, number], perMinute?: number, step?: number }>}
 */
const VENDORS = {
  Claude: { model: { default: "claude-sonnet-5", api_mode: "anthropic_messages" }, write: [1.25, 2] },
  "GPT-5.6": { model: { default: "gpt-5.6", provider: "openai", api_mode: "codex_responses" }, write: [1.25, 1.25] },
  "GPT-5": {
    model: { default: "gpt-5", provider: "openai", api_mode: "chat_completions" },
    write: [1, 1],
    perMinute: 15,
    step: 128,
  },
};

/**
 * @param {typeof createEngine} create
 * @param {object} model
 * @param {boolean} batch
 */
async function billOf(create, model, batch) {
  /** @type {() => number} */
  const now = () => Date.now() + simulator.batches.length * BATCH_MS;
  const simulator = await startSimulator({
    script: () => ANSWER,
    latencyMs: FIRST_TOKEN_MS,
    record: false,
    cache: { price: PRICE, now },
  });
  const config = {
    model: { ...model, base_url: simulator.url, api_key: "key" },
    delegation: { max_concurrent_children: AT_ONCE },
  };
  const tasks = Array.from({ length: TASKS }, (_, at) => ({ goal: `${at}: ${TICKET}` }));
  return onStage(async ({ home, workspace }) => {
    const engine = await create({ home, workspace, config });
    try {
      const startedAt = performance.now();
      const { counts } = await engine.session("bench").delegate({ tasks, context: CONTEXT }, batch ? { batch } : {});
      if (counts.completed !== TASKS) throw new Error(`Not every task completed: ${JSON.stringify(counts)}`);
      return { ...simulator.bill, seconds: (performance.now() - startedAt) / 1_000 };
    } finally {
      await engine.close();
      await simulator.close();
    }
  });
}

/**
 * The bill if all that the tasks share were written `writes` times and otherwise read.
 * @param {{ input: number, output: number }} bill
 * @param {number} step
 * @param {number} writes
 * @param {number} writeShare
 */
function least({ input, output }, step, writes, writeShare) {
  const own = Math.ceil(`${TASKS}: ${TICKET}`.length / 4);
  const shared = Math.floor((input / TASKS - own) / step) * step;
  const prefixes = shared * (writes * writeShare * PRICE.input + (TASKS - writes) * PRICE.cachedInput);
  return (prefixes + (input - shared * TASKS) * PRICE.input + output * PRICE.output) / 1e6;
}

/** @type {typeof createEngine | undefined} */
const createBefore =
  values.before && (await import(pathToFileURL(join(resolve(values.before), "dist/index.js")).href)).createEngine;
const usd = (/** @type {number} */ amount) => `$${amount.toFixed(2)}`;
const over = (/** @type {number} */ paid, /** @type {number} */ floor) =>
  `${usd(floor)} (+${(100 * (paid / floor - 1)).toFixed(1)}%)`;

const rows = [];
for (const [name, { model, write, perMinute, step = 1 }] of Object.entries(VENDORS)) {
  if (values.only && values.only !== name) continue;
  const before = createBefore && (await billOf(createBefore, model, false));
  const warmed = await billOf(createEngine, model, false);
  const batched = await billOf(createEngine, model, true);
  // At this speed, so many machines must each have the prefix.
  const machines = perMinute ? Math.ceil(TASKS / perMinute / Math.ceil(warmed.seconds / 60)) : 1;
  rows.push([
    name,
    usd((warmed.input * PRICE.input + warmed.output * PRICE.output) / 1e6),
    before ? `${usd(before.usd)} in ${before.seconds.toFixed(0)} s` : "",
    `${usd(warmed.usd)} in ${warmed.seconds.toFixed(0)} s`,
    over(warmed.usd, least(warmed, step, 1, write[0])),
    over(warmed.usd, least(warmed, step, machines, write[0])),
    usd(batched.usd),
    over(batched.usd, least(batched, step, 1, write[1]) / 2),
  ]);
}
console.log(`\nbill: ${TASKS} tasks that share a 12,000-token context, ${AT_ONCE} at once\n`);
printTable(["Rules", "No cache", "Before", "Warmed", "Least", "Least at that speed", "In batches", "Least"], rows);
