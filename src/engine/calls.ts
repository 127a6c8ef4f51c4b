import type { CallSpec, ReuseMode, Tree } from "../actors/call-spec.js";
import type { ActorContext } from "../actors/context.js";
import { Recorder } from "../actors/recorder.js";
import { Mailbox } from "../actors/runtime.js";
import { Scheduler } from "../actors/scheduler.js";
import type { HostTools } from "../agent/host-tools/host-tools.js";
import { Worktrees } from "../agent/worktrees/worktrees.js";
import { type CallSettings, configFor, storedSettings } from "../config/call-options.js";
import type { Config } from "../config/config.js";
import { findWorkspace } from "../config/home.js";
import { SocketCeiling } from "../limits/sockets.js";
import type { Executor } from "../protocol/child.js";
import type { Clock } from "../protocol/clock.js";
import { DelegationError, type Problem, problemOf } from "../protocol/errors.js";
import { newDelegationId, subagentId } from "../protocol/ids.js";
import { withPause } from "../protocol/pauses.js";
import type { CallRouting } from "../protocol/routing.js";
import type { TaskSource } from "../protocol/task.js";
import type { WorkflowPlan } from "../protocol/workflow.js";
import { restoredRouting } from "../routing/restore.js";
import type { CallFiles, DelegationRecord, Plan } from "../store/records.js";
import type { Selection } from "../store/selection.js";
import type { Store, StoredDelegation } from "../store/store.js";
import { Validation } from "../tasks/checks/validation.js";
import { readCall } from "../tasks/input.js";
import { hasKnownFiles } from "../tasks/reuse/basis.js";
import type { Fleet } from "../workers/cluster/fleet.js";
import { budgetFor, raisedBudget } from "./budgets.js";
import { socketRoom } from "./descriptors.js";
import type { Events } from "./events.js";
import { KeptOptions, optionsToKeep, passedOver } from "./kept-options.js";
import { broughtValidators, KeptValidators, mayNeedValidators } from "./kept-validators.js";
import { LiveDelegation, type Run } from "./live.js";
import { LiveCalls } from "./live-calls.js";
import { answerChild, type Lineage } from "./nested.js";
import { Ownership } from "./ownership.js";
import { planOf } from "./plan.js";
import type { Routing } from "./routing.js";
import { UNSANDBOXED } from "./sandbox.js";
import { setupsFor, termsFor, vettedRouting } from "./setups.js";
import { isSdkRegistered, Spans } from "./spans.js";
import { withHostTools } from "./tooling.js";

/** What an engine is made of. */
export interface Parts extends Routing {
  workspace: string;
  store: Store;
  executor: Executor;
  /** Set when the executor is a fleet. */
  fleet: Fleet | null;
  clock: Clock;
  events: Events;
  hostTools: HostTools;
}

export interface RunOptions {
  background?: boolean;
  settings?: CallSettings;
  files?: CallFiles;
  /** For a resume whose engine has been given other route flags than the call had. */
  reroutes?: boolean;
  /** The `output_schema` option of a resume. */
  outputSchema?: unknown;
  supplier?: Supplier;
}

/** One run of a delegation, before it is known where its tasks come from. */
export interface Opening extends Pick<CallSpec, "record" | "tree" | "selection"> {
  config: Config;
  /** The call's backend under some config. On a resume, it gives stored tasks their stored routes. */
  routingFor(config: Config): CallRouting;
}

type Supply = Pick<CallSpec, "source" | "routing" | "setups" | "script">;

/** A workflow, whose script gives the call its tasks in place of its input or the store. */
export interface Supplier {
  workflow: WorkflowPlan;
  supply(opening: Opening): Supply;
}

/** Starts the calls of one engine, at every depth. */
export class Calls {
  /** For questions about the calls that run, and orders to them. */
  readonly live: LiveCalls;
  readonly #running = new Map<string, LiveDelegation>();
  readonly #parts: Parts;
  readonly #context: ActorContext;
  readonly #kept: KeptOptions;
  readonly #validators = new KeptValidators();
  readonly #ownership: Ownership;
  #spans: Spans | undefined;
  #closed = false;

  constructor(parts: Parts) {
    const { clock, store, executor, secrets, events } = parts;
    const mailbox = new Mailbox();
    const warnings = { send: ({ code, message }: Problem) => events.warn(code, message) };
    const warn = (code: string, message: string): void => mailbox.notify(warnings, { code, message });
    const socketLimit = parts.fleet ? Number.POSITIVE_INFINITY : socketRoom();
    const sockets = new SocketCeiling(socketLimit, (message) => warn("no_sockets", message));
    const scheduler = new Scheduler(mailbox, clock, parts.config().delegation.maxConcurrentChildren, sockets);
    this.#parts = parts;
    this.#kept = new KeptOptions(secrets);
    this.live = new LiveCalls(this.#running, parts);
    this.#ownership = new Ownership(parts, this.live, (slots) => scheduler.send({ type: "room", slots }));
    this.#context = {
      mailbox,
      clock,
      executor,
      isolator: new Worktrees(),
      store,
      secrets,
      scheduler,
      recorder: new Recorder(mailbox, { store, clock, scheduler, warn }),
      emit: (name, event) => mailbox.notify({ send: (heard) => events.emit(name, heard) }, event),
      warn,
      answerHost: async (request, info, signal) => {
        const lineage = this.live.lineageOf(info);
        // Leaves the actors' handler first, so that the host's code can use the engine.
        await Promise.resolve();
        return parts.hostTools.answer(request, { ...info, lineage, signal });
      },
      answerChild: (request) => answerChild(this, store, request),
    };
  }

  /** Starts a session's own call. Throws a `DelegationError` for a fault that is plain at once. */
  start(session: string, input: unknown, { background = false, settings = {}, files, supplier }: RunOptions = {}): Run {
    const { workspace, secrets } = this.#parts;
    const config = this.config(settings);
    const options = optionsToKeep(settings, config);
    const plan = {
      ...planOf(config, workspace, secrets),
      options: storedSettings(options, secrets),
      background,
      ...files,
    };
    const spent = { tokens: 0, costUsd: 0, tasks: 0 };
    return this.#owning(config, (owner) => {
      const tree = {
        owner,
        since: this.#parts.clock.now(),
        budget: budgetFor(plan.budget, () => spent),
        options,
        validators: [],
        reroutes: false,
        taken: new Set<number>(),
        suspends: background || supplier !== undefined,
      };
      return this.open(input, config, plan, { session, depth: 1, parent: null }, tree, supplier);
    });
  }

  /** Goes on with a stored top-level call. While it runs here, only a child that has ended can be taken up. */
  resume(stored: StoredDelegation, selection: Selection, options: RunOptions = {}): Run {
    const { store, clock, events } = this.#parts;
    const config = this.config();
    const { id } = stored;
    const live = this.live.get(id);
    if (live && !("task" in selection)) {
      throw new DelegationError("already_running", `${id} is still running. Wait for it, or stop it first.`);
    }
    if (live?.isSelecting) {
      throw new DelegationError("already_running", `${id} is already being resumed. Try again in a moment.`);
    }
    if (stored.plan.workflow && !options.supplier) throw ownResumeOnly(id, stored.plan.workflow);
    const { settings = {} } = options;
    if (live && Object.keys(settings.budget ?? {}).length > 0) {
      const message = `${id} is still running, and its children share its budget. Leave out budget, or wait for it first.`;
      throw new DelegationError("already_running", message);
    }
    for (const message of passedOver(stored, settings)) events.warn("unknown_option", message);
    findWorkspace(stored.plan.settings.workspace, "Restore it, and resume again.");
    const background = options.background ?? stored.plan.background;
    const budget = { ...raisedBudget(stored.plan.budget, config.delegation.budget), ...settings.budget };
    // The command line's flags take the place of a program's route.
    const given = options.reroutes ? { ...settings, route: undefined } : settings;
    const whole = live?.tree.options ?? this.#kept.recall(stored, given, config);
    const plan = { ...stored.plan, background, budget, options: storedSettings(whole, this.#parts.secrets) };
    if (!live && (settings.batch || plan.batch)) plan.batch = settings.batch ?? plan.batch;
    if (config.sandbox) plan.settings = { ...plan.settings, sandbox: config.sandbox };
    if (!live) {
      const idleSince = stored.endedAt ?? Math.max(stored.createdAt, store.timeline.lastAt(id));
      plan.pauses = withPause(plan.pauses ?? [], idleSince, Math.round(clock.now()));
    }
    if (options.reroutes) plan.flags = config.flags;
    const record = { ...stored, plan };
    const validators = live?.tree.validators ?? this.#validators.recall(id);
    const brought = broughtValidators(stored, store.unfinished.pages(id, selection), options.outputSchema, validators);
    return this.#owning(config, (owner) => {
      store.owners.claim(id);
      if ("route" in given && !live) plan.routesFrom = store.unfinished.counters(id).part;
      if (!stored.intact && !live) {
        events.warn(
          "cut_off",
          `${id} was cut off while its tasks were being read, and holds only ${store.taskCount(id)} of them. Send the rest as a new call.`,
        );
      }
      const spent = (): ReturnType<Store["unfinished"]["spending"]> => store.unfinished.spending(id);
      const tree = live?.tree ?? {
        owner,
        since: clock.now(),
        budget: budgetFor(budget, spent),
        options: whole,
        validators,
        reroutes: "route" in given,
        taken: new Set(whole.reuse ? store.answers.takenBy(id) : []),
        suspends: background || options.supplier !== undefined,
      };
      this.#kept.remember(record, whole);
      Object.assign(validators, brought);
      return this.reopen(record, selection, configFor(config, { route: whole.route }), tree, options.supplier);
    });
  }

  open(
    input: unknown,
    config: Config,
    inherited: Omit<Plan, "backend" | "context">,
    lineage: Lineage,
    tree: Tree,
    supplier?: Supplier,
  ): Run {
    const { backends, switches, clock } = this.#parts;
    const backend = switches.getSessionBackend(lineage.session) ?? config.delegation.backend;
    const given = supplier ?? readCall(input, () => backends.offer(backend, config));
    const id = this.#freshId();
    const plan: Plan = { ...inherited, backend, context: "source" in given ? given.context : null };
    const record = { id, root: id, ...lineage, plan, createdAt: clock.now() };
    [plan.origin, plan.pauses] = ["source" in given ? given.origin : undefined, undefined];
    if (!("source" in given)) plan.workflow = given.workflow;
    else if (record.depth === 1) {
      tree.validators = given.validators;
      if (mayNeedValidators(given.source, given.validators)) plan.mayNeedValidators = true;
    }
    if (record.depth === 1) this.#kept.remember(record, tree.options);
    const routingFor = (under: Config): CallRouting => backends.routing(backend, under, plan.context);
    const opening = { record, tree, selection: null, config, routingFor };
    return this.#run(opening, "source" in given ? this.#supply(opening, given.source) : given.supply(opening));
  }

  reopen(record: StoredDelegation, selection: Selection, config: Config, tree: Tree, supplier?: Supplier): Run {
    const { backends, secrets, store } = this.#parts;
    const { id, plan } = record;
    const routingFor = (under: Config): CallRouting =>
      restoredRouting({
        backend: plan.backend,
        config: under,
        secrets,
        isReplaced: (part) => tree.reroutes || (record.depth === 1 && part < (plan.routesFrom ?? 0)),
        warn: (message) => this.#context.warn("model_changed", message),
        stored: (part) => store.unfinished.route(id, part),
        open: () => backends.routing(plan.backend, under, plan.context),
      });
    const opening = { record, tree, selection, config, routingFor };
    if (supplier) return this.#run(opening, supplier.supply(opening));
    const pages = store.unfinished.pages(id, selection);
    const source: TaskSource = {
      endless: false,
      completes: record.intact && !("task" in selection),
      next: async () => pages.next().value ?? null,
      close() {},
    };
    return this.#run(opening, this.#supply(opening, source));
  }

  /** Stops every call, and starts no more. */
  close(problem: Problem): Promise<void> {
    this.#closed = true;
    return this.live.stopAll(null, problem);
  }

  config(settings?: CallSettings): Config {
    if (this.#closed) throw new DelegationError("engine_closed", "The engine is closed. Make a new one.");
    try {
      return settings ? configFor(this.#parts.config(), settings) : this.#parts.config();
    } catch (error) {
      const { code, message } = problemOf(error);
      throw new DelegationError(code, message);
    }
  }

  /** Only top-level tasks are checked and escalated. */
  #supply({ record, tree, config, routingFor }: Opening, source: TaskSource): Supply {
    const { secrets, fleet } = this.#parts;
    const { plan, depth } = record;
    const routing = routingFor(config);
    const terms = termsFor(plan.settings, depth === 1 ? tree.options : { route: tree.options.route }, config, secrets);
    const setups = setupsFor(record, () => terms, config, this.#parts);
    return { source, routing: vettedRouting(routing, terms, plan.budget, fleet), setups };
  }

  #run({ config, routingFor: _, ...opening }: Opening, supply: Supply): Run {
    const { store } = this.#parts;
    const { record, tree, selection } = opening;
    const { id, plan, depth } = record;
    let live = this.live.get(id);
    if (!live) {
      const counters = selection ? store.unfinished.counters(id) : { part: 0, unit: 1 };
      const endSpan = this.#openSpan(record);
      live = new LiveDelegation(record, tree, counters, this.live.changes, (errorCode) => {
        endSpan?.(errorCode);
        if (depth === 1) this.#validators.remember(id, tree.validators);
        this.#ended(record);
      });
      this.#running.set(id, live);
    }
    if (plan.settings.terminal?.backend === "local" && !plan.settings.sandbox) {
      this.#parts.events.warn("unsandboxed", UNSANDBOXED);
    }
    const { hostTools } = this.#parts;
    const source =
      depth > 1 ? supply.source : withHostTools(supply.source, plan.settings, selection !== null, hostTools, config);
    return live.run(this.#context, {
      ...opening,
      ...supply,
      source,
      validation: new Validation(tree.validators, tree.options.accept?.timeoutSeconds),
      reuse: reuseModeOf(opening),
    });
  }

  #openSpan({ id, session, parent }: DelegationRecord): ReturnType<Spans["open"]> | undefined {
    if (!isSdkRegistered()) return undefined;
    this.#spans ??= new Spans(this.#parts.events);
    return this.#spans.open(id, session, parent && { ...parent, subagent: subagentId(parent.delegation, parent.task) });
  }

  /** Holds the engine's lock, and its connection to a fleet, from here until nothing runs. */
  #owning(config: Config, begin: (owner: string) => Run): Run {
    this.#context.scheduler.send({ type: "limit", slots: config.delegation.maxConcurrentChildren });
    try {
      return begin(this.#ownership.take());
    } catch (error) {
      this.#releaseIfIdle();
      const { code, message } = problemOf(error);
      throw error instanceof DelegationError ? error : new DelegationError(code, message);
    }
  }

  #ended({ id, depth }: DelegationRecord): void {
    this.#running.delete(id);
    if (depth === 1) this.#ownership.disown(id);
    this.#releaseIfIdle();
  }

  #releaseIfIdle(): void {
    if (this.#running.size === 0) this.#ownership.release();
  }

  /** Ids are short enough to clash in a home that has seen many calls. */
  #freshId(): string {
    for (;;) {
      const id = newDelegationId();
      if (!this.#running.has(id) && !this.#parts.store.has(id)) return id;
    }
  }
}

/** Only a file's first run is given advice, as that is a person's, who may not know of the option. */
function reuseModeOf({ record, tree, selection }: Pick<CallSpec, "record" | "tree" | "selection">): ReuseMode {
  if (tree.options.reuse) return hasKnownFiles(record) ? "take" : "off";
  return record.depth === 1 && !selection && record.plan.inputs ? "advise" : "off";
}

function ownResumeOnly(id: string, { name, file }: WorkflowPlan): DelegationError {
  const how = file
    ? `Run \`retinue resume ${id}\``
    : name
      ? "Call session.workflow again with its name"
      : "It has no name, so run it again with the reuse option";
  return new DelegationError(
    "bad_input",
    `${id} is a workflow, whose children run only as its function asks for them. ${how}.`,
  );
}
