import type { ClusterConfig } from "../../config/cluster.js";
import { listWorkers } from "../../engine/api/fleet.js";
import { problemOf } from "../../protocol/errors.js";
import { excerpt } from "../../protocol/text.js";
import type { FleetView } from "./shapes.js";

const REST_MS = 1_000;
/** Longer than a look can take, so only a page that comes back after a while finds the view too old. */
const STALE_MS = 10_000;
const MAX_WORKERS = 1_000;
const MAX_NAME_CHARS = 160;
const MAX_REASON_CHARS = 500;
const LOOKING: FleetView = { state: "looking" };

/** What all viewers know of a fleet. Only a request starts a look at Redis, one at a time, and none waits for it. */
export class FleetMonitor {
  readonly #config: ClusterConfig;
  readonly #closed = new AbortController();
  #latest = { view: LOOKING, at: Number.NEGATIVE_INFINITY };
  #looking = false;

  constructor(config: ClusterConfig) {
    this.#config = config;
  }

  view(): FleetView {
    const age = performance.now() - this.#latest.at;
    if (age >= REST_MS && !this.#looking) {
      this.#looking = true;
      void this.#look().then((view) => {
        this.#latest = { view, at: performance.now() };
        this.#looking = false;
      });
    }
    return age < STALE_MS ? this.#latest.view : LOOKING;
  }

  close(): void {
    this.#closed.abort();
  }

  async #look(): Promise<FleetView> {
    try {
      const all = await listWorkers(this.#config, this.#closed.signal);
      const workers = all.slice(0, MAX_WORKERS).map(({ name, running, slots, draining, set_aside }) => {
        const setAside = set_aside && excerpt(set_aside, MAX_REASON_CHARS);
        return { name: excerpt(name, MAX_NAME_CHARS), running, slots, draining, ...(setAside && { setAside }) };
      });
      const sum = (key: "running" | "slots"): number => all.reduce((total, worker) => total + worker[key], 0);
      return { state: "reached", workers, count: all.length, running: sum("running"), slots: sum("slots") };
    } catch (error) {
      return { state: "away", error: problemOf(error).message };
    }
  }
}
