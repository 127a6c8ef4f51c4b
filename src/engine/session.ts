import { type CallSettingsInput, readCallSettings } from "../config/call-options.js";
import { checkSignal, onAbort } from "../protocol/abort.js";
import type {
  CompletionUnit,
  DelegationResult,
  DelegationStanding,
  DelegationSummary,
  Dispatch,
  Entry,
} from "../protocol/entry.js";
import { DelegationError, problemOf, STOPPED } from "../protocol/errors.js";
import type { AsItem, AsJson, CallOutput, OutputOf, ResultOf } from "../protocol/inferred.js";
import { type JsonObject, kindOf } from "../protocol/json.js";
import type { StandardSchema } from "../protocol/json-schema/standard.js";
import type { DelegateInput, ToolDefinition } from "../protocol/task.js";
import type { WorkflowPlan, WorkflowResult } from "../protocol/workflow.js";
import type { CallFiles } from "../store/records.js";
import { messageText } from "../tasks/control.js";
import { delegateDefinition } from "../tasks/definition.js";
import { type FileTasks, inputFor, liveInputFor } from "../tasks/files/input.js";
import type { LiveInput } from "../tasks/input.js";
import { MAX_VIEW_BYTES } from "../tasks/model-view.js";
import { Background, continuation } from "./background.js";
import type { Calls, Parts, RunOptions } from "./calls.js";
import { runCommand } from "./commands.js";
import { type Ask, answerHost, type HostCallOptions } from "./host-call.js";
import type { SchemaContext } from "./kept-validators.js";
import type { Run } from "./live.js";
import { answerModel } from "./model-call.js";
import { canNest } from "./plan.js";
import { standingOf } from "./views.js";
import { answerWaiting, type WaitingTool } from "./waiting-call.js";
import type { Workflow, WorkflowOptions } from "./workflow/api.js";
import { runWorkflow, startOf, type WorkflowRun } from "./workflow/run.js";
import { isScript, type ScriptFunction } from "./workflow/script.js";

const MAX_LISTED = 1_000;

export interface SignalOption {
  signal?: AbortSignal;
}

export interface CallOptions<Output = unknown> extends SignalOption, CallSettingsInput<Output> {}

/** The Standard Schema that a call's tasks were given, or a function that returns each one's. */
export type SchemaOption = StandardSchema | ((task: SchemaContext) => StandardSchema | undefined);

/** ArkType's schemas are functions too. */
type OutputUnder<Option> = OutputOf<
  Option extends StandardSchema ? Option : Option extends (task: never) => infer Schema ? NonNullable<Schema> : never
>;

export interface ContinueOptions<Option = SchemaOption> extends CallOptions<OutputUnder<Option>> {
  /** Needed in any engine but the one that the tasks were given to, as a schema's own checks can't be stored. */
  output_schema?: Option;
}

export interface ResumeOptions<Option = SchemaOption> extends ContinueOptions<Option> {
  /** Also runs the tasks that failed by themselves. */
  retryFailed?: boolean;
}

export interface WaitOptions extends SignalOption {
  /** `any` resolves as soon as there is an entry that no earlier wait has returned. The default is `all`. */
  mode?: "all" | "any";
  timeoutMs?: number;
}

// A method that infers `output` has a second signature with a plain result, which is the one that `ReturnType` sees. It
// takes all that the first does, under the same type parameter, so that a function can stand in for it and forward to it.

/** One parent conversation. It reaches only its own delegations and their descendants. */
export class Session {
  readonly key: string;
  /** The `delegate_task` definition to give a model. It is fixed for the session's life. */
  readonly tool: ToolDefinition;
  readonly #parts: Parts;
  readonly #calls: Calls;
  readonly #background: Background;
  readonly #forget: () => void;

  /** @internal */
  constructor(key: string, parts: Parts, calls: Calls, forget: () => void) {
    this.key = key;
    this.#parts = parts;
    this.#calls = calls;
    this.#forget = forget;
    this.#background = new Background(key, parts, calls);
    this.tool = this.#definition(false);
  }

  /**
   * Runs the tasks and waits for all their entries. Aborting stops them, and the promise still resolves, with what
   * they had done. Throws a `DelegationError` when the call as a whole can't run.
   */
  delegate<const Input extends DelegateInput>(
    input: Input,
    options?: CallOptions<CallOutput<Input>>,
  ): Promise<ResultOf<Input>>;
  delegate<const Input extends DelegateInput>(
    input: Input | DelegateInput,
    options?: CallOptions<CallOutput<Input>> | CallOptions,
  ): Promise<DelegationResult>;
  async delegate(input: DelegateInput, options: CallOptions = {}): Promise<DelegationResult> {
    const run = this.#calls.start(this.key, input, this.#runOptions(options));
    return this.#withEntries(await this.#awaited(run, options));
  }

  /** Stores the tasks and runs them in the background. Aborting stops them only until this has resolved. */
  dispatch<const Input extends DelegateInput>(
    input: Input,
    options?: CallOptions<CallOutput<Input>>,
  ): Promise<Dispatch>;
  dispatch<const Input extends DelegateInput>(
    input: Input | DelegateInput,
    options?: CallOptions<CallOutput<Input>> | CallOptions,
  ): Promise<Dispatch>;
  async dispatch(input: DelegateInput, options: CallOptions = {}): Promise<Dispatch> {
    const run = this.#calls.start(this.key, input, { ...this.#runOptions(options), background: true });
    return this.#background.dispatched(run, options.signal);
  }

  /**
   * Runs a function of many stages as one delegation, and resolves with what it returned. Aborting stops it, and the
   * promise still resolves. If the function throws, so does this, once what it had started has ended.
   */
  workflow<Result, Args extends object = JsonObject>(
    run: Workflow<Args, Result>,
    options?: WorkflowOptions<Args>,
  ): Promise<WorkflowResult<AsItem<AsJson<Result>>>>;
  async workflow(run: unknown, options: WorkflowOptions<object> = {}): Promise<WorkflowResult> {
    if (!isScript(run)) throw new DelegationError("bad_input", `workflow takes a function, not ${kindOf(run)}.`);
    this.#checkOpen();
    const { result, thrown } = await this.#workflow(
      run,
      () => startOf(options, this.key, this.#parts, this.#calls),
      options,
    );
    if (result.status !== "failed") return result;
    const error = new DelegationError("workflow_failed", result.error ?? "", { delegationId: result.delegation_id });
    throw Object.assign(error, { cause: thrown });
  }

  /** @internal Like `workflow`, for a script's file: a new run of it, or the stored one with this id. It resolves when that throws. */
  async workflowFile(
    run: ScriptFunction,
    start: WorkflowPlan | string,
    options: WorkflowOptions,
    how: Pick<RunOptions, "files" | "reroutes">,
  ): Promise<WorkflowResult> {
    const find = (): WorkflowRun["start"] => {
      const found = typeof start === "string" ? this.#parts.store.delegation(this.#background.own(start).id) : start;
      if (found) return found;
      throw new DelegationError("already_running", `${start} is still running. Wait for it.`);
    };
    return (await this.#workflow(run, find, options, how)).result;
  }

  /** Answers a model's call of `tool` with JSON of bounded size. Tasks run in the background. Never throws. */
  call(input: unknown, { signal }: SignalOption = {}): Promise<JsonObject> {
    return this.#answer(answerModel, input, signal);
  }

  /** @internal Like `delegate`, for tasks from a file. Their entries stay in the store, as there can be millions. */
  async delegateFile(tasks: FileTasks, files: CallFiles, options: CallOptions): Promise<DelegationSummary> {
    const run = this.#calls.start(this.key, inputFor(tasks, this.tool), { ...this.#runOptions(options), files });
    return this.#awaited(run, options);
  }

  /** @internal Like `delegateFile`, for tasks that start as they arrive. */
  async delegateLive(input: LiveInput, files: CallFiles, options: CallOptions): Promise<DelegationSummary> {
    const run = this.#calls.start(this.key, liveInputFor(input, this.tool), { ...this.#runOptions(options), files });
    return this.#awaited(run, options);
  }

  /** @internal Like `dispatch`, for tasks from a file. */
  async dispatchFile(tasks: FileTasks, files: CallFiles, options: CallOptions): Promise<Dispatch> {
    const how = { ...this.#runOptions(options), files, background: true };
    return this.#background.dispatched(this.#calls.start(this.key, inputFor(tasks, this.tool), how), options.signal);
  }

  /** @internal Like `resume`, and the entries stay in the store. `reroutes` is as in `RunOptions`. */
  async resumeSummary(id: string | undefined, options: ResumeOptions, reroutes = false): Promise<DelegationSummary> {
    const selection = { retryFailed: options.retryFailed === true };
    const run = await this.#background.reopen(
      id,
      () => selection,
      { ...this.#runOptions(options, "retryFailed", "output_schema"), reroutes, outputSchema: options.output_schema },
      options.signal,
    );
    return this.#awaited(run, options);
  }

  /** @internal `delegate_task` for an agent framework, whose tools must return their results. */
  waitingTool(): WaitingTool {
    return { ...this.#definition(true), call: (input, signal) => this.#answer(answerWaiting, input, signal) };
  }

  /** @internal Like `call`, for an MCP host: a call that starts work also waits for it, for a time. */
  callAndWait(input: JsonObject, options: HostCallOptions): Promise<JsonObject> {
    const ask: Ask = (args) => this.#answer(answerModel, args, options.signal, options.maxBytes);
    return answerHost(input, { ...options, ask, session: this, parts: this.#parts });
  }

  /** The units that are not acknowledged, oldest first, then each new one. Ends on abort or close. */
  async *completions({ signal }: SignalOption = {}): AsyncGenerator<CompletionUnit, void> {
    const { units } = this.#parts.store;
    checkSignal(signal);
    const reading = (): boolean => this.#background.isOpen && !signal?.aborted;
    for (let seq = 0; reading(); ) {
      const page = units.offersAfter(this.key, seq);
      if (page.length === 0) await this.#calls.live.changed(signal);
      for (const offer of page) {
        seq = offer.seq;
        const unit = reading() ? units.offered(offer.id) : undefined;
        if (unit) yield unit;
      }
    }
  }

  /** The unit is not offered again. Acknowledging it twice does no harm. */
  async ack(unitId: string): Promise<void> {
    this.#checkOpen();
    const { id } = this.#background.own(unitId);
    const writable = this.#background.untilWritable();
    if (writable) await writable;
    this.#parts.store.units.acknowledge(id);
  }

  /** A delegation's entries in the order that they end, in constant memory. Ends early on abort or close. */
  async *results(id: string, { signal }: SignalOption = {}): AsyncGenerator<Entry, void> {
    const { store } = this.#parts;
    checkSignal(signal);
    if (!this.#background.isOpen) return;
    const target = this.#background.own(id);
    if (target.unit || target.index !== undefined) {
      yield* (await this.wait(id, { signal })).results;
      return;
    }
    for (let seq = 0; !signal?.aborted && this.#background.isOpen; ) {
      const more = this.#calls.live.runs(id);
      const page = store.entriesAfter(id, seq);
      if (page.length === 0 && !more) return;
      if (page.length === 0) await this.#calls.live.changed(signal);
      for (const row of page) {
        if (signal?.aborted) return;
        seq = row.seq;
        yield row.entry;
      }
    }
  }

  /** The session's newest 1,000 delegations, newest first. */
  list(): DelegationStanding[] {
    const { store, clock } = this.#parts;
    this.#checkOpen();
    return store.roots(this.key, MAX_LISTED).map((id) => standingOf(store, id, clock.now()));
  }

  /**
   * Waits for a delegation, a unit or a child, or without an id for all that runs, and gives the entries so far.
   * A timeout or an abort ends the wait and leaves the work running.
   */
  async wait(id?: string, options: WaitOptions = {}): Promise<DelegationStanding & { results: Entry[] }> {
    checkSignal(options.signal);
    this.#checkOpen();
    const { standing, entries } = await this.#background.wait(id, options);
    return { ...standing, results: [...entries("all")] };
  }

  /** The child reads the message before its next turn. If it ends first, its entry has it as `missed_steer`. */
  async steer(subagentId: string, message: string): Promise<{ subagent_id: string; status: "queued" }> {
    this.#checkOpen();
    return this.#background.steer(subagentId, message);
  }

  /** Stops a delegation, a unit, a child, or everything of this session, and resolves when they have their entries. */
  async stop(id?: string): Promise<void> {
    if (this.#parts.store.isOpen) await this.#background.stop(id);
  }

  /** Gives a child that has ended one more message, on its own transcript and route, and resolves with its new entry. */
  continue<Option extends SchemaOption>(
    subagentId: string,
    message: string,
    options?: ContinueOptions<Option>,
  ): Promise<Entry<OutputUnder<Option>>>;
  continue<Option extends SchemaOption>(
    subagentId: string,
    message: string,
    options?: ContinueOptions<Option> | ContinueOptions,
  ): Promise<Entry>;
  async continue(subagentId: string, message: string, options: ContinueOptions = {}): Promise<Entry> {
    const text = messageText(message);
    const run = await this.#background.reopen(
      subagentId,
      (task) => continuation(task, text),
      { ...this.#runOptions(options, "output_schema"), outputSchema: options.output_schema },
      options.signal,
    );
    await run.done.finally(onAbort(options.signal, () => run.stop(STOPPED)));
    const entry = this.#parts.store.entry(run.id, this.#background.own(subagentId).index ?? -1);
    if (!entry) throw new DelegationError("engine_closed", `The engine closed. Resume ${run.id} in a new engine.`);
    return entry;
  }

  /** Goes on with what was cut off, stopped, or ended by a budget or an outage. Without an id, the newest delegation. */
  resume<Option extends SchemaOption>(
    id?: string,
    options?: ResumeOptions<Option>,
  ): Promise<DelegationResult<OutputUnder<Option>>>;
  resume<Option extends SchemaOption>(
    id?: string,
    options?: ResumeOptions<Option> | ResumeOptions,
  ): Promise<DelegationResult>;
  async resume(id?: string, options: ResumeOptions = {}): Promise<DelegationResult> {
    return this.#withEntries(await this.resumeSummary(id, options));
  }

  /** Runs one of `engine.commands` for this session, and resolves with the text to show. */
  command(name: string, args = ""): Promise<string> {
    return runCommand(this.#parts, name, args, this.key);
  }

  /** Stops its work and ends its iterators. Its results and unacknowledged units stay, for a session with its key. */
  async close(): Promise<void> {
    if (this.#background.closed) return;
    const stopped = this.#calls.live.stopAll(this.key, STOPPED);
    this.#background.closed = true;
    this.#forget();
    await stopped;
    this.#calls.live.changes.notify();
  }

  async #answer(
    answer: typeof answerModel,
    input: unknown,
    signal: AbortSignal | undefined,
    maxBytes = MAX_VIEW_BYTES,
  ): Promise<JsonObject> {
    try {
      checkSignal(signal);
      this.#checkOpen();
      const caller = { key: this.key, parts: this.#parts, calls: this.#calls, background: this.#background, maxBytes };
      return await answer(input, caller, signal);
    } catch (error) {
      const { code, message } = problemOf(error);
      return { error: this.#parts.secrets.redact(message), error_code: code };
    }
  }

  async #workflow(
    run: ScriptFunction,
    find: () => WorkflowRun["start"],
    options: WorkflowOptions<object>,
    how: Pick<RunOptions, "files" | "reroutes"> = {},
  ): ReturnType<typeof runWorkflow> {
    const { signal, retryFailed = false } = options;
    const given = this.#runOptions(options, "name", "args", "retryFailed");
    const writable = this.#background.untilWritable(signal);
    if (writable) await writable;
    const started = { ...given, ...how, session: this.key, start: find(), retryFailed, signal };
    return runWorkflow(run, started, this.#parts, this.#calls);
  }

  #runOptions(options: CallOptions, ...others: string[]): RunOptions {
    checkSignal(options.signal);
    this.#checkOpen();
    const warn = (message: string): void => this.#parts.events.warn("unknown_option", message);
    return { settings: readCallSettings(options, ["signal", ...others], warn) };
  }

  async #awaited(run: Run, options: CallOptions): Promise<DelegationSummary> {
    const stop = (): void => this.#calls.live.get(run.id)?.stop(STOPPED);
    let summary = await run.done.finally(onAbort(options.signal, stop));
    // A child that was continued meanwhile has no entry until it ends again.
    for (let live = this.#calls.live.get(run.id); live?.isContinuing; live = this.#calls.live.get(run.id)) {
      await live.ended.finally(onAbort(options.signal, stop));
      summary = this.#parts.store.summary(run.id);
    }
    return summary;
  }

  #withEntries({ delegation_id, ...totals }: DelegationSummary): DelegationResult {
    return { delegation_id, results: [...this.#parts.store.entries(delegation_id)], ...totals };
  }

  #definition(waits: boolean): ToolDefinition {
    const config = this.#parts.config();
    const offer = this.#parts.backends.offer(config.delegation.backend, config);
    return delegateDefinition({ nesting: canNest(config.delegation, 1), offer, waits });
  }

  #checkOpen(): void {
    if (!this.#parts.store.isOpen) throw new DelegationError("engine_closed", "The engine is closed. Make a new one.");
    if (this.#background.closed)
      throw new DelegationError("session_closed", "The session is closed. Open it with engine.session.");
  }
}
