import { pendingRequest } from "../limits/slot.js";
import type { BatchRequest } from "../protocol/batch.js";
import type { ChildCommand, ChildJob, ChildReport, HostRequest, StepNews } from "../protocol/child.js";
import { type Problem, RetinueError } from "../protocol/errors.js";
import { about, aboutTask, type TaskInfo } from "../protocol/events.js";
import { subagentId } from "../protocol/ids.js";
import type { Target } from "../protocol/route.js";
import type { Ending, Step, StepFacts, ToolCall, ToolStep } from "../protocol/transcript.js";
import { measureWork, type Work } from "../protocol/work.js";
import type { Reusable, TaskRecord } from "../store/records.js";
import { routeAt } from "../tasks/checks/acceptance.js";
import { historyOf } from "../tasks/checks/history.js";
import { isInQuestion } from "../tasks/checks/next-move.js";
import { type ChildFacts, childEntry, crashed } from "../tasks/entries.js";
import type { TaskEvent, TaskState } from "../tasks/lifecycle.js";
import { basisOf } from "../tasks/reuse/basis.js";
import type { Batches } from "./batches.js";
import { ChildWorkspace } from "./child-workspace.js";
import type { CallContext, NestedCall } from "./context.js";
import { Review } from "./review.js";
import { announce } from "./step-news.js";

/** How long a stopped child may take to say so, before its thread is taken to be stuck. */
const STOP_GRACE_MS = 5_000;
/** Calls beyond this many stay open, and come back in the child's next round. */
const MAX_DELEGATIONS_PER_TURN = 128;

type Prepared = ReturnType<Review["run"]> & Pick<Review, "acceptance" | "isComposite"> & { isJudge: boolean };

/**
 * The orchestrator's end of one task's child: it starts and stops the child, and serves what that asks for. Slow results
 * go back to the orchestrator's mailbox, marked with the `epoch` that was given.
 */
export class Child {
  readonly info: TaskInfo;
  readonly record: TaskRecord;
  /** Null until it first has a slot. */
  startedAt: number | null;
  readonly #call: CallContext;
  readonly #batches: Batches | null;
  readonly #place: ChildWorkspace;
  #stepCount = 0;
  /** As in `RequestFacts`. */
  #position = 0;
  /** The place in its route's chain that it last asked a permit for. */
  #deployment = 0;
  /** As in `History`, when that was last read. */
  #level = 0;
  #prepared: Prepared | undefined;
  /** Its worktree, if it has one. */
  #workspace: string | undefined;
  /** Whether it has been started with the result of a batch, and has yet to store that. */
  #unread = false;
  #nestedCalls: NestedCall[] = [];
  #hostCalls: AbortController | undefined;
  #cancelGrace: (() => void) | undefined;

  constructor(
    call: CallContext,
    index: number,
    record: TaskRecord,
    batches: Batches | null,
    startedAt: number | null = null,
  ) {
    this.info = aboutTask(call.info, index, subagentId(call.info.delegation_id, index), {});
    this.record = record;
    this.#call = call;
    this.#batches = batches;
    this.#place = new ChildWorkspace(call, this.info);
    this.startedAt = startedAt;
  }

  /** Returns the event that follows, if that is known at once. */
  openWorkspace(epoch: number): TaskEvent | undefined {
    const { clock, emit, writer } = this.#call;
    const { info, record } = this;
    const review = this.#prepare();
    this.#deployment = nextPlace(this.#run.job);
    const { provider, model } = this.#target;
    if (this.startedAt === null) {
      this.startedAt = clock.now();
      writer.addStart(info.task_index, this.startedAt);
      emit("task:start", about(info, { provider, model, ...(record.label !== undefined && { label: record.label }) }));
    } else emit("task:resume", about(info, { provider, model }));
    const turn = this.#batches?.turnOf(info.task_index, this.#position, this.#run.setup.route);
    if (turn === null) return { type: "child_batched", request: null };
    if (turn) [this.#run.job.batch, this.#unread] = [turn, turn.answer !== undefined];
    return this.#place.open(this.#run.setup.route, review.history, (event) => this.#post(epoch, event));
  }

  /** Returns the event that follows, if that is known at once. */
  closeWorkspace(epoch: number): TaskEvent | undefined {
    this.#call.executor.forget(this.info.subagent_id);
    return this.#place.close((event) => this.#post(epoch, event));
  }

  start(epoch: number, workspace: string | undefined, steers: readonly string[]): void {
    const { executor, orchestrator } = this.#call;
    const { task_index: index, subagent_id } = this.info;
    const { setup, job, isJudge } = this.#run;
    this.#workspace = workspace;
    executor.start(
      subagent_id,
      setup,
      Object.assign(job, { workspace, steers: isJudge ? [] : [...steers] }),
      (report) => orchestrator.send({ type: "child_report", index, epoch, report }),
    );
  }

  /** A judge takes none of the messages that are meant for the child. */
  steer(text: string): void {
    if (this.#prepared && !this.#prepared.isJudge) this.tell({ type: "steer", text });
  }

  /** Returns the event that follows, if that is known at once. All its steps must be in the store. */
  review(epoch: number, outcome: Ending): TaskEvent | undefined {
    this.#hostCalls ??= new AbortController();
    const next = this.#review(this.#storedSteps()).next(outcome, {
      workspace: this.#workspace ?? this.#call.spec.record.plan.settings.workspace,
      signal: this.#hostCalls.signal,
      entryOf: (work) => childEntry(this.facts([]), outcome, work),
    });
    if (!(next instanceof Promise)) return next;
    void next.then((event) => this.#post(epoch, event));
    return undefined;
  }

  stop(epoch: number, problem: Problem): void {
    this.#place.stop();
    this.tell({ type: "stop", problem });
    this.#cancelGrace = this.#call.clock.after(STOP_GRACE_MS, () => this.#post(epoch, { type: "stop_unanswered" }));
  }

  tell(command: ChildCommand): void {
    this.#call.executor.tell(this.info.subagent_id, command);
  }

  /** Ends what was begun for it while it ran. */
  cancel(): void {
    this.#cancelGrace?.();
    this.#place.stop();
    this.#hostCalls?.abort();
    this.#hostCalls = undefined;
  }

  /** Serves a report. Returns the event that it amounts to, if it bears on the task's state. */
  hear(report: ChildReport, { slot, ending }: TaskState & { name: "running" }, epoch: number): TaskEvent | undefined {
    const { scheduler, writer } = this.#call;
    const index = this.info.task_index;
    switch (report.type) {
      case "step":
        this.#addStep(report.facts, report.json, report.news);
        return undefined;
      case "await_commit":
        writer.afterCommit({ type: "steps_committed", index, epoch });
        return undefined;
      case "ask": {
        const { deployments } = this.#run.setup.route;
        this.#deployment = report.ask.deployment;
        if (!ending) scheduler.send({ type: "request", slot, request: pendingRequest(report.ask, deployments, index) });
        return undefined;
      }
      case "first_token":
        scheduler.send({ type: "first_token", slot });
        return undefined;
      case "receipt":
        scheduler.send({ type: "receipt", slot, receipt: report.receipt });
        return undefined;
      case "host_request":
        if (!ending) this.#askHost(epoch, report.number, report.request);
        return undefined;
      case "enter":
      case "leave":
        return undefined;
      case "ended": {
        const { isComposite, acceptance } = this.#run;
        if (!isComposite && !isInQuestion(report.ending, acceptance))
          return { type: "child_ended", ending: report.ending, work: report.work };
        // One that has only run to read its cancelled batch is checked on a resume.
        const problem = this.#run.job.batch?.stopped;
        return problem
          ? { type: "cannot_run", ending: { reason: "interrupted", problem } }
          : { type: "review_due", ending: report.ending };
      }
      case "batching":
        return { type: "child_batched", request: report.request };
      case "delegating":
        return { type: "child_delegated", calls: report.calls.slice(0, MAX_DELEGATIONS_PER_TURN) };
      case "lost":
        if (report.final) return { type: "cannot_run", ending: crashed(report.cause) };
        return { type: "child_lost", reason: report.reason ?? "thread_died" };
    }
  }

  /** Starts a delegation for each of the child's `delegate_task` calls. */
  startCalls(epoch: number, calls: ToolCall[]): void {
    const { answerChild, spec } = this.#call;
    const { route, settings } = this.#run.setup;
    // In a workflow, the tools and the route option are those of the child's own `agent` call.
    const parent = { ...spec.record, plan: { ...spec.record.plan, settings, workflow: undefined } };
    const tree = { ...spec.tree, options: { ...spec.tree.options, route: spec.setups.termsOf(route).routeOption } };
    this.#nestedCalls = calls.map((call) => {
      const nested = answerChild({ parent, task: this.info.task_index, call, route, tree });
      void nested.answer.then(({ text, failed, halt }) => {
        const result: ToolStep = { type: "tool", callId: call.id, name: call.name, text, failed };
        const ending: Ending | undefined = halt && {
          reason: halt.code === "budget" ? "budget" : "error",
          problem: halt,
        };
        this.#post(epoch, { type: "call_answered", result, ending });
      });
      return nested;
    });
  }

  joinBatch(epoch: number, request: BatchRequest | null): void {
    this.#batches?.join(this.info.task_index, epoch, this.#position, this.#run.setup.route, request);
  }

  stopCalls(problem: Problem): void {
    for (const call of this.#nestedCalls) call.stop(problem);
  }

  /** For a step that is made on the host's thread. */
  addStep(step: Step): void {
    const news = step.type === "tool" ? { type: step.type, tool: step.name, failed: step.failed } : null;
    this.#addStep({ type: step.type }, this.#call.secrets.stringify(step), news);
    if (step.type === "check") this.#call.emit("task:check", about(this.info, step.result));
  }

  storedWork(): Work {
    const steps = this.#storedSteps();
    this.#level = historyOf(steps).level;
    return measureWork(steps);
  }

  /** `level` is the place of its route among those of `escalate_to`, with 0 for its own. */
  facts(missedSteers: readonly string[], level = this.#level): ChildFacts {
    const { clock, spec, writer } = this.#call;
    const own = writer.routeOf(this.record);
    return {
      index: this.info.task_index,
      subagentId: this.info.subagent_id,
      missedSteers,
      task: this.record,
      backend: spec.record.plan.backend,
      route: own && routeAt(level, own, spec.setups.acceptanceOf(own)),
      durationMs: this.startedAt === null ? 0 : clock.now() - this.startedAt,
    };
  }

  /** What is stored with its entry, if a later task may take that. */
  reusable(ending: Ending, work: Work): Reusable | null {
    const { key, validated } = this.record;
    const basis =
      key !== undefined &&
      this.#prepared &&
      basisOf(ending, work, this.#prepared.acceptance, this.#call.spec.record, this.record);
    return basis ? { key, basis: this.#call.secrets.stringify(Object.assign(basis, { validated })) } : null;
  }

  get #run(): Prepared {
    if (!this.#prepared) throw new Error("the child has not been prepared");
    return this.#prepared;
  }

  get #target(): Target {
    const { deployments } = this.#run.setup.route;
    return (deployments[this.#deployment] ?? deployments[0]).target;
  }

  /** Reads from the store who is to run, and on which route. */
  #prepare(): Review {
    const steps = this.#storedSteps();
    this.#stepCount = steps.length;
    this.#position = steps.filter(({ type }) => type !== "attempt").length;
    const stale = this.#review(steps).staleJudge();
    if (stale) this.addStep(stale);
    const review = this.#review(stale ? [...steps, stale] : steps);
    const { acceptance, isComposite, history } = review;
    this.#prepared = Object.assign(review.run(), { acceptance, isComposite, isJudge: history.judging !== null });
    return review;
  }

  #review(steps: readonly Step[]): Review {
    const route = this.#call.writer.routeOf(this.record);
    if (!route) throw new RetinueError("store", `A task of ${this.info.delegation_id} has no route.`);
    const review = new Review(this.#call, this.record, route, steps);
    this.#level = review.history.level;
    return review;
  }

  #storedSteps(): Step[] {
    const { store, spec } = this.#call;
    return this.startedAt !== null || spec.selection ? store.steps(spec.record.id, this.info.task_index) : [];
  }

  #addStep(facts: StepFacts, json: string, news: StepNews | null): void {
    this.#call.writer.addStep(
      this.info.task_index,
      this.#stepCount++,
      this.#prepared?.setup.route,
      this.#deployment,
      facts,
      json,
    );
    this.#position++;
    if (this.#unread) this.#batches?.read(this.info.task_index, facts, this.#target);
    this.#unread = false;
    if (news && news.type !== "steered") announce(this.#call.emit, this.info, news);
  }

  #askHost(epoch: number, number: number, request: HostRequest): void {
    const { answerHost, orchestrator, spec, clock, secrets } = this.#call;
    const index = this.info.task_index;
    this.#hostCalls ??= new AbortController();
    const { signal } = this.#hostCalls;
    const answered =
      request.kind === "validate"
        ? spec.validation.answer(index, request.value, { clock, secrets, signal })
        : answerHost(request, this.info, signal);
    void answered.then((answer) => orchestrator.send({ type: "host_answered", index, epoch, number, answer }));
  }

  #post(epoch: number, event: TaskEvent): void {
    this.#call.orchestrator.send({ type: "task_event", index: this.info.task_index, epoch, event });
  }
}

/** The place in its chain of a child's next request. One that has fallen back stays there for the rest of its attempt. */
function nextPlace({ steps }: Pick<ChildJob, "steps">): number {
  const moved = steps.findLast(({ type }) => type === "fallback" || type === "attempt");
  return moved?.type === "fallback" ? moved.leg : 0;
}
