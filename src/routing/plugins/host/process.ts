import { type ChildProcess, spawn } from "node:child_process";
import { Socket } from "node:net";
import { codeOf, RetinueError } from "../../../protocol/errors.js";
import { type JsonObject, listOf, textOf } from "../../../protocol/json.js";
import { loadTimeout } from "../module.js";
import type { ProviderConfig } from "../provider.js";
import { answer, errorOf, FD, LOAD_ID, lineOf, readMessages } from "./channel.js";

const START_SECONDS = 30;
const CLOSE_GRACE_MS = 1_000;
const MAX_PENDING_CALLS = 100_000;

export interface Launch {
  command: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  /** What to do when the command can't be run. */
  fix: string;
  loadSeconds: number;
  hangSeconds: number;
  /** Does what the host asks for. A promise is taken to wait on a person, so the host is not timed meanwhile. */
  serve(service: string, args: unknown[]): unknown;
}

interface Waiter {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** One run of a plugin's host process. When it ends, for any reason, every pending call is rejected with that reason. */
export class HostProcess {
  /** What the plugin registered. */
  readonly loaded: Promise<unknown>;
  ended: Error | undefined;
  readonly #launch: Launch;
  readonly #child: ChildProcess;
  readonly #calls: Socket | undefined;
  readonly #replies: Socket | undefined;
  readonly #gone: Promise<unknown>;
  readonly #pending = new Map<unknown, Waiter>();
  #lastId = LOAD_ID;
  #config: ProviderConfig | undefined;
  #unsent = "";
  #started = false;
  #openQuestions = 0;
  /** The only thing here that keeps the engine's process alive, and set only while calls are pending. */
  #watchdog: NodeJS.Timeout | undefined;
  #heardAt = performance.now();

  constructor(launch: Launch) {
    this.#launch = launch;
    // Detached, so that a terminal's Ctrl-C reaches only the engine, which may still need routes as it stops.
    const child = spawn(launch.command, launch.args, {
      env: launch.env,
      stdio: ["ignore", 2, 2, "pipe", "pipe", "pipe", "pipe"],
      detached: true,
      windowsHide: true,
    });
    this.#child = child;
    this.loaded = new Promise((resolve, reject) => this.#pending.set(LOAD_ID, { resolve, reject }));
    this.loaded.catch(() => {});
    this.#gone = new Promise((resolve) => child.on("exit", resolve).on("error", resolve));

    child.unref();
    child.on("error", (error) => {
      this.#end(new RetinueError("no_host", `${launch.command} can't be run (${codeOf(error)}). ${launch.fix}`));
    });
    child.on("exit", () => this.#killGroup());
    // Unlike `exit`, this comes after the last answer has been read.
    child.on("close", (code, signal) => {
      this.#end(new Error(`its host process ${signal ? `was ended by ${signal}` : `exited with code ${code}`}`));
    });
    // There are no pipes when the system is out of descriptors.
    const pipes = listOf(child.stdio).map((pipe) => (pipe instanceof Socket ? pipe.unref() : undefined));
    for (const pipe of pipes) pipe?.on("error", () => {});
    this.#calls = pipes[FD.calls];
    this.#replies = pipes[FD.replies];
    const answers = pipes[FD.answers];
    const garbled = (): void => this.#end(new Error("its host process sent something that is not a message"));
    if (answers) readMessages(answers, (message) => this.#receive(message), garbled);
    this.#watch();
  }

  call(message: JsonObject, config: ProviderConfig | undefined): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#pending.size >= MAX_PENDING_CALLS)
        throw new Error(`its host process already has ${MAX_PENDING_CALLS} unanswered calls`);
      const id = ++this.#lastId;
      if (config && config !== this.#config) {
        this.#send(lineOf({ config }));
        this.#config = config;
      }
      this.#send(lineOf({ id, ...message }));
      this.#pending.set(id, { resolve, reject });
      if (this.#pending.size > 1) return;
      this.#heardAt = performance.now();
      this.#watch();
    });
  }

  /** Gives the host a moment to end by itself, so that a plugin's exit handlers run. */
  async close(): Promise<void> {
    this.#rejectAll(new Error("its host process was closed"));
    this.#child.ref();
    this.#calls?.end();
    const timer = setTimeout(() => this.#kill(), CLOSE_GRACE_MS);
    await this.#gone;
    clearTimeout(timer);
    for (const pipe of this.#child.stdio) pipe?.destroy();
  }

  /** The calls of one turn of the event loop go in one write. */
  #send(line: string): void {
    if (!this.#unsent) setImmediate(() => this.#flush());
    this.#unsent += line;
    if (this.#unsent.length > 2 ** 20) this.#flush();
  }

  #flush(): void {
    if (this.#unsent && !this.ended) this.#calls?.write(this.#unsent);
    this.#unsent = "";
  }

  #receive(message: JsonObject): void {
    if (this.ended) return;
    if (message.ask === "started") {
      this.#started = true;
      this.#heardAt = performance.now();
      this.#watch();
    } else if (message.ask === undefined) this.#settle(message);
    else this.#serve(message);
  }

  #settle({ id, value, error }: JsonObject): void {
    const waiter = this.#pending.get(id);
    if (!waiter) return;
    if (error && id === LOAD_ID) {
      this.#end(errorOf(error));
      return;
    }
    this.#pending.delete(id);
    this.#heardAt = performance.now();
    if (this.#pending.size === 0 || id === LOAD_ID) this.#watch();
    if (error) waiter.reject(errorOf(error));
    else waiter.resolve(value);
  }

  #serve({ id, ask, args, wait }: JsonObject): void {
    const work = (): unknown => {
      const value = this.#launch.serve(textOf(ask), listOf(args));
      if (!(value instanceof Promise)) return value;
      this.#openQuestions++;
      return value.finally(() => {
        this.#openQuestions--;
        this.#heardAt = performance.now();
      });
    };
    answer(id, work, (line) => (wait ? this.#replies?.write(line) : this.#send(line)));
  }

  /** Ends a host that answers nothing for too long. How long any one call has waited in line doesn't count. */
  #watch(): void {
    clearTimeout(this.#watchdog);
    if (this.#pending.size === 0) return;
    const { loadSeconds, hangSeconds } = this.#launch;
    const loading = this.#pending.has(LOAD_ID);
    const seconds = !this.#started ? START_SECONDS : loading ? loadSeconds : hangSeconds;
    if (this.#openQuestions > 0) this.#heardAt = performance.now();
    const leftMs = this.#heardAt + seconds * 1000 - performance.now();
    // Answers that arrived while this process was busy are read before the verdict.
    if (leftMs > 0) this.#watchdog = setTimeout(() => setImmediate(() => this.#watch()), Math.ceil(leftMs));
    else if (!this.#started) this.#end(new Error(`its host process did not start within ${seconds} s`));
    else if (loading) this.#end(loadTimeout(seconds));
    else this.#end(new Error(`its host process answered nothing for ${seconds} s (plugins.host.timeout_seconds)`));
  }

  #end(reason: Error): void {
    if (this.ended) return;
    this.#rejectAll(reason);
    this.#kill();
    for (const pipe of this.#child.stdio ?? []) pipe?.destroy();
  }

  #rejectAll(reason: Error): void {
    this.ended ??= reason;
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
    this.#watch();
  }

  #kill(): void {
    if (this.#child.exitCode !== null || this.#child.signalCode !== null) return;
    this.#killGroup();
    this.#child.kill("SIGKILL");
  }

  /** Takes what the plugin started as well. */
  #killGroup(): void {
    try {
      if (this.#child.pid) process.kill(-this.#child.pid, "SIGKILL");
    } catch {
      // Nothing is left of the group, or the system has no groups.
    }
  }
}
