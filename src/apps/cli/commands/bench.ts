import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { configPath } from "../../../config/config.js";
import { expandPath, findHome } from "../../../config/home.js";
import { hasTerminal, pick } from "../../../engine/api/picker.js";
import { defaultEndpoint } from "../../../engine/api/routes.js";
import { storeOf } from "../../../engine/api/runs.js";
import { readPlainTasks } from "../../../engine/api/task-files.js";
import { RetinueError } from "../../../protocol/errors.js";
import { figure } from "../../charts/figures.js";
import { pinned, runBenchmark } from "../../loadtest/benchmark.js";
import { compare, readBaseline } from "../../loadtest/compare.js";
import { loadName } from "../../loadtest/findings.js";
import { reportPage } from "../../loadtest/page.js";
import { childrenIn, planOf } from "../../loadtest/plan.js";
import type { Figures } from "../../loadtest/report.js";
import { builtInWorkload, repeatedWorkload, type Workload } from "../../loadtest/workload.js";
import { benchText } from "../display/bench.js";
import { catchInterrupts, EXIT } from "../exit.js";
import type { BenchFlags } from "../grammar/bench-flags.js";
import { overlayOf } from "../grammar/flags.js";
import { behaviourOf } from "../grammar/simulate-flags.js";
import { checkOutputs, writePage } from "../output/bench-outputs.js";
import { note, print, printJson, warn } from "../output.js";

/** A real model may take a turn or two more than the built-in workload asks for. */
const SPARE_TURNS = 2;
const FILE_TURNS = 10;

export async function bench(path: string | undefined, flags: BenchFlags): Promise<void> {
  const named = [flags.model, flags.provider, flags.baseUrl].some((flag) => flag !== undefined);
  const file = [path, flags.each, flags.goal, flags.context, flags.outputSchema, flags.format, flags.limit].some(
    Boolean,
  );
  if (!named && flags.keyEnv !== undefined) refuse("--key-env needs an endpoint. Add --base-url or --provider.");
  if (!file && flags.workspace)
    refuse("The built-in workload has its own workspace. Name a task file, or drop --workspace.");
  const plan = planOf(flags, named ? "endpoint" : "simulator");
  const loads = plan.levels.map(({ load }) => load);
  const home = findHome(flags.home);
  const homeFiles = [configPath(home), join(home, ".env"), storeOf(home)];
  checkOutputs(flags.html, {
    "the task file": [path],
    "the --context file": [flags.context],
    "the --output-schema file": [flags.outputSchema],
    "the --compare baseline": [flags.compare],
    "one of the home's files": homeFiles,
  });
  const baseline = flags.compare === undefined ? null : readBaseline(flags.compare, plan.mode, loads);
  const maxTurns = flags.maxTurns ?? Math.max(flags.turns + SPARE_TURNS, file ? FILE_TURNS : 0);
  const limits = { slots: plan.slots, maxTurns, timeoutSeconds: flags.timeout };
  const overlay = pinned(overlayOf({ ...flags, concurrency: undefined }), limits);

  const scratch = mkdtempSync(join(tmpdir(), "retinue-bench-"));
  // On exit, so that a second Ctrl-C leaves nothing either.
  process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  const ownWorkspace = join(scratch, "workspace");
  const children = childrenIn(plan);
  const workload = file ? await fileWorkload(path, flags, children, named) : builtInWorkload(flags, ownWorkspace);
  const name = named ? await defaultEndpoint({ home: flags.home, overlay, warn() {} }) : "the simulator";
  const fewest = file && named ? "at least" : "about";
  const requests = `${fewest} ${figure(children * Math.min(maxTurns, file && named ? 1 : flags.turns))} requests`;
  const most = named ? `, and at most ${figure(children * maxTurns)} plus retries,` : "";
  note(`${figure(children)} children will send ${requests}${most} to ${name}.`);
  if (named && !flags.yes && !(await agrees())) {
    process.exitCode = EXIT.interrupted;
    return note("Nothing was sent.");
  }

  // No proxy could reach the simulator.
  if (!named) process.env.no_proxy = "*";
  const report = await runBenchmark({
    target: { name, simulator: named ? null : behaviourOf(flags) },
    home: flags.home,
    workspace: file ? flags.workspace : ownWorkspace,
    overlay,
    scratch,
    plan,
    workload,
    signal: catchInterrupts(note),
    measured: ({ load, sustained_per_second: rate }: Figures) =>
      note(
        `[${loads.indexOf(load) + 1}/${loads.length}] ${loadName(plan.mode, load)}: ${figure(rate)} children a second, from first start to last end`,
      ),
  });
  const comparison = baseline && compare(report, baseline);
  for (const warning of report.warnings) warn(warning);
  if (flags.json) printJson({ ...report, ...(comparison && { comparison }) });
  else print(`\n${benchText(report, comparison)}`);
  if (flags.html !== undefined) {
    writePage(flags.html, reportPage(report, comparison));
    note(`Wrote ${flags.html}.`);
  }
  if (report.cut_short === "interrupted") process.exitCode = EXIT.interrupted;
  else if (report.cut_short || report.levels.some(({ failed }) => failed > 0)) process.exitCode = EXIT.incomplete;
}

function refuse(message: string): never {
  throw new RetinueError("bad_usage", message);
}

/** Reads no more tasks than the plan has children. */
async function fileWorkload(
  path: string | undefined,
  flags: BenchFlags,
  most: number,
  named: boolean,
): Promise<Workload> {
  const { context, tasks, matched, warnings } = await readPlainTasks(path, {
    ...flags,
    limit: Math.min(flags.limit ?? most, most),
  });
  const workspace = expandPath(flags.workspace ?? ".");
  const images = new Set(tasks.flatMap((task) => task.images ?? []).filter((image) => !image.startsWith("data:")));
  checkOutputs(flags.html, {
    "a file that --each matches": matched,
    "an image of these tasks": [...images].map((image) => resolve(workspace, image)),
  });
  warnings.forEach(warn);
  return repeatedWorkload(path ? basename(path) : `--each ${flags.each}`, context, tasks, named);
}

async function agrees(): Promise<boolean> {
  if (!hasTerminal()) refuse("Nothing was sent, as there is no terminal to ask on. To go ahead, add --yes.");
  const choices = [
    { value: "no", name: "No" },
    { value: "yes", name: "Yes" },
  ];
  return (await pick("Send them? The endpoint may charge for them.", choices)) === "yes";
}
