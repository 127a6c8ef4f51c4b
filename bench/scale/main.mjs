// @ts-check
// Runs the real command on CSV files, and on ones ten times as long, and compares their time and memory.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { startSimulator } from "../../dist/simulator/index.js";

const MAX_TIME_RATIO = 11;
const MAX_MEMORY_RATIO = 1.5;
const MAX_RUN_MS = 600_000;
const MAIN = new URL("../../dist/cli/main.js", import.meta.url);
const SCHEMA = fileURLToPath(new URL("../../examples/tickets/label.json", import.meta.url));
/** Loaded into the command's process, whose threads the figures cover. */
const REPORT = `import { writeFileSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => writeFileSync("usage.json", JSON.stringify(process.resourceUsage())));`;

const SENTENCE = "The export stops half way, and the page shows an error that I can't copy. ";
/** Each is run at this size and at ten times as many tasks. */
const CASES = {
  "short rows": { tasks: 10_000, sentences: 3, concurrency: 200 },
  "200 KB rows": { tasks: 200, sentences: 2_700, concurrency: 50 },
};
const HEAP_MB = 256;
/** Run once, in Node's default heap, where nothing presses V8 to collect. */
const CROWDED = { tasks: 2_000, sentences: 2_700, concurrency: 200, maxMb: 500 };

const { values } = parseArgs({
  options: { tasks: { type: "string" }, concurrency: { type: "string" }, case: { type: "string", default: "" } },
});
const { case: only, ...numbers } = values;
const chosen = Object.entries(CASES).filter(([name]) => name.startsWith(only));
const isCrowded = "crowded".startsWith(only);
if ((chosen.length === 0 && !isCrowded) || !Object.values(numbers).every((value) => /^[1-9]\d*$/.test(value))) {
  console.error("Usage: node bench/scale/main.mjs [--case short|200|crowded] [--tasks N] [--concurrency N]");
  process.exit(2);
}

for (const [name, usual] of chosen) {
  const [tasks, concurrency] = [Number(values.tasks ?? usual.tasks), Number(values.concurrency ?? usual.concurrency)];
  const text = SENTENCE.repeat(usual.sentences);
  console.log(`${name}, ${concurrency} at once, in a heap of ${HEAP_MB} MB:`);
  const small = await measure(tasks, text, concurrency, HEAP_MB);
  const large = await measure(tasks * 10, text, concurrency, HEAP_MB);
  const [time, cpu, memory] = [large.seconds / small.seconds, large.cpu / small.cpu, large.megabytes / small.megabytes];
  console.log(
    `Time ${time.toFixed(1)}x (at most ${MAX_TIME_RATIO}x), CPU ${cpu.toFixed(1)}x, memory ${memory.toFixed(2)}x (at most ${MAX_MEMORY_RATIO}x).`,
  );
  if (time > MAX_TIME_RATIO || memory > MAX_MEMORY_RATIO) process.exitCode = 1;
}

if (isCrowded) {
  const [tasks, concurrency] = [
    Number(values.tasks ?? CROWDED.tasks),
    Number(values.concurrency ?? CROWDED.concurrency),
  ];
  console.log(`200 KB rows, ${concurrency} at once, in Node's default heap (under ${CROWDED.maxMb} MB):`);
  const { megabytes } = await measure(tasks, SENTENCE.repeat(CROWDED.sentences), concurrency);
  if (megabytes >= CROWDED.maxMb) process.exitCode = 1;
}

/**
 * One run, with a fresh server and home. Throws unless every row came out in order with its label.
 * @param {number} count
 * @param {string} text
 * @param {number} concurrency
 * @param {number} [heapMb]
 */
async function measure(count, text, concurrency, heapMb) {
  const cwd = mkdtempSync(join(tmpdir(), "retinue-bench-"));
  const simulator = await startSimulator({ record: false, script: () => '{"label": "bug", "urgent": false}' });
  try {
    const rows = Array.from({ length: count }, (_, id) => `${id},"${id}: ${text}"\n`);
    writeFileSync(join(cwd, "tickets.csv"), `id,text\n${rows.join("")}`);
    const args = [
      ...["run", "tickets.csv", "--goal", "Classify: {{text}}", "--output-schema", SCHEMA, "--out", "labelled.csv"],
      ...["--json", "--toolsets", "none", "--concurrency", String(concurrency)],
      ...["--home", "home", "--base-url", simulator.url, "--model", "sim"],
    ];
    const began = performance.now();
    const execArgv = [
      ...(heapMb ? [`--max-old-space-size=${heapMb}`] : []),
      "--import",
      `data:text/javascript,${encodeURIComponent(REPORT)}`,
    ];
    const command = fork(MAIN, args, {
      cwd,
      execArgv,
      stdio: ["ignore", "ignore", "inherit", "ipc"],
      timeout: MAX_RUN_MS,
    });
    const [code] = await once(command, "exit");
    const seconds = (performance.now() - began) / 1000;
    if (code !== 0) throw new Error(`The command ended with ${code}.`);
    const lines = readFileSync(join(cwd, "labelled.csv"), "utf8").split("\n").slice(1, -1);
    const whole = lines.every((line, id) => line.startsWith(`${id},`) && line.includes(",bug,false,completed,"));
    if (!whole || lines.length !== count) throw new Error("The output is not the input, in order and labelled.");
    /** @type {NodeJS.ResourceUsage} */
    const usage = JSON.parse(readFileSync(join(cwd, "usage.json"), "utf8"));
    const [cpu, megabytes] = [(usage.userCPUTime + usage.systemCPUTime) / 1e6, usage.maxRSS / 1024];
    const [file, store] = ["tickets.csv", "home/retinue.db"].map((name) =>
      (statSync(join(cwd, name)).size / 1e6).toFixed(0),
    );
    console.log(
      `${count} tasks: ${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${megabytes.toFixed(0)} MB at most. ${file} MB of rows make a store of ${store} MB.`,
    );
    return { seconds, cpu, megabytes };
  } finally {
    await simulator.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
