// @ts-check
// One engine under a modest load for a long time. Exits with 1 when a result is wrong or something keeps growing.
import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { program } from "commander";
import { createEngine } from "retinue";
import { median, printTable, printVerdicts, runCases, wholeNumber } from "../shared/report.mjs";
import { onStage } from "../shared/stage.mjs";
import { MODEL } from "../shared/workload.mjs";
import { CHILDREN_PER_WAVE, runWave } from "./wave.mjs";

const WAVE_MS = 2000;
const MAX_WAVE_MS = 120_000;
const WAVES_PER_SAMPLE = 2;
const LINE_MS = 60_000;

/**
 * A gauge is level when its median over the last third of the run is at most `slack` above that over the middle third.
 * The first third is warm-up. Only this thread's garbage can be collected from here, and only RSS covers the others.
 * @type {Record<string, { title: string, slack: number, read: () => number | undefined }>}
 */
const GAUGES = {
  rssMb: { title: "RSS, MB", slack: 10, read: () => process.memoryUsage.rss() / 1e6 },
  heapMb: { title: "Heap, MB", slack: 1, read: () => process.memoryUsage().heapUsed / 1e6 },
  externalMb: { title: "Buffers, MB", slack: 1, read: () => process.memoryUsage().external / 1e6 },
  handles: { title: "Handles", slack: 2, read: () => process.getActiveResourcesInfo().length },
  descriptors: { title: "Descriptors", slack: 10, read: () => entriesIn("/dev/fd") },
  threads: { title: "Threads", slack: 0, read: () => entriesIn("/proc/self/task") },
};

/** @type {{ minutes: number, json?: string }} */
const { minutes, json } = program
  .name("npm run bench:soak --")
  .option("--minutes <n>", "how long to run", wholeNumber, 30)
  .option("--json <file>", "also save the run, with every sample")
  .parse()
  .opts();
const collect = globalThis.gc ?? program.error("The soak needs `node --expose-gc`. Use `npm run bench:soak`.");
const gauges = Object.entries(GAUGES).filter(([, { read }]) => read() !== undefined);
const durationMs = minutes * 60_000;

await runCases(["soak"], json, async () => {
  console.log(`\nsoak: ${minutes} min, a wave of ${CHILDREN_PER_WAVE} children at most every ${WAVE_MS / 1000} s\n`);
  const samples = await onStage(async ({ home, workspace, start }) => {
    const url = await start("soak/server.mjs", {}, durationMs + 3 * MAX_WAVE_MS).next();
    const delegation = { max_concurrent_children: CHILDREN_PER_WAVE };
    const engine = await createEngine({
      home,
      workspace,
      config: { model: { default: MODEL, base_url: url }, delegation },
    });
    engine.on("warning", ({ message }) => console.error(message));
    return soak(engine).finally(() => engine.close());
  });

  const third = Math.ceil(samples.length / 3);
  const levels = gauges.map(([field, { title, slack }]) => {
    const values = samples.map((sample) => sample[field]);
    return { title, slack, middle: median(values.slice(-2 * third, -third)), last: median(values.slice(-third)) };
  });
  console.log();
  printTable(
    ["Gauge", "Middle third", "Last third"],
    levels.map(({ title, middle, last }) => [title, middle.toFixed(1), last.toFixed(1)]),
  );
  const verdicts = levels.map(({ title, slack, middle, last }) => ({
    target: `${title} up by at most ${slack}`,
    figure: (last - middle).toFixed(1),
    met: last - middle <= slack,
  }));
  printVerdicts(verdicts);
  if (verdicts.some(({ met }) => !met)) process.exitCode = 1;
  return { minutes, verdicts, samples };
});

/** @param {import("../../dist/index.js").Engine} engine */
async function soak(engine) {
  /** @type {Record<string, number>[]} */
  const samples = [];
  const began = performance.now();
  for (let wave = 0, atMs = 0, lineAtMs = 0; atMs < durationMs; ) {
    for (let at = 0; at < WAVES_PER_SAMPLE; at++) await Promise.all([inTime(runWave(engine, wave++)), sleep(WAVE_MS)]);
    collect();
    atMs = performance.now() - began;
    const children = wave * CHILDREN_PER_WAVE;
    const sample = Object.fromEntries(gauges.map(([field, { read }]) => [field, read() ?? 0]));
    samples.push({ atMs, children, ...sample });
    if (atMs < lineAtMs) continue;
    lineAtMs += LINE_MS;
    const readings = gauges.map(([field, { title }]) => `${title} ${Number(sample[field].toFixed(1))}`);
    console.log(`${(atMs / 60_000).toFixed(0)} min, ${children} children: ${readings.join("; ")}`);
  }
  return samples;
}

/** @param {Promise<void>} wave */
function inTime(wave) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(reject, MAX_WAVE_MS, new Error(`A wave did not end in ${MAX_WAVE_MS / 1000} s.`));
    wave.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** @param {string} folder */
function entriesIn(folder) {
  return existsSync(folder) ? readdirSync(folder).length : undefined;
}
