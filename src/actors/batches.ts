import { randomBytes } from "node:crypto";
import { safeProblem } from "../agent/take-answer.js";
import type { BatchRequest, BatchTurn } from "../protocol/batch.js";
import { type Problem, RetinueError } from "../protocol/errors.js";
import { keyMark } from "../protocol/key-mark.js";
import { remembered } from "../protocol/remembered.js";
import type { Deployment, ResolvedRoute, Target } from "../protocol/route.js";
import { excerpt } from "../protocol/text.js";
import type { StepFacts } from "../protocol/transcript.js";
import type { BatchRecord } from "../store/batches.js";
import { type BatchEnd, lineId } from "../tasks/batches/job.js";
import type { Taken } from "../tasks/batches/queue.js";
import type { TaskEvent } from "../tasks/lifecycle.js";
import { BatchEndpoint } from "./batch-endpoint.js";
import { BatchFunds } from "./batch-funds.js";
import type { CallContext } from "./context.js";
import type { BatchMessage } from "./messages.js";
import { OpenBatch } from "./open-batch.js";
import { Review } from "./review.js";

/** A batch is submitted once the call has had nothing else to do for this long. */
const TICK_MS = 100;
/** How long a stop waits for a provider to cancel. That can take ten minutes, and a resume collects what comes later. */
const CANCEL_WAIT_MS = 20_000;
const MAX_IDS_CHARS = 500;

interface Open {
  batch: OpenBatch;
  endpoint: BatchEndpoint;
  tasks: Set<number>;
}

interface Waiter {
  epoch: number;
  endpoint: BatchEndpoint;
  batch: string | undefined;
  /** Whether its request is the first that it makes. */
  isNew: boolean;
}

/** The provider batches of one call: it gathers its children's requests, and wakes each child when its batch has ended. */
export class Batches {
  readonly #call: CallContext;
  readonly #isBusy: () => boolean;
  readonly #funds: BatchFunds | null;
  readonly #over = new AbortController();
  readonly #endpoints = new Map<string, BatchEndpoint>();
  readonly #open = new Map<string, Open>();
  /** The suspended tasks, with their epochs, until they are woken. */
  readonly #waiting = new Map<number, Waiter>();
  /** What a task is told when it next starts. */
  readonly #news = new Map<number, Pick<BatchTurn, "refusal" | "stopped">>();
  #stop: Problem | undefined;
  #halt: Problem | undefined;
  #hasChanged = false;
  #cancelTick: (() => void) | undefined;

  /** `isBusy` says whether more requests are on their way. */
  constructor(call: CallContext, isBusy: () => boolean) {
    const { tree, record, selection } = call.spec;
    this.#call = call;
    this.#isBusy = isBusy;
    const stored = selection && !("task" in selection) ? call.store.batches.reservations(record.id) : [];
    this.#funds = tree.budget?.meters ? new BatchFunds(tree.budget, stored, record.plan.batch === true) : null;
    if (this.#funds?.isHolding) this.#tickSoon();
  }

  /** Whether a stop still waits for a provider. */
  get isCancelling(): boolean {
    return this.#stop !== undefined && this.#stop.code !== "engine_closed" && this.#open.size > 0;
  }

  /** What a child starts with. Null when its last request is in a batch that has not been collected. */
  turnOf(task: number, position: number, route: ResolvedRoute): BatchTurn | null {
    const { store, spec, warn } = this.#call;
    const { refusal, stopped = this.#stop } = this.#news.get(task) ?? {};
    this.#news.delete(task);
    const outputCap = this.#funds?.of(task)?.outputCap;
    const turn = { sends: spec.record.plan.batch === true, metered: this.#funds !== null, outputCap, refusal, stopped };
    const row = store.batches.request(spec.record.id, task);
    if (row?.position !== position) {
      if (!turn.sends) this.#funds?.release(task);
      return turn;
    }
    const { batch, result, digest } = row;
    const target = route.deployments[row.deployment]?.target;
    if (!target || this.#storedName(target) !== batch.endpoint) {
      warn(
        "batch",
        `The tasks in the batch ${batch.provider_id ?? batch.id} now go to another model, so its results are left unread. If it still runs, cancel it at the provider.`,
      );
      return turn;
    }
    if (!batch.collected && !stopped) return null;
    return result ? { ...turn, answer: { result, digest, outputCap: row.outputCap } } : turn;
  }

  /** A task has been suspended. Without `request`, it waits for the batch that its last one is in. */
  join(task: number, epoch: number, position: number, route: ResolvedRoute, request: BatchRequest | null): void {
    const { store, spec, clock } = this.#call;
    const row = request ? undefined : store.batches.request(spec.record.id, task);
    const deployment = route.deployments[(request ?? row)?.deployment ?? 0] ?? route.deployments[0];
    const endpoint = this.#endpointOf(deployment);
    this.#waiting.set(task, { epoch, endpoint, batch: row?.batch.id, isNew: position === 0 });
    if (row) (this.#open.get(row.batch.id) ?? this.#begin(row.batch, endpoint, null)).tasks.add(task);
    else if (this.#halt && position === 0) this.#holdBack(task, this.#halt);
    else if (request?.body) {
      const { json, digest, outputCap } = request.body;
      const facts = { position, deployment: request.deployment, digest, outputCap, reservation: this.#funds?.of(task) };
      endpoint.add({ task, facts, tokens: request.inputTokens, prefixId: request.prefixId }, json, clock.now());
    } else if (request) this.#funds?.want(task, request, deployment.target);
    this.#changed();
  }

  /** The child has stored its result as this step. */
  read(task: number, facts: StepFacts, target: Target): void {
    this.#funds?.settle(task, facts, target);
    this.#call.writer.add({ type: "batch_read", delegation: this.#call.info.delegation_id, task });
  }

  /** The task has its entry. */
  forget(task: number): void {
    this.#funds?.release(task);
    this.#news.delete(task);
  }

  /** No more tasks are to start. One whose first request has not been submitted counts as not started. */
  haltNew(problem: Problem): void {
    this.#halt = problem;
    for (const [task, { isNew, batch }] of this.#waiting)
      if (isNew && batch === undefined) this.#holdBack(task, problem);
  }

  /** The whole call is stopped. Its tasks are told so one by one, after this. */
  stopAll(problem: Problem): void {
    this.#stop = problem;
    if (problem.code !== "engine_closed") this.#takeUpStored();
    for (const [id] of this.#open) this.#cancel(id);
  }

  /** A suspended task is stopped. Returns the event that ends it, unless it is to read what its batch has done first. */
  leave(task: number, problem: Problem): TaskEvent | undefined {
    const waiter = this.#waiting.get(task);
    const open = this.#open.get(waiter?.batch ?? "");
    // Closing the engine leaves its batches running. One line of a batch can't be cancelled.
    const waits = problem.code !== "engine_closed" && (!waiter || (open && (this.#stop || open.tasks.size === 1)));
    if (waits) {
      this.#news.set(task, { stopped: problem });
      if (waiter?.batch !== undefined) this.#cancel(waiter.batch);
      return undefined;
    }
    this.#waiting.delete(task);
    waiter?.endpoint.queue.remove(task);
    if (open?.tasks.delete(task)) this.#funds?.forfeit(task);
    else this.#funds?.release(task);
    return { type: "batch_left", ending: { reason: "interrupted", problem } };
  }

  receive(message: BatchMessage): void {
    if (message.type === "batch_tick") this.#tick();
    else if (message.type === "batch_ended") this.#ended(message.id, message.end);
    else this.#leaveUncancelled(message.id);
  }

  /** The call is over. What is still at a provider stays there, for a resume. */
  close(): void {
    this.#over.abort();
    this.#cancelTick?.();
    this.#funds?.releaseAll();
    for (const { batch } of this.#open.values()) batch.letGo();
    for (const { queue } of this.#endpoints.values()) queue.clear();
  }

  /** Warns of the batches of the whole tree that a stop, or tasks that were not taken up again, have left at a provider. */
  warnOfOpen(): void {
    const { store, spec, warn } = this.#call;
    if (spec.record.depth > 1 || this.#stop?.code === "engine_closed" || (spec.selection && "task" in spec.selection))
      return;
    const ids = store.batches.open(spec.record.root).map(({ batch }) => batch.provider_id ?? batch.id);
    if (ids.length === 0) return;
    warn(
      "batch_open",
      `These batches were not collected, and may still be running at the provider: ${excerpt(ids.join(", "), MAX_IDS_CHARS)}. Resume the delegation to collect their results.`,
    );
  }

  /** Begins to follow the batches of an earlier run whose tasks have not had their turn to join them. */
  #takeUpStored(): void {
    const { store, spec, writer } = this.#call;
    const { id, root } = spec.record;
    if (!spec.selection || "task" in spec.selection) return;
    for (const { batch, delegation, task } of store.batches.open(root)) {
      if (delegation !== id || task === null || this.#open.has(batch.id)) continue;
      const record = store.task(id, task);
      const own = writer.routeOf(record);
      const route = own && new Review(this.#call, record, own, store.steps(id, task)).run().setup.route;
      const deployment = route?.deployments.find(({ target }) => this.#storedName(target) === batch.endpoint);
      if (deployment) this.#begin(batch, this.#endpointOf(deployment), null);
    }
  }

  #holdBack(task: number, problem: Problem): void {
    this.#waiting.get(task)?.endpoint.queue.remove(task);
    this.#funds?.release(task);
    this.#post(task, { type: "batch_left", ending: { reason: "interrupted", problem } });
  }

  #storedName(target: Target): string {
    return this.#call.secrets.redact(nameOf(target));
  }

  #endpointOf(deployment: Deployment): BatchEndpoint {
    const { target, credentials } = deployment;
    const name = JSON.stringify([nameOf(target), target.tier, credentials.keys[0], credentials.headers]);
    return remembered(this.#endpoints, name, () => new BatchEndpoint(deployment, this.#over.signal));
  }

  #changed(): void {
    this.#hasChanged = true;
    this.#tickSoon();
  }

  #tickSoon(): void {
    const { clock, orchestrator } = this.#call;
    this.#cancelTick ??= clock.after(TICK_MS, () => orchestrator.send({ type: "batch_tick" }));
  }

  #tick(): void {
    const now = this.#call.clock.now();
    this.#cancelTick = undefined;
    for (const [task, refusal] of this.#funds?.decide() ?? []) this.#wake(task, refusal);
    const isQuiet = !this.#hasChanged && !this.#isBusy();
    this.#hasChanged = false;
    for (const endpoint of this.#endpoints.values()) {
      for (let taken = endpoint.take(now, isQuiet); taken; taken = endpoint.take(now, isQuiet))
        this.#submit(endpoint, taken);
    }
    const isQueued = [...this.#endpoints.values()].some(({ queue }) => queue.size > 0);
    // What is still held then is for tasks that this run will not take up.
    if (isQuiet && !isQueued && this.#open.size === 0) this.#funds?.releaseAll();
    if (isQueued || this.#funds?.isWanted || (this.#funds?.isHolding && this.#open.size === 0)) this.#tickSoon();
  }

  #submit(endpoint: BatchEndpoint, taken: Taken): void {
    const { writer, clock, info } = this.#call;
    const { target, credentials } = endpoint.deployment;
    const record: BatchRecord = {
      id: `retinue-${randomBytes(8).toString("hex")}`,
      model: target.model,
      status: "submitting",
      requests: taken.requests.length,
      completed: 0,
      failed: 0,
      created_at: new Date(clock.now()).toISOString(),
      collected: false,
      endpoint: this.#storedName(target),
      keyMark: keyMark(credentials.keys.slice(0, 1)),
      tokens: taken.tokens,
      bytes: taken.bytes,
    };
    const requests = taken.requests.map(({ task, facts }): [number, typeof facts] => [task, facts]);
    writer.add({
      type: "batch_intent",
      delegation: info.delegation_id,
      id: record.id,
      json: JSON.stringify(record),
      requests,
    });
    if (taken.leads) endpoint.waitFor(record.id, clock.now());
    const { tasks } = this.#begin(record, endpoint, taken);
    for (const [task] of requests) {
      tasks.add(task);
      const waiter = this.#waiting.get(task);
      if (waiter) waiter.batch = record.id;
    }
  }

  #begin(record: BatchRecord, endpoint: BatchEndpoint, taken: Taken | null): Open {
    const { api, deployment, queue } = endpoint;
    const lines = taken?.lines(api, (line) => lineId(record, line)) ?? null;
    const open = { batch: new OpenBatch(this.#call, record, deployment, api), endpoint, tasks: new Set<number>() };
    this.#open.set(record.id, open);
    queue.openTokens += record.tokens;
    void open.batch.run(lines);
    return open;
  }

  #cancel(id: string): void {
    if (this.#stop?.code !== "engine_closed") this.#open.get(id)?.batch.cancel(CANCEL_WAIT_MS);
  }

  #leaveUncancelled(id: string): void {
    const open = this.#takeOpen(id);
    if (!open) return;
    for (const task of open.tasks) this.#wake(task, undefined);
  }

  #ended(id: string, end: BatchEnd): void {
    const open = this.#takeOpen(id);
    if (!open) return;
    const { endpoint, tasks, batch } = open;
    const { queue, deployment } = endpoint;
    const problem =
      "failure" in end &&
      safeProblem(end.failure, deployment.credentials.keys[0] ?? null, deployment, this.#call.secrets);
    if (end.type === "unsupported" && problem) throw unsupported(deployment.target, problem);
    if (end.type === "left" && problem) {
      const ending = { reason: "error", problem: unreachable(batch.record, problem, end.isKey) } as const;
      for (const task of tasks) {
        this.#funds?.forfeit(task);
        this.#post(task, { type: "batch_left", ending });
      }
      return;
    }
    let refusal = end.type === "refused" && problem ? problem : undefined;
    if (end.type === "collected") endpoint.succeeded();
    else if (end.type === "too_large" && problem) {
      if (batch.record.requests === 1) refusal = problem;
      else queue.turnedAway(batch.record.bytes);
    } else if (end.type === "overflow" && problem) {
      const shutOut = endpoint.overflowed(batch.record, end.stated, problem, this.#call.clock.now());
      if (shutOut !== "none") refusal = problem;
      if (shutOut === "all") for (const task of queue.clear()) this.#wake(task, refusal);
    }
    for (const task of tasks) this.#wake(task, refusal);
    this.#changed();
  }

  #takeOpen(id: string): Open | undefined {
    const open = this.#open.get(id);
    if (!open) return undefined;
    this.#open.delete(id);
    open.batch.letGo();
    open.endpoint.closed(id);
    open.endpoint.queue.openTokens -= open.batch.record.tokens;
    return open;
  }

  #wake(task: number, refusal: Problem | undefined): void {
    if (refusal) {
      this.#news.set(task, { ...this.#news.get(task), refusal });
      this.#funds?.release(task);
    }
    this.#hasChanged = true;
    this.#post(task, { type: "committed" });
  }

  /** Once its steps are in the store, as it goes on from there. */
  #post(index: number, event: TaskEvent): void {
    const waiter = this.#waiting.get(index);
    this.#waiting.delete(index);
    if (waiter) this.#call.writer.afterCommit({ type: "task_event", index, epoch: waiter.epoch, event });
  }
}

function nameOf({ apiMode, baseUrl, model }: Target): string {
  const { origin, pathname } = new URL(baseUrl);
  return `${apiMode} ${origin}${pathname} ${model}`;
}

function unreachable({ id, provider_id = id }: BatchRecord, { message }: Problem, isKey: boolean): Problem {
  const advice = isKey
    ? "Restore the key that it was submitted with, and resume."
    : "Resume the delegation to try again.";
  return {
    code: isKey ? "missing_key" : "batch_unanswered",
    message: `The batch ${provider_id} can't be reached. ${advice} ${message}`,
  };
}

function unsupported({ baseUrl, apiMode }: Target, { message }: Problem): RetinueError {
  const api = apiMode === "anthropic_messages" ? "Anthropic's Message Batches" : "OpenAI's Files and Batches";
  const said = message.replace(/^(HTTP \d+\.) .*?(The server said)/s, "$1 $2");
  return new RetinueError(
    "batch_unsupported",
    `${new URL(baseUrl).origin} does not have ${api}, and nothing was sent at the full price. To pay the full price, resume with --no-batch. ${said}`,
  );
}
