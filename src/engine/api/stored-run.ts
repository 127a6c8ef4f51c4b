import { setTimeout } from "node:timers/promises";
import type { BatchInfo } from "../../protocol/batch.js";
import { type Counts, type DelegationStanding, type Entry, totalOf } from "../../protocol/entry.js";
import { parseId, subagentId } from "../../protocol/ids.js";
import { type ModelFigures, ModelTally } from "../../protocol/model-tally.js";
import type { SandboxPolicy } from "../../protocol/route.js";
import type { Step } from "../../protocol/transcript.js";
import { infoOf } from "../../store/batches.js";
import { type Order, POLL_MS } from "../../store/owners.js";
import type { TaskRecord } from "../../store/records.js";
import type { Store, StoredDelegation } from "../../store/store.js";
import type { StageCounts } from "../../store/workflows.js";
import { viewOf, type Waited } from "../views.js";

export type { StageCounts };

/** Is told why an order waits for a store that another process holds. With one, the order waits for as long as that takes. */
type Warn = (message: string) => void;

/** A delegation, a unit or a child. Each method reads the store afresh. Tasks are named by their index. */
export class StoredRun {
  readonly id: string;
  /** Set for a child. */
  readonly index: number | undefined;
  /** Its delegation, as it was when this was found. */
  readonly record: StoredDelegation;
  readonly #store: Store;
  readonly #obey: (order: Order) => boolean;

  constructor(store: Store, id: string, record: StoredDelegation, obey: (order: Order) => boolean) {
    this.id = id;
    this.index = parseId(id).index;
    this.record = record;
    this.#store = store;
    this.#obey = obey;
  }

  standing(): DelegationStanding {
    return this.view().standing;
  }

  /** The standing, with the entries behind it. */
  view(): Waited {
    return viewOf(this.#store, this, this.#store.isPending(this.id), Date.now());
  }

  /** What each model did for a delegation and its descendants. A unit or a child has no such figures. */
  models(): ModelFigures[] {
    const tally = new ModelTally();
    for (const use of this.#store.timeline.uses(this.id)) tally.add(use);
    return tally.figures();
  }

  /** Whether it is the whole of a workflow, and not one of its children. */
  get isWorkflow(): boolean {
    return this.id === this.record.id && this.record.plan.workflow !== undefined;
  }

  /** A workflow's progress by stage. It is empty when no call names one. */
  stages(): StageCounts[] {
    const stages = this.isWorkflow ? this.#store.workflows.stages(this.id) : [];
    return stages.some(({ stage }) => stage !== null) ? stages : [];
  }

  /** Counts, by stage, the entries that a workflow's resume would leave as they are. */
  stagesKeptOnResume(retryFailed: boolean): StageCounts[] {
    return this.isWorkflow ? this.#store.workflows.stages(this.id, { retryFailed }) : [];
  }

  /** A page of what a workflow's latest run has logged. Start from 0, and go on from the last `seq`. */
  linesAfter(seq: number): { seq: number; at: number; message: string }[] {
    return this.#store.workflows.linesAfter(this.record.id, seq);
  }

  /** Gives each line that a workflow has logged to `each`, and new ones for as long as it runs and `follows`. */
  async followLines(
    each: (line: { at: number; message: string }) => Promise<void>,
    follows: () => boolean,
  ): Promise<void> {
    for (let seq = 0; ; await setTimeout(POLL_MS)) {
      // Asked first, so that the last lines are read after it has ended.
      const running = this.#store.isPending(this.record.id);
      for (let page = this.linesAfter(seq); page.length > 0; page = this.linesAfter(seq)) {
        for (const line of page) await each(line);
        seq = page.at(-1)?.seq ?? seq;
      }
      if (!running || !follows()) return;
    }
  }

  /** The newest of the providers' batches that its tree has used, oldest first. */
  batches(limit: number): BatchInfo[] {
    return this.#store.batches.ofTree(this.record.root, limit).map(infoOf);
  }

  /** Whether its tree has a batch that has not been collected. */
  hasOpenBatch(): boolean {
    return this.#store.batches.open(this.record.root).length > 0;
  }

  /** The process that runs its delegation, if one does. */
  pid(): number | null {
    const owner = this.#store.owners.of(this.record.id);
    return owner === null ? null : Number.parseInt(owner, 10);
  }

  /** Whether it is a delegation that does not hold all the tasks that it was sent. */
  isCutOff(): boolean {
    return this.#store.delegation(this.id)?.intact === false;
  }

  taskCount(): number {
    return this.#store.taskCount(this.record.id);
  }

  task(index: number): TaskRecord {
    return this.#store.task(this.record.id, index);
  }

  /** A task's output schema as JSON, if it has one. */
  schema(index: number): string | undefined {
    return this.#store.timeline.schema([this.record.id, index]);
  }

  /** The sandbox that its delegation's commands ran in: the call's, or else that of any task's profile. */
  sandbox(): SandboxPolicy | undefined {
    const { id, plan } = this.record;
    if (plan.settings.sandbox) return plan.settings.sandbox;
    const routes = new Set(Array.from({ length: this.taskCount() }, (_, index) => this.task(index).route));
    return [...routes]
      .map((part) => (part === undefined ? undefined : this.#store.unfinished.route(id, part).profile?.sandbox))
      .find(Boolean);
  }

  entry(index: number): Entry | undefined {
    return this.#store.entry(this.record.id, index);
  }

  /** A page of its delegation's entries in the order that they ended. Start from 0, and go on from the last `seq`. */
  entriesAfter(seq: number): { seq: number; entry: Entry }[] {
    return this.#store.entriesAfter(this.record.id, seq);
  }

  /** The first tasks of its delegation that have no entry. */
  unfinished(limit: number): { index: number; goal: string }[] {
    return this.#store.pending(this.record.id, limit);
  }

  /** The commonest ways that its tasks did not complete, with the first entry of each. */
  failures(limit: number): { entry: Entry; count: number }[] {
    return this.#store.causes(this.id, limit);
  }

  /** Counts the entries that a resume would leave as they are. */
  keptOnResume(retryFailed: boolean): Counts {
    return this.#store.unfinished.kept(this.record.id, { retryFailed });
  }

  /** How many of its delegation's own tasks a plain resume would take up. */
  resumable(): number {
    return this.taskCount() - totalOf(this.keptOnResume(false));
  }

  stepCount(index: number): number {
    return this.#store.timeline.stepCount([this.record.id, index]);
  }

  steps(index: number, from: number, limit: number): { at: number; step: Step }[] {
    return this.#store.timeline.steps([this.record.id, index], from, limit);
  }

  /** Gives each step of a task to `each`, and new ones for as long as `follows`. Resolves with whether it still runs. */
  async follow(index: number, each: (step: Step) => Promise<void>, follows: () => boolean): Promise<boolean> {
    const child = subagentId(this.record.id, index);
    for (let given = 0; ; await setTimeout(POLL_MS)) {
      // Asked first, so that the last steps are read after it has ended.
      const running = this.#store.isPending(child);
      const steps = this.#store.steps(this.record.id, index, given);
      for (const step of steps) await each(step);
      given += steps.length;
      if (!running || !follows()) return running;
    }
  }

  /** Waits for its end, or with `any` for its next entry. Resolves with false when the time ran out first. */
  async wait(mode: "all" | "any", timeoutMs: number): Promise<boolean> {
    const store = this.#store;
    const deadline = performance.now() + timeoutMs;
    const mark = store.lastSeq(this.id);
    const isOver = (): boolean => (mode === "any" && store.lastSeq(this.id) > mark) || !store.isPending(this.id);
    while (!isOver() && performance.now() < deadline) await setTimeout(POLL_MS);
    return isOver();
  }

  /** Resolves with whether it was running, as soon as its engine has taken the order. */
  async requestStop(warn?: Warn): Promise<boolean> {
    return this.#store.isPending(this.id) && this.#order({ type: "stop", id: this.id }, warn);
  }

  /** Like `requestStop`, and also waits for the entries. */
  async stop(warn?: Warn): Promise<boolean> {
    const store = this.#store;
    const owner = store.owners.of(this.record.id);
    const stopped = await this.requestStop(warn);
    // Another owner means that it has stopped, and been resumed since.
    while (store.isPending(this.id) && store.owners.of(this.record.id) === owner) await setTimeout(POLL_MS);
    return stopped;
  }

  /** Resolves with whether the child took the message. */
  async steer(index: number, text: string, warn?: Warn): Promise<boolean> {
    const { messageText } = await import("../../tasks/control.js");
    return this.#order({ type: "steer", id: subagentId(this.record.id, index), message: messageText(text) }, warn);
  }

  /** Acknowledges the units that lie wholly within it. */
  acknowledge(): void {
    this.#store.units.acknowledgeWithin(this.id);
  }

  async #order(order: Order, warn: Warn | undefined): Promise<boolean> {
    const { owners } = this.#store;
    if (owners.of(this.record.id) === owners.locks.own) return this.#obey(order);
    return owners.ask(this.record.id, order, () => this.#store.isOpen, warn);
  }
}
