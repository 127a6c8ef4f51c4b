import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import type { ChildCommand, ChildJob, ChildReport, ChildSetup, Executor } from "../../protocol/child.js";
import { packageFile } from "../../protocol/package-files.js";
import type { Secrets } from "../../protocol/secrets.js";
import { type Run, ThreadChannel } from "./channel.js";

/** Children mostly wait on the network, so more threads than this cost memory and gain nothing. */
const MAX_DEFAULT_THREADS = 4;
const MAX_THREADS = 256;
/** Another thread starts only when each one has this many children. */
const CHILDREN_BEFORE_NEXT_THREAD = 32;
/** Into how many groups the children of a dead thread are split, and how many extra threads run such groups. */
const QUARANTINE_THREADS = 4;
/** How often a child may kill a thread that it had to itself. */
const MAX_LONE_DEATHS = 2;

const THREAD_FILE = packageFile("dist/bundle/thread.js");

/** Children that are suspected together, and share a thread with nobody else. */
interface Cohort {
  channel: ThreadChannel | null;
  waiting: Map<string, Run>;
}

/**
 * Runs children on piscina threads, many to a thread.
 *
 * A dying thread doesn't say who killed it. Its children are split into cohorts, each on a thread of its own, and a
 * cohort that dies is split again. So among n children the culprit is alone after about log4(n) deaths, and only a
 * child that dies alone is ever blamed.
 */
export class ThreadPool implements Executor {
  readonly #piscina: Piscina;
  readonly #secrets: Secrets;
  /** One core is left to the host. */
  #threads = Math.max(1, Math.min(availableParallelism() - 1, MAX_DEFAULT_THREADS));
  readonly #channels: ThreadChannel[] = [];
  /** Closed channels whose threads are not free yet. */
  readonly #closing = new Set<Promise<void>>();
  readonly #channelOf = new Map<string, ThreadChannel>();
  readonly #suspects = new Map<string, { cohort: Cohort; size: number; loneDeaths: number }>();
  readonly #quarantined = new Map<ThreadChannel, Cohort>();
  readonly #waitingCohorts = new Set<Cohort>();
  #closed = false;

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
    this.#piscina = new Piscina({
      filename: THREAD_FILE,
      minThreads: 1,
      maxThreads: MAX_THREADS + QUARANTINE_THREADS,
      idleTimeout: Number.POSITIVE_INFINITY,
      // The default mode freezes an idle thread, and its keep-alive sockets with it.
      atomics: "disabled",
      recordTiming: false,
      // Most of what a turn allocates lives until its answer comes, and a small nursery would copy it again and again.
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
      // The host's own flags, such as --input-type or a loader, can keep a thread from starting.
      // Node aborts the process if a thread is ended while it requires an ES module, so piscina is made to import it.
      execArgv: ["--no-experimental-require-module"],
    });
    // An idle thread that dies takes no child with it, and is replaced when one is needed.
    this.#piscina.on("error", () => {});
    // Afterwards, as piscina counts the dying thread as room for its queue until this event has been handled.
    this.#piscina.on("workerDestroy", () =>
      queueMicrotask(() => {
        if (this.#piscina.queueSize === 0) return;
        for (const channel of [...this.#channels, ...this.#quarantined.keys()]) channel.failIfWaiting();
      }),
    );
  }

  /** Sets how many threads carry children, in place of the default. */
  limit(threads: number | undefined): void {
    this.#threads = Math.min(threads ?? this.#threads, MAX_THREADS);
  }

  start(id: string, setup: ChildSetup, job: ChildJob, report: (report: ChildReport) => void): void {
    const run: Run = { id, setup, job, report };
    const cohort = this.#suspects.get(id)?.cohort;
    for (const channel of this.#channels) channel.shareSecrets();
    if (!cohort) this.#place(run, this.#leastLoaded());
    else if (cohort.channel) this.#place(run, cohort.channel);
    else {
      cohort.waiting.set(id, run);
      this.#waitingCohorts.add(cohort);
      this.#admitCohorts();
    }
  }

  tell(id: string, command: ChildCommand): void {
    const waiting = this.#suspects.get(id)?.cohort.waiting;
    const run = waiting?.get(id);
    if (!run) this.#channelOf.get(id)?.tell(id, command);
    else if (command.type === "steer") run.job.steers.push(command.text);
    else if (command.type === "stop") {
      waiting?.delete(id);
      queueMicrotask(() => run.report({ type: "lost", cause: "stopped", final: false }));
    }
  }

  forget(id: string): void {
    this.#channelOf.delete(id);
    this.#suspects.get(id)?.cohort.waiting.delete(id);
    this.#suspects.delete(id);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#piscina.destroy();
  }

  #place(run: Run, channel: ThreadChannel): void {
    this.#channelOf.set(run.id, channel);
    channel.start(run);
  }

  #leastLoaded(): ThreadChannel {
    let least = this.#channels[0];
    for (const channel of this.#channels) if (least && channel.size < least.size) least = channel;
    if (least && (least.size < CHILDREN_BEFORE_NEXT_THREAD || this.#channels.length >= this.#threads)) return least;
    const channel = this.#open();
    this.#channels.push(channel);
    return channel;
  }

  #admitCohorts(): void {
    for (const cohort of this.#waitingCohorts) {
      if (this.#quarantined.size >= QUARANTINE_THREADS) return;
      this.#waitingCohorts.delete(cohort);
      if (cohort.waiting.size === 0) continue;
      cohort.channel = this.#open();
      this.#quarantined.set(cohort.channel, cohort);
      for (const run of cohort.waiting.values()) this.#place(run, cohort.channel);
      cohort.waiting.clear();
    }
  }

  #open(): ThreadChannel {
    return new ThreadChannel(
      {
        serve: async (task, signal) => {
          // Else piscina would start a thread beside one that is about to be free, or queue the channel.
          if (this.#closing.size > 0) await Promise.all(this.#closing);
          // A destroyed pool would start a new thread.
          if (this.#closed) throw new Error("the engine is closed");
          return this.#piscina.run(task, { transferList: [task.port], signal });
        },
        foundSecret: () => {
          for (const channel of this.#channels) channel.shareSecrets();
        },
        closed: (channel, victims, cause) => this.#channelClosed(channel, victims, cause),
      },
      this.#secrets,
    );
  }

  #channelClosed(channel: ThreadChannel, victims: Run[], cause: string): void {
    this.#closing.add(channel.finished);
    void channel.finished.then(() => this.#closing.delete(channel.finished));
    const cohort = this.#quarantined.get(channel);
    if (cohort) cohort.channel = null;
    else this.#channels.splice(this.#channels.indexOf(channel), 1);
    this.#quarantined.delete(channel);

    let next: Cohort | undefined;
    const size = Math.ceil(victims.length / QUARANTINE_THREADS);
    for (const [position, { id, report }] of victims.entries()) {
      const before = this.#suspects.get(id);
      const loneDeaths = (before?.loneDeaths ?? 0) + (before?.size === 1 ? 1 : 0);
      if (!next || position % size === 0) next = { channel: null, waiting: new Map() };
      // A child that was forgotten while its thread hung is nobody's concern any more.
      if (this.#channelOf.has(id)) this.#suspects.set(id, { cohort: next, size, loneDeaths });
      report({
        type: "lost",
        cause: `its thread died: ${cause}`,
        final: this.#closed || loneDeaths >= MAX_LONE_DEATHS,
      });
    }
    this.#admitCohorts();
  }
}
