import { existsSync } from "node:fs";
import { arch, availableParallelism, cpus, platform, totalmem } from "node:os";
import { join } from "node:path";
import type { Overlay } from "../../config/config.js";
import { findHome } from "../../config/home.js";
import { openEngine } from "../../engine/create.js";
import { objectOf } from "../../protocol/json.js";
import { VERSION } from "../../protocol/version.js";
import type { Behaviour } from "../../simulator/behaviour.js";
import { analyse } from "./analysis.js";
import { Meter } from "./meter.js";
import { type Figures, REPORT_FORMAT, type Report, settingsOf } from "./report.js";
import { forkSimulator } from "./simulator-process.js";
import { type SweepOptions, sweep } from "./sweep.js";

export interface Benchmark extends Omit<SweepOptions, "engine" | "meter"> {
  target: { name: string; simulator: Behaviour | null };
  /** The user's. Only an endpoint's settings and keys are read from it, and the simulator needs none. */
  home: string | undefined;
  overlay: Overlay;
  workspace: string | undefined;
  /** A temporary folder, for the store. */
  scratch: string;
}

/** Holds every child to this machine and the one route, so that no request goes uncounted. */
export function pinned(overlay: Overlay, limits: { slots: number; maxTurns: number; timeoutSeconds: number }): Overlay {
  const given = objectOf(overlay.data.delegation);
  const delegation = {
    ...given,
    backend: "default",
    fallback_providers: [],
    max_spawn_depth: 1,
    toolsets: given.toolsets ?? ["read"],
    max_concurrent_children: limits.slots,
    max_iterations: limits.maxTurns,
    child_timeout_seconds: limits.timeoutSeconds,
  };
  return { ...overlay, data: { ...overlay.data, delegation, cluster: { redis_url: null } } };
}

export async function runBenchmark(benchmark: Benchmark): Promise<Report> {
  const { target, plan, workload, workspace, scratch } = benchmark;
  const started_at = new Date().toISOString();
  const figures: Figures[] = [];
  const warnings: string[] = [];
  const measured = (level: Figures): void => {
    figures.push(level);
    benchmark.measured(level);
  };
  const simulator = target.simulator && (await forkSimulator(target.simulator));
  const meter = new Meter(simulator);
  try {
    const storeFolder = join(scratch, "home");
    const flags = { ...benchmark.overlay.flags, ...(simulator && { model: "sim", baseUrl: simulator.url }) };
    const home = simulator || !existsSync(findHome(benchmark.home)) ? storeFolder : benchmark.home;
    const engine = await openEngine({ home, workspace, storeFolder }, { ...benchmark.overlay, flags });
    engine.on("warning", ({ message }) => warnings.push(message));
    const cut_short = await sweep({ ...benchmark, engine, meter, measured }).finally(() => engine.close());
    const reported = { name: target.name, simulator: target.simulator && settingsOf(target.simulator) };
    const about = { started_at, mode: plan.mode, target: reported, workload: workload.name, machine: machine() };
    return { format: REPORT_FORMAT, ...about, cut_short, ...analyse(plan.mode, figures, cut_short), warnings };
  } finally {
    meter.close();
    await simulator?.close();
  }
}

function machine(): Report["machine"] {
  return {
    cpu: cpus()[0]?.model.trim() ?? "unknown",
    cores: availableParallelism(),
    memory_gb: Math.round(totalmem() / 2 ** 30),
    platform: `${platform()} ${arch()}`,
    node: process.versions.node,
    retinue: VERSION,
  };
}
