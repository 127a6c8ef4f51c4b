// @ts-check
// Runs the engine, with no limit configured, against servers that have one. Exits with 1 if a case misses its target.
// Usage: node bench/rate/main.mjs [case...]
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createEngine } from "retinue";
import { startSimulator } from "../../dist/simulator/index.js";
import { Limit, limited } from "../../dist/simulator/limits.js";
import { requireNginx, startNginx } from "./nginx.mjs";

const TASKS = 2_000;
const CHILDREN = 500;
const MIN_GOODPUT = 0.95;
const MAX_REJECTED = 0.03;
const JITTER = 0.3;
/** A limit that halves does so between these counts of admitted requests. */
const HALVED = { from: 750, to: 1_250 };

/**
 * @typedef {object} Case
 * @property {import("../../dist/simulator/limits.js").Counting} counting
 * @property {number} size
 * @property {number} latencyMs
 * @property {number} [periodMs] By default a second.
 * @property {boolean} [halves]
 * @property {string} [nginx] Directives by which nginx keeps this limit, in place of the simulator.
 * @property {number} [minGoodput]
 */

/** @type {Record<string, Case>} */
const CASES = {
  concurrent: { counting: "concurrent", size: 20, latencyMs: 300 },
  token_bucket: { counting: "token_bucket", size: 100, latencyMs: 500 },
  fixed_window: { counting: "fixed_window", size: 100, latencyMs: 500 },
  sliding_window: { counting: "sliding_window", size: 100, latencyMs: 500 },
  concurrent_halved: { counting: "concurrent", size: 40, latencyMs: 500, halves: true },
  bucket_halved: { counting: "token_bucket", size: 100, latencyMs: 500, halves: true },
  // A burst of 20 lets 21 requests through at once.
  nginx_limit_req: {
    counting: "token_bucket",
    size: 21,
    periodMs: 210,
    latencyMs: 500,
    nginx: "limit_req_zone $server_port zone=all:1m rate=100r/s; limit_req zone=all burst=20 nodelay;",
  },
  nginx_limit_conn: {
    counting: "concurrent",
    size: 20,
    latencyMs: 300,
    nginx: "limit_conn_zone $server_port zone=all:1m; limit_conn all 20;",
  },
  minute_window: { counting: "fixed_window", size: 500, periodMs: 60_000, latencyMs: 500, minGoodput: 0.92 },
};

/** The server's process. Sends its URL, and answers any message with its counts. @param {string} name */
async function serve(name) {
  const { counting, size, latencyMs, periodMs, halves, nginx } = CASES[name];
  const limit = new Limit(counting, size, periodMs);
  const latency = () => latencyMs * (1 + JITTER * (2 * Math.random() - 1));
  const script = nginx
    ? () => ({ text: "Done.", latencyMs: latency() })
    : limited(limit, () => "Done.", { latencyMs: latency });
  let firstAt = 0;
  const { url } = await startSimulator({
    record: false,
    script(request) {
      firstAt ||= performance.now();
      limit.size = halves && limit.admitted >= HALVED.from && limit.admitted < HALVED.to ? size / 2 : size;
      return script(request);
    },
  });
  process.on("message", () => process.send?.({ ...limit, ms: performance.now() - firstAt }));
  process.on("disconnect", () => process.exit());
  process.send?.(url);
}

/** The time at the limit's steady rate. @param {string} name */
function idealMs(name) {
  const { counting, size, latencyMs, periodMs = 1_000, halves } = CASES[name];
  const rounds = (TASKS + (halves ? HALVED.to - HALVED.from : 0)) / size;
  // A limit on rate admits its first period's worth at once, and the last request still takes its time.
  return counting === "concurrent" ? rounds * latencyMs : (rounds - 1) * periodMs + latencyMs;
}

/** @param {string} name */
async function measure(name) {
  const server = fork(new URL(import.meta.url), ["--serve", name]);
  const home = mkdtempSync(join(tmpdir(), "retinue-bench-"));
  /** @type {Awaited<ReturnType<typeof startNginx>> | undefined} */
  let proxy;
  try {
    const [upstream] = await once(server, "message");
    const { nginx } = CASES[name];
    if (nginx) proxy = await startNginx(join(home, "nginx"), upstream, nginx);
    const url = proxy?.url ?? upstream;
    const config = { model: { default: "sim", base_url: url }, delegation: { max_concurrent_children: CHILDREN } };
    const engine = await createEngine({ home, workspace: home, config });
    const tasks = Array.from({ length: TASKS }, (_, index) => ({ goal: `Task ${index}` }));
    const { counts } = await engine.session().delegate({ tasks });
    server.send("counts");
    const [served] = await once(server, "message");
    const { admitted, rejected, ms } = proxy?.counts() ?? served;
    await engine.close();
    return { lost: TASKS - counts.completed, goodput: idealMs(name) / ms, share: rejected / (admitted + rejected), ms };
  } finally {
    await proxy?.stop();
    server.disconnect();
    rmSync(home, { recursive: true, force: true });
  }
}

const names = process.argv.slice(2);
if (names[0] === "--serve") await serve(names[1]);
else {
  const unknown = names.find((name) => !Object.hasOwn(CASES, name));
  if (unknown) throw new Error(`There is no case ${unknown}. Choose from ${Object.keys(CASES).join(", ")}.`);
  const chosen = names.length > 0 ? names : Object.keys(CASES);
  if (chosen.some((name) => CASES[name].nginx)) requireNginx();
  for (const name of chosen) {
    const { lost, goodput, share, ms } = await measure(name);
    const met = lost === 0 && goodput >= (CASES[name].minGoodput ?? MIN_GOODPUT) && share <= MAX_REJECTED;
    const figures = `${(100 * goodput).toFixed(1)}% of ideal goodput, ${(100 * share).toFixed(1)}% rejected, ${lost} lost`;
    console.log(`${name}: ${(ms / 1_000).toFixed(1)} s, ${figures}${met ? "" : " (missed)"}`);
    if (!met) process.exitCode = 1;
  }
}
