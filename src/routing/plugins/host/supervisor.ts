import type { JsonObject } from "../../../protocol/json.js";
import type { ProviderConfig } from "../provider.js";
import { HostProcess, type Launch } from "./process.js";

const MAX_FAILURES_IN_A_ROW = 5;
const REST_MS = 30_000;

/** Keeps one plugin's host: starts it again on the first call after it has ended, but not in a tight loop. */
export class Supervisor {
  readonly loaded: Promise<unknown>;
  readonly #launch: Launch;
  #process: HostProcess;
  /** How many processes have been started since one last answered a task or a command, that one included. */
  #starts = 1;
  #restsUntil: number | undefined;
  #closed = false;

  constructor(launch: Launch) {
    this.#launch = launch;
    this.#process = new HostProcess(launch);
    this.loaded = this.#process.loaded;
  }

  async call(message: JsonObject, config?: ProviderConfig): Promise<unknown> {
    const host = this.#running();
    try {
      return await host.call(message, config);
    } finally {
      if (!host.ended && message.op !== "describe") this.#starts = 1;
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#process.close();
  }

  #running(): HostProcess {
    const { ended } = this.#process;
    if (!ended) return this.#process;
    if (this.#closed) throw new Error("its host process was closed");
    if (this.#starts >= MAX_FAILURES_IN_A_ROW) {
      this.#restsUntil ??= performance.now() + REST_MS;
      if (performance.now() < this.#restsUntil) {
        throw new Error(
          `${ended.message}; after ${this.#starts} failures in a row it is not restarted for ${REST_MS / 1000} s`,
        );
      }
    }
    this.#restsUntil = undefined;
    this.#starts++;
    this.#process = new HostProcess(this.#launch);
    return this.#process;
  }
}
