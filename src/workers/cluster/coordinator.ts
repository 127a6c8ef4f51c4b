import { Queue } from "bullmq";
import type { ClusterConfig } from "../../config/cluster.js";
import {
  type ChildCommand,
  type ChildJob,
  type ChildReport,
  type ChildSetup,
  type Executor,
  isFinalReport,
} from "../../protocol/child.js";
import { systemClock } from "../../protocol/clock.js";
import type { Problem } from "../../protocol/errors.js";
import type { Secrets } from "../../protocol/secrets.js";
import { measureWork } from "../../protocol/work.js";
import { Inquiries } from "./inquiries.js";
import { accessesOf, needsOf, readsFiles, remoteSetup } from "./needs.js";
import { Node } from "./node.js";
import { Outliers, type Placement } from "./outliers.js";
import { prefixOf, QUEUE, repliesOf } from "./redis.js";
import { faultOf } from "./set-aside.js";
import {
  assignmentId,
  type Instruction,
  type JobData,
  type Needs,
  type RemoteSetup,
  type ToCoordinator,
  type ToWorker,
  type Update,
} from "./wire.js";

/** A child whose worker dies this often, with no step in between, is taken to be the cause. */
const MAX_STALLS = 10;
/** A child that a worker has declined is queued again after this long, or up to twice that. */
const DECLINE_MS = 100;
/** Nobody reads BullMQ's events. */
const KEPT_EVENTS = 100;

export interface FleetListener {
  /** How many children the fleet has room for. */
  room(slots: number): void;
  /** Redis has been away for too long. */
  outage(problem: Problem): void;
  warn(code: string, message: string): void;
}

interface Shared {
  number: number;
  remote: RemoteSetup;
  /** Without, and with, files that the task names. */
  needs: [Needs, Needs];
  deployments: Placement["deployments"];
}

/** What is asked of a worker. */
interface Order {
  child: string;
  shared: Shared;
  needs: Needs;
  job: ChildJob;
  report(report: ChildReport): void;
}

interface Assignment extends Order {
  id: string;
  /** Null while its job waits in the queue. */
  worker: string | null;
  /** Set once its child has been sent. */
  placement?: Placement;
  /** Set while its job has yet to be added. */
  cancelDelay?: (() => void) | undefined;
  sent: number;
  received: number;
  /** Its job was not in Redis at the last look. Twice counts, as its last report can still be on the way. */
  missing: boolean;
}

/**
 * Runs children on workers. Each start is a BullMQ job, and the worker that takes it is sent the child. Whatever goes
 * wrong ends that assignment with `lost`: the child is started again from the store, and late messages are ignored.
 */
export class Coordinator implements Executor {
  /** Rejects with `cluster_unreachable`. */
  readonly ready: Promise<void>;
  readonly inquiries: Inquiries;
  readonly #node: Node<ToCoordinator, ToWorker>;
  readonly #queue: Queue<JobData>;
  readonly #outliers: Outliers;
  readonly #secrets: Secrets;
  readonly #listener: FleetListener;
  readonly #assignments = new Map<string, Assignment>();
  readonly #byChild = new Map<string, Assignment>();
  readonly #stalls = new Map<string, number>();
  readonly #shared = new WeakMap<ChildSetup, Shared>();
  #numbers = 0;
  #closed = false;

  constructor(config: ClusterConfig, secrets: Secrets, listener: FleetListener) {
    this.#secrets = secrets;
    this.#listener = listener;
    this.#node = new Node(config, secrets, {
      heard: (from, message) => this.#receive(from, message),
      beat: () => this.#beat(),
      ping: () => {
        for (const assignment of this.#assignments.values()) this.#send(assignment, { type: "ping" });
      },
      silent(forMs, problem) {
        if (forMs >= config.outageMs) listener.outage(problem);
        else if (forMs >= config.lockMs / 2) {
          listener.warn(problem.code, `${problem.message} Tasks wait up to ${config.outageMs / 1000} s for it.`);
        }
      },
      warn: listener.warn,
    });
    this.#queue = new Queue<JobData>(QUEUE, {
      connection: this.#node.redis,
      prefix: prefixOf(config),
      // Joining checks the server. BullMQ's own check prints to the console.
      skipVersionCheck: true,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: KEPT_EVENTS } },
    }).on("error", this.#node.faulted);
    this.inquiries = new Inquiries(
      config.outageMs,
      (worker, needs) => this.#node.send(worker, { type: "inquiry", needs }),
      (message) => listener.warn("no_worker", message),
    );
    this.#outliers = new Outliers(({ id, name }, access, problem) => {
      this.#node.send(id, { type: "verdict", access, problem });
      if (problem) listener.warn("worker_set_aside", `The worker ${name} is set aside. ${faultOf(access, problem)}`);
    });
    this.ready = this.#node.join();
  }

  start(child: string, setup: ChildSetup, job: ChildJob, report: (report: ChildReport) => void): void {
    this.#drop(this.#byChild.get(child));
    const shared = this.#sharedOf(setup);
    const needs = shared.needs[readsFiles(job.images) ? 1 : 0];
    const assignment = this.#assign({ child, shared, needs, job, report });
    this.#addJob(assignment, job.steps.length > 0);
    this.#failIfUnrunnable(needs, [assignment]);
  }

  tell(child: string, command: ChildCommand): void {
    const assignment = this.#byChild.get(child);
    if (!assignment) return;
    if (command.type === "decision" && "key" in command.decision) this.#outliers.permitted(child, command.decision.key);
    if (command.type === "stop" && (!assignment.worker || this.#node.redis.status !== "ready")) {
      this.#drop(assignment);
      queueMicrotask(() => assignment.report({ type: "lost", cause: "stopped", final: false }));
    } else if (assignment.worker) this.#send(assignment, { type: "tell", command });
    else if (command.type === "steer") assignment.job.steers.push(command.text);
  }

  forget(child: string): void {
    this.#drop(this.#byChild.get(child));
    this.#stalls.delete(child);
    this.#outliers.forget(child);
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const assignment of this.#assignments.values()) this.#drop(assignment);
    this.inquiries.close();
    await this.#node.close();
    this.#queue.close().catch(this.#node.faulted);
  }

  #sharedOf(setup: ChildSetup): Shared {
    let shared = this.#shared.get(setup);
    if (!shared) {
      const remote = remoteSetup(setup);
      const needs = (files: boolean): Needs => needsOf(setup.settings, remote, files);
      const deployments = accessesOf(needs(false)).map((access, at) => ({
        access,
        model: remote.deployments[at]?.target.model,
      }));
      shared = { number: this.#numbers++, remote, needs: [needs(false), needs(true)], deployments };
      this.#shared.set(setup, shared);
    }
    return shared;
  }

  #assign({ child, shared, needs, job, report }: Order): Assignment {
    const id = assignmentId(this.#node.id, this.#numbers++);
    const assignment = { id, child, shared, needs, job, report, worker: null, sent: 0, received: 0, missing: false };
    this.#assignments.set(id, assignment);
    this.#byChild.set(child, assignment);
    return assignment;
  }

  /** A job that could not be added is found missing, and its child is started again. */
  #addJob({ id, child, shared, needs }: Assignment, lifo: boolean): void {
    const data = { child, setup: shared.number, needs };
    void this.#node.tried("add", () => this.#queue.add("child", data, { jobId: id, lifo }));
  }

  /** For a child that was never sent to the worker that took its job. */
  #requeue(declined: Assignment): void {
    this.#remove(declined);
    const assignment = this.#assign(declined);
    assignment.cancelDelay = systemClock.after(DECLINE_MS * (1 + Math.random()), () => {
      assignment.cancelDelay = undefined;
      this.#addJob(assignment, false);
    });
  }

  #receive(from: string, message: ToCoordinator): void {
    if (message.type === "answer") {
      this.inquiries.answered(from, message.needs, message.lack);
      return;
    }
    const assignment = this.#assignments.get(message.assignment);
    if (message.type === "stalled") {
      if (assignment) this.#stalled(assignment);
    } else if (message.type === "declined") {
      if (assignment && !assignment.worker) this.#requeue(assignment);
    } else if (!assignment || (assignment.worker ?? from) !== from) {
      this.#node.send(from, { type: "drop", assignment: message.assignment });
      if (assignment) this.#lose(assignment, "two workers took it");
    } else if (message.n > assignment.received) {
      assignment.worker = from;
      this.#lose(assignment, "Redis lost a message");
    } else if (message.n === assignment.received) {
      assignment.received++;
      this.#handle(from, assignment, message);
    }
  }

  #handle(from: string, assignment: Assignment, message: Update): void {
    if (message.type === "claim") this.#claimed({ id: from, name: message.name }, assignment, message.hasSetup);
    else if (message.type === "report") {
      const { placement } = assignment;
      const report = placement ? this.#outliers.hear(placement, message.report) : message.report;
      if (!report) {
        this.#lose(assignment, "its request failed on its worker");
        return;
      }
      if (report.type === "step") {
        this.#stalls.delete(assignment.child);
        // A worker hides only the keys that it knows.
        if (this.#secrets.redact(report.json) !== report.json) {
          report.json = this.#secrets.stringify(JSON.parse(report.json));
        }
      }
      if (isFinalReport(report)) this.#remove(assignment);
      assignment.report(report);
    }
  }

  #claimed(worker: Placement["worker"], assignment: Assignment, hasSetup: boolean): void {
    const { child, job, needs, shared } = assignment;
    const placement = { child, worker, deployments: shared.deployments, able: () => this.inquiries.able(needs) };
    if (this.#outliers.admits(placement)) {
      assignment.worker = worker.id;
      assignment.placement = placement;
      this.#send(assignment, { type: "start", job, setup: hasSetup ? undefined : shared.remote });
    } else {
      this.#node.send(worker.id, { type: "drop", assignment: assignment.id });
      this.#requeue(assignment);
    }
  }

  #send(assignment: Assignment, message: Instruction): void {
    if (assignment.worker)
      this.#node.send(assignment.worker, Object.assign(message, { assignment: assignment.id, n: assignment.sent++ }));
  }

  async #beat(): Promise<void> {
    const { roster, id } = this.#node;
    const assignments = [...this.#assignments.values()];
    const added = assignments.filter(({ cancelDelay }) => !cancelDelay);
    const [, workers, missing] = await Promise.all([roster.beat(id), roster.workers(), this.#missing(added)]);
    if (this.#closed) return;
    const taking = workers.filter(({ draining }) => !draining);
    this.inquiries.workers = taking;
    if (taking.length === 0) {
      this.#listener.warn("no_worker", "No worker is connected, so tasks wait. Start one with `retinue worker`.");
    }
    const ids = new Set(taking.map((worker) => worker.id));
    const waiting = new Map<Needs, Assignment[]>();
    let room = taking.reduce((sum, { slots }) => sum + slots, 0);
    for (const assignment of assignments.filter((each) => this.#assignments.has(each.id))) {
      if (assignment.missing && missing.has(assignment)) this.#lose(assignment, "Redis lost its job");
      else if (!assignment.worker)
        waiting.get(assignment.needs)?.push(assignment) ?? waiting.set(assignment.needs, [assignment]);
      else if (!ids.has(assignment.worker)) room++;
      assignment.missing = missing.has(assignment);
    }
    for (const [needs, group] of waiting) this.#failIfUnrunnable(needs, group);
    this.#listener.room(room);
  }

  async #missing(assignments: Assignment[]): Promise<Set<Assignment>> {
    const { redis } = this.#node;
    const keys = assignments.map(({ id }) => this.#queue.toKey(id));
    if (keys.length === 0 || (await redis.exists(keys)) === keys.length) return new Set();
    const found = await repliesOf(redis.pipeline(keys.map((key) => ["exists", key])));
    return new Set(assignments.filter((_, at) => found[at] === 0));
  }

  /** For children that were accepted while no worker could be asked, or that none can run any more. */
  #failIfUnrunnable(needs: Needs, assignments: Assignment[]): void {
    const refusal = this.inquiries.refusal(needs);
    if (!refusal) return;
    void Promise.resolve(refusal).then((problem) => {
      if (!problem) return;
      for (const assignment of assignments.filter(({ id, worker }) => !worker && this.#assignments.has(id))) {
        this.#drop(assignment);
        assignment.report({
          type: "ended",
          ending: { reason: "error", problem },
          work: measureWork(assignment.job.steps),
        });
      }
    });
  }

  #stalled(assignment: Assignment): void {
    const stalls = (this.#stalls.get(assignment.child) ?? 0) + 1;
    this.#stalls.set(assignment.child, stalls);
    this.#lose(assignment, `${stalls} workers in a row were lost while they ran it`, stalls >= MAX_STALLS);
  }

  #lose(assignment: Assignment, cause: string, final = false): void {
    this.#drop(assignment);
    assignment.report({ type: "lost", cause, final, reason: "worker_lost" });
  }

  #drop(assignment: Assignment | undefined): void {
    if (!assignment) return;
    this.#remove(assignment);
    if (assignment.worker) this.#node.send(assignment.worker, { type: "drop", assignment: assignment.id });
    // If a worker has just taken it, that worker is told when it asks for the child.
    else this.#queue.remove(assignment.id).catch(this.#node.faulted);
  }

  #remove({ id, child, cancelDelay }: Assignment): void {
    cancelDelay?.();
    this.#assignments.delete(id);
    this.#byChild.delete(child);
  }
}
