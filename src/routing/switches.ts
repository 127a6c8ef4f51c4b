import type { Config } from "../config/config.js";
import { refuseIfManaged } from "../config/edit.js";
import { RetinueError } from "../protocol/errors.js";
import { kindOf } from "../protocol/json.js";
import type { Backends } from "./backends.js";
import type { BackendInfo, DelegationBackends } from "./plugins/plugin.js";

const MAX_SWITCHED_SESSIONS = 100_000;

/** Which backend each session routes with: its own, or else the saved one. */
export class Switches implements DelegationBackends {
  readonly #backends: Backends;
  readonly #config: () => Config;
  readonly #save: (name: string) => void;
  readonly #sessions = new Map<string, string>();

  constructor(backends: Backends, config: () => Config, save: (name: string) => void) {
    this.#backends = backends;
    this.#config = config;
    this.#save = save;
  }

  readonly listBackends = (): BackendInfo[] => this.#backends.list(this.#config());

  readonly getSessionBackend = (sessionKey: string): string | null => this.#sessions.get(sessionKey) ?? null;

  readonly setSessionBackend = (sessionKey: string, name: string | null): void => {
    if (typeof sessionKey !== "string") {
      throw new RetinueError("bad_input", `A session's key must be text, not ${kindOf(sessionKey)}.`);
    }
    if (name === null) this.#sessions.delete(sessionKey);
    else if (this.#sessions.size < MAX_SWITCHED_SESSIONS || this.#sessions.has(sessionKey)) {
      this.#sessions.set(sessionKey, this.#runnable(name));
    } else {
      const message = `${MAX_SWITCHED_SESSIONS} sessions have a backend of their own. Clear some with setSessionBackend(key, null).`;
      throw new RetinueError("bad_input", message);
    }
  };

  readonly setGlobalBackend = (name: string, options?: { sessionKey?: string }): void => {
    refuseIfManaged(this.#config().home);
    this.#save(this.#runnable(name));
    if (options?.sessionKey !== undefined) this.#sessions.delete(options.sessionKey);
  };

  #runnable(given: unknown): string {
    if (typeof given !== "string") {
      throw new RetinueError("bad_input", `A backend's name must be text, not ${kindOf(given)}.`);
    }
    const name = given.trim().toLowerCase();
    const problem = this.#backends.problem(name, this.#config());
    if (problem) throw new RetinueError(problem.code, problem.message);
    return name;
  }
}
