import { setTimeout } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import type { ClusterConfig } from "../../config/cluster.js";
import type { Config } from "../../config/config.js";
import type { Executor } from "../../protocol/child.js";
import { systemClock } from "../../protocol/clock.js";
import { problemOf } from "../../protocol/errors.js";
import { Secrets } from "../../protocol/secrets.js";
import { VERSION } from "../../protocol/version.js";
import { ThreadPool } from "../threads/pool.js";
import { ToolLimits } from "../tool-limits.js";
import { Assignments } from "./assignments.js";
import { grant } from "./grants.js";
import { Node } from "./node.js";
import { beatMs, prefixOf, QUEUE } from "./redis.js";
import { SetAside } from "./set-aside.js";
import { coordinatorOf, type JobData, type Needs, type ToCoordinator, type ToWorker } from "./wire.js";

/** Locks are renewed at a quarter of their time, so they are sure to hold for three quarters after the last beat. */
const LOCK_SHARES = { renew: 1 / 4, stalledCheck: 1 / 4, letGo: 2 / 3 };
/** How long a drained worker waits for Redis to take note of its last jobs. */
const CLOSE_MS = 2_000;
const MAX_REMEMBERED_NEEDS = 1_000;

export interface WorkerOptions {
  name: string;
  cluster: ClusterConfig;
  /** The home's config as it is now. */
  config(): Config;
  warn(message: string): void;
}

/** One `retinue worker`: takes jobs from BullMQ, and runs their children on a thread pool of its own. */
export class FleetWorker {
  readonly slots: number;
  readonly #options: WorkerOptions;
  readonly #node: Node<ToWorker, ToCoordinator>;
  readonly #pool: Executor;
  readonly #assignments: Assignments;
  readonly #setAside: SetAside;
  readonly #taken = new Set<Promise<void>>();
  /** What this worker lacks for some needs, or null. Forgotten at each beat. */
  readonly #lacks = new Map<string, string | null>();
  #jobs: Worker<JobData> | undefined;
  #beatAt = Number.POSITIVE_INFINITY;
  #draining = false;
  #cutOff = false;

  constructor(options: WorkerOptions) {
    const { name, cluster, config, warn } = options;
    const { maxConcurrentChildren, threads } = config().delegation;
    const secrets = new Secrets();
    const pool = new ThreadPool(secrets);
    pool.limit(threads);
    this.slots = cluster.slots ?? maxConcurrentChildren;
    this.#options = options;
    this.#setAside = new SetAside(config, warn);
    // Writes are limited by the coordinator, as workers can share a folder.
    this.#pool = new ToolLimits(pool, ["commands"]);
    this.#node = new Node(cluster, secrets, {
      heard: (from, message) => this.#receive(from, message),
      beat: () => this.#beat(),
      ping: () => this.#assignments.ping(),
      silent: (forMs, { message }) => {
        const cutOff = forMs >= cluster.lockMs * LOCK_SHARES.letGo;
        if (cutOff && !this.#cutOff) warn(`${message} This worker has let its children go, and keeps trying.`);
        this.#cutOff = cutOff;
        if (cutOff) this.handOver();
      },
      warn: (_, message) => warn(message),
    });
    const send = (to: string, message: ToCoordinator): void => this.#node.send(to, message);
    this.#assignments = new Assignments({ name, pool: this.#pool, secrets, config, send });
  }

  get running(): number {
    return this.#taken.size;
  }

  /** Resolves once it takes jobs. Rejects with `cluster_unreachable`. Either way, end it with `drain`. */
  async join(): Promise<void> {
    const { cluster } = this.#options;
    await this.#node.join();
    this.#jobs = new Worker<JobData>(QUEUE, (job) => this.#process(job), {
      connection: this.#node.redis,
      prefix: prefixOf(cluster),
      // Joining checks the server. BullMQ's own check prints to the console.
      skipVersionCheck: true,
      concurrency: this.slots,
      lockDuration: cluster.lockMs,
      lockRenewTime: cluster.lockMs * LOCK_SHARES.renew,
      stalledInterval: Math.round(cluster.lockMs * LOCK_SHARES.stalledCheck),
      // Its child goes on in a new job, with the turns that were stored meanwhile.
      maxStalledCount: 0,
      drainDelay: 1,
      runRetryDelay: beatMs(cluster),
    })
      .on("error", this.#node.faulted)
      .on("stalled", (assignment) => this.#node.send(coordinatorOf(assignment), { type: "stalled", assignment }))
      .on("lockRenewalFailed", (assignments) => {
        for (const assignment of assignments) this.#assignments.letGo(assignment);
      });
  }

  /** Takes no more children, waits for those that it has, and leaves the fleet. */
  async drain(): Promise<void> {
    this.#draining = true;
    const closed = this.#jobs?.close();
    if (this.#jobs) this.#announce().catch(this.#node.faulted);
    await Promise.all(this.#taken);
    await Promise.race([closed, setTimeout(CLOSE_MS, undefined, { ref: false })]);
    await Promise.all([this.#node.close(), this.#pool.close()]);
  }

  /** Stops every child, to go on elsewhere from its last stored turn. */
  handOver(): void {
    for (const assignment of this.#assignments.ids) this.#assignments.letGo(assignment);
  }

  async #process({ id = "", data }: Job<JobData>): Promise<void> {
    if (this.#draining || this.#lack(data.needs) !== null) {
      // Not a delayed job: BullMQ would compare this machine's clock with that of whichever worker looks next.
      this.#node.send(coordinatorOf(id), { type: "declined", assignment: id });
      return;
    }
    const taken = this.#assignments.take(id, data);
    this.#taken.add(taken);
    await taken;
    this.#taken.delete(taken);
  }

  #receive(from: string, message: ToWorker): void {
    if (message.type === "drop") this.#assignments.letGo(message.assignment);
    else if (message.type === "verdict") this.#setAside.hear(message.access, message.problem);
    else if (message.type !== "inquiry") this.#assignments.receive(message);
    else this.#node.send(from, { type: "answer", needs: message.needs, lack: this.#lack(message.needs) });
  }

  #lack(needs: Needs): string | null {
    const key = JSON.stringify(needs);
    let lack = this.#lacks.get(key);
    if (lack !== undefined) return lack;
    try {
      grant(needs, this.#options.config());
      lack = this.#setAside.lack(needs);
    } catch (error) {
      lack = problemOf(error).message;
    }
    if (this.#lacks.size < MAX_REMEMBERED_NEEDS) this.#lacks.set(key, lack);
    return lack;
  }

  async #beat(): Promise<void> {
    // A worker that was frozen has lost its locks, and its children must not go on beside their successors.
    if (systemClock.now() - this.#beatAt > this.#options.cluster.lockMs) this.handOver();
    this.#beatAt = systemClock.now();
    this.#lacks.clear();
    const assignments = this.#assignments.ids;
    const [, absent] = await Promise.all([
      this.#announce(),
      this.#node.roster.absent([...new Set(assignments.map(coordinatorOf))]),
    ]);
    for (const assignment of assignments)
      if (absent.includes(coordinatorOf(assignment))) this.#assignments.letGo(assignment);
  }

  #announce(): Promise<void> {
    const { id, roster } = this.#node;
    const { name } = this.#options;
    const { slots, running } = this;
    const state = { draining: this.#draining, set_aside: this.#setAside.reason };
    return roster.beat(id, { id, name, version: VERSION, slots, running, ...state });
  }
}
