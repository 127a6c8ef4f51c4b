import type { Clock } from "../protocol/clock.js";
import type { Entry, UnitInfo } from "../protocol/entry.js";
import type { ResolvedRoute } from "../protocol/route.js";
import type { Secrets } from "../protocol/secrets.js";
import type { AttemptStep, StepFacts } from "../protocol/transcript.js";
import type { BatchWrite } from "../store/batches.js";
import type { BacklogPage, Reusable } from "../store/records.js";
import { backlogPage, storedRoute, type TaskRecord, type Write, withoutKeys } from "../store/records.js";
import { storedEntry, storedTask } from "../store/rows.js";
import type { CallSpec } from "./call-spec.js";
import type { OrchestratorMessage, ScriptEnd, ScriptWrite } from "./messages.js";
import type { RecorderMessage } from "./recorder.js";
import type { Arrival } from "./router.js";
import type { Address } from "./runtime.js";

/** One call's writing to the store, and what its tasks share: routes and schemas. */
export class CallWriter {
  readonly #spec: CallSpec;
  readonly #id: string;
  readonly #secrets: Secrets;
  readonly #clock: Clock;
  readonly #recorder: Address<RecorderMessage>;
  readonly #orchestrator: Address<OrchestratorMessage>;
  readonly #numbers = new Map<ResolvedRoute | string, number>();
  readonly #parts = new Map<number | undefined, ResolvedRoute | string>();

  constructor(
    spec: CallSpec,
    { secrets, clock, recorder }: { secrets: Secrets; clock: Clock; recorder: Address<RecorderMessage> },
    orchestrator: Address<OrchestratorMessage>,
  ) {
    this.#spec = spec;
    this.#id = spec.record.id;
    this.#secrets = secrets;
    this.#clock = clock;
    this.#recorder = recorder;
    this.#orchestrator = orchestrator;
  }

  /** The orchestrator is sent `reply` once all that has been written so far is in the store. */
  afterCommit(reply: OrchestratorMessage): void {
    this.#recorder.send({ type: "sync", from: this.#orchestrator, reply });
  }

  /** `count` tasks follow at once. If there are more, the whole input is kept, so that a crash loses none of it. */
  open(count: number): void {
    const { record: given, selection, source, tree } = this.#spec;
    const context = given.plan.context && this.#secrets.redact(given.plan.context);
    const { settings } = given.plan;
    const instructions = settings.instructions && this.#secrets.redact(settings.instructions);
    const { origin: from } = given.plan;
    const origin = from && { ...from, template: from.template && this.#secrets.redact(from.template) };
    const record = { ...given, plan: { ...given.plan, context, origin, settings: { ...settings, instructions } } };
    if (selection) {
      this.#write({ type: "reopen", record, selection });
      return;
    }
    const { pages = [], storeFirst: staged = false } = source;
    const isWhole = pages.reduce((sum, page) => sum + page.length, 0) <= count;
    const backlog = isWhole ? [] : pages.map((page) => this.#withoutKeys(backlogPage(page, this.#spec.routing)));
    this.#write({ type: "delegation", record, owner: record.depth === 1 ? tree.owner : null, staged, backlog });
  }

  addTask({ index, task, routed, key }: Arrival, unit: number | undefined): TaskRecord {
    const { goal, context, schema, images, group, id, metadata, parameters, fault, prior } = task;
    const role = this.#spec.setups.roleOf(task);
    const { route, label } = prior ?? {};
    const record: TaskRecord = {
      goal,
      context,
      images,
      group,
      role,
      id,
      metadata,
      parameters,
      fault,
      unit,
      route,
      label,
      // A task that is stopped before it is routed again keeps the key that it had.
      key: routed && "route" in routed ? key : prior?.key,
    };
    if (schema !== undefined) record.schema = this.#numberOf(schema);
    if (task.callKey !== undefined) [record.callKey, record.stage] = [task.callKey, task.stage];
    if (task.validated) record.validated = true;
    if (prior && prior.attempt > 1) record.attempt = prior.attempt;
    if (routed && "route" in routed)
      Object.assign(record, { route: this.#numberOf(routed.route), label: routed.label });
    else record.parameters = withoutKeys(task.parameters, this.#spec.routing);
    this.#writeTask(index, record);
    if (prior && (prior.steps > 0 || prior.message !== undefined)) {
      const step: AttemptStep = { type: "attempt", attempt: prior.attempt, retry: prior.retry, message: prior.message };
      this.addStep(index, prior.steps, undefined, 0, { type: "attempt" }, this.#secrets.stringify(step));
    }
    return record;
  }

  /** The task gets no entry, so its unread steers are kept with it. The next `addTask` takes them out again. */
  leaveForResume(index: number, task: TaskRecord, steers: string[]): void {
    if (steers.length > 0) this.#writeTask(index, { ...task, steers });
    this.afterCommit({ type: "entry_committed", entry: null });
  }

  #writeTask(index: number, record: TaskRecord): void {
    const plain = JSON.stringify(storedTask(record));
    // Hiding a key would move the places in the goal that a stored task refers to.
    const json = this.#secrets.redact(plain) === plain ? plain : this.#secrets.stringify(record);
    this.#write({ type: "task", delegation: this.#id, task: index, unit: record.unit ?? null, json });
  }

  allStored(units: (UnitInfo & { number: number })[], whole: boolean): void {
    const rows = units.map(({ number, delegation_id, group }) => ({
      number,
      id: delegation_id,
      group: group === null ? null : this.#secrets.stringify(group),
    }));
    this.#write({ type: "stored", delegation: this.#id, units: rows, whole });
  }

  addStart(task: number, at: number): void {
    this.#write({ type: "start", delegation: this.#id, task, at });
  }

  /** `deployment` is a place in `used`, which is undefined until the child has run. */
  addStep(
    task: number,
    step: number,
    used: ResolvedRoute | undefined,
    deployment: number,
    facts: StepFacts,
    json: string,
  ): void {
    const route = used ? this.#numberOf(used) : null;
    this.#write({
      type: "step",
      delegation: this.#id,
      task,
      step,
      at: this.#clock.now(),
      route,
      deployment,
      facts,
      json,
    });
  }

  /** Returns the entry as it is stored, with keys hidden. */
  addEntry(entry: Entry, unit: number | undefined, reusable: Reusable | null = null): Entry {
    const plain = this.#secrets.values.length === 0 ? "" : JSON.stringify(entry);
    const hasKey = this.#secrets.redact(plain) !== plain;
    const shown: Entry = hasKey ? JSON.parse(this.#secrets.stringify(entry)) : entry;
    // The task may have been stored before that key was known, so its metadata can't stand in.
    const stored = hasKey ? shown : storedEntry(entry);
    const json = plain && stored === entry ? plain : JSON.stringify(stored);
    this.#write({
      type: "entry",
      delegation: this.#id,
      unit: unit ?? null,
      entry,
      at: this.#clock.now(),
      json,
      reusable,
    });
    this.afterCommit({ type: "entry_committed", entry: shown });
    return shown;
  }

  /** For the rows of a workflow or a batch, which come with their keys hidden. */
  add(write: ScriptWrite["write"] | BatchWrite): void {
    this.#write(write);
  }

  close(endedAt: number, durationMs: number, script: ScriptEnd | undefined): void {
    if (script) {
      this.#write({
        type: "workflow_end",
        delegation: this.#id,
        json: JSON.stringify(script.outcome),
        dropped: script.dropped,
      });
    }
    this.#write({ type: "end", delegation: this.#id, endedAt, durationMs });
  }

  routeOf(task: TaskRecord): ResolvedRoute | undefined {
    const route = this.#parts.get(task.route);
    return typeof route === "object" ? route : undefined;
  }

  schemaOf(task: TaskRecord): string | undefined {
    const schema = this.#parts.get(task.schema);
    return typeof schema === "string" ? schema : undefined;
  }

  /** The page itself where it can be, as a copy of every page would double the input's memory. */
  #withoutKeys(page: BacklogPage): BacklogPage {
    const plain = this.#secrets.values.length === 0 ? "" : JSON.stringify(page);
    return this.#secrets.redact(plain) === plain ? page : JSON.parse(this.#secrets.stringify(page));
  }

  #write(write: Write): void {
    this.#recorder.send({ type: "write", from: this.#orchestrator, write });
  }

  #numberOf(value: ResolvedRoute | string): number {
    let part = this.#numbers.get(value);
    if (part === undefined) {
      part = this.#spec.counters.part++;
      this.#parts.set(part, value);
      this.#numbers.set(value, part);
      const json = this.#secrets.stringify(typeof value === "string" ? { schema: value } : storedRoute(value));
      this.#write({ type: "part", delegation: this.#id, part, json });
    }
    return part;
  }
}
