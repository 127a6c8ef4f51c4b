import { onAbort } from "../protocol/abort.js";
import type { Dispatch } from "../protocol/entry.js";
import { DelegationError, problemOf, STOPPED } from "../protocol/errors.js";
import { parseId, subagentId } from "../protocol/ids.js";
import { kindOf } from "../protocol/json.js";
import { excerpt } from "../protocol/text.js";
import type { Selection } from "../store/selection.js";
import { messageText } from "../tasks/control.js";
import type { Calls, Parts, RunOptions } from "./calls.js";
import type { Run } from "./live.js";
import type { LiveCalls, Target, UnfinishedChild } from "./live-calls.js";
import { standingOf, viewOf, type Waited } from "./views.js";

const NOTE =
  "The tasks run in the background, and their results come as each unit ends. Do other work, or use the action wait. Don't poll.";

export function continuation(task: number | undefined, message: string): Selection {
  if (task !== undefined) return { task, message };
  throw new DelegationError("bad_input", "Only a child can be continued. Give its subagent_id.");
}

/** One session's work that outlives the call that began it: handing it off, waiting for it, and taking it up again. */
export class Background {
  /** Set when the session is closed. */
  closed = false;
  readonly #key: string;
  readonly #parts: Parts;
  readonly #calls: Calls;
  readonly #live: LiveCalls;

  constructor(key: string, parts: Parts, calls: Calls) {
    this.#key = key;
    this.#parts = parts;
    this.#calls = calls;
    this.#live = calls.live;
  }

  get isOpen(): boolean {
    return this.#parts.store.isOpen && !this.closed;
  }

  /** Another session's id is as unknown as one that does not exist. */
  own(id: unknown): Target {
    if (typeof id !== "string") throw new DelegationError("bad_input", `An id must be text, not ${kindOf(id)}.`);
    const { store } = this.#parts;
    const target = { ...parseId(id), id };
    const { delegation, index, unit } = target;
    const record = /^[\w-]+$/.test(id)
      ? (this.#live.get(delegation)?.record ?? store.delegation(delegation))
      : undefined;
    const known =
      record?.session === this.#key &&
      (!unit || store.units.pending(id) !== undefined) &&
      (index === undefined || store.isUnfinished(delegation, index) || store.entry(delegation, index) !== undefined);
    if (!known) throw new DelegationError("unknown_id", `This session has no "${excerpt(id, 80)}". Check the id.`);
    return target;
  }

  async dispatched(run: Run, signal: AbortSignal | undefined): Promise<Dispatch> {
    const release = onAbort(signal, () => run.stop(STOPPED));
    const { accepted, refused, units } = await Promise.race([run.stored, run.done.then(() => run.stored)]).finally(
      release,
    );
    run.done.catch((error: unknown) => {
      const { code, message } = problemOf(error);
      this.#parts.events.warn(code, `${run.id} is suspended, and can be resumed. ${message}`);
    });
    return {
      status: "dispatched",
      mode: "background",
      delegation_id: run.id,
      count: accepted.length,
      subagent_ids: accepted.sort((a, b) => a - b).map((index) => subagentId(run.id, index)),
      units,
      ...(refused.length > 0 && { refused: refused.sort((a, b) => a.task_index - b.task_index) }),
      note: accepted.length > 0 ? NOTE : "No task was left to run.",
    };
  }

  /** Null when the store can be written now. Otherwise it resolves once that is so, and rejects on abort or close. */
  untilWritable(signal?: AbortSignal): Promise<void> | null {
    const { store, events } = this.#parts;
    const warn = (message: string): void => events.warn("store_held", message);
    return store.untilFree(warn, () => this.isOpen && !signal?.aborted);
  }

  /** `select` is told the task that the id names, if it names one. */
  async reopen(
    id: string | undefined,
    select: (task?: number) => Selection,
    options: RunOptions,
    signal: AbortSignal | undefined,
  ): Promise<Run> {
    const writable = this.untilWritable(signal);
    if (writable) await writable;
    const { store } = this.#parts;
    const target = this.own(id ?? this.#newest());
    const { delegation, index } = target;
    const selection = select(index);
    const stored = store.delegation(delegation);
    if (!stored) throw new DelegationError("already_running", `${delegation} is still running. Wait for it.`);
    if (stored.depth > 1) {
      throw new DelegationError(
        "bad_input",
        `${target.id} belongs to an orchestrator child. Resume ${stored.root}, or continue that child.`,
      );
    }
    if ("task" in selection) {
      const entry = store.entry(delegation, selection.task);
      if (!entry || this.#live.get(delegation)?.continued.has(selection.task)) {
        throw new DelegationError(
          "not_ended",
          `${target.id} has not ended. If it is running, steer it. Otherwise resume ${delegation}.`,
        );
      }
      if (entry.route?.refused)
        throw new DelegationError("bad_input", `${target.id} was refused, and never ran. Send the task again.`);
    }
    return this.#calls.resume(stored, selection, options);
  }

  async steer(subagent: string, message: unknown): Promise<{ subagent_id: string; status: "queued" }> {
    const { id, index } = this.own(subagent);
    if (index === undefined)
      throw new DelegationError("bad_input", "Only a child can be steered. Give its subagent_id.");
    if (await this.#live.order({ type: "steer", id, message: messageText(message) }))
      return { subagent_id: id, status: "queued" };
    throw new DelegationError(
      "not_running",
      `${id} is not running, or has too many messages waiting. If it has ended, continue it.`,
    );
  }

  async stop(id: string | undefined): Promise<void> {
    const live = this.#live;
    const targets = (id === undefined ? live.running(this.#key) : [id]).map((each) => this.own(each));
    await Promise.all(targets.map((target) => live.order({ type: "stop", id: target.id })));
    while (targets.some((target) => live.isPending(target))) await live.changed();
  }

  /** Of several delegations, the answer is about the first that has news, and else the newest. */
  async wait(
    id: string | undefined,
    options: { mode?: string; timeoutMs?: number; signal?: AbortSignal },
  ): Promise<Waited> {
    const { mode = "all", timeoutMs = Number.POSITIVE_INFINITY, signal } = options;
    const { clock, store } = this.#parts;
    const live = this.#live;
    if ((mode !== "all" && mode !== "any") || !(timeoutMs >= 0)) {
      throw new DelegationError("bad_input", 'mode must be "all" or "any", and timeoutMs a number of at least 0.');
    }
    const running = id === undefined ? live.running(this.#key) : [id];
    const targets = (running.length > 0 ? running : [this.#newest()]).map((each) => this.own(each));
    const hasNews = (target: Target): boolean => store.lastSeq(target.id) > live.waits.get(target.id);
    const deadline = clock.now() + timeoutMs;
    while (this.isOpen && !signal?.aborted && clock.now() < deadline) {
      if (!targets.some((target) => live.isPending(target)) || (mode === "any" && targets.some(hasNews))) break;
      await live.changed(signal);
    }
    if (!store.isOpen)
      throw new DelegationError("engine_closed", "The engine was closed. Resume the work in a new engine.");
    const target = (mode === "any" ? targets.find(hasNews) : undefined) ?? targets.at(-1) ?? this.own(id);
    live.waits.set(target.id, store.lastSeq(target.id));
    const others = targets.filter((other) => other !== target).map((other) => standingOf(store, other.id, clock.now()));
    const waited = viewOf(store, target, live.isPending(target), clock.now());
    if (others.length > 0) waited.standing.others = others;
    return waited;
  }

  #newest(): string {
    const [id] = this.#parts.store.roots(this.#key, 1);
    if (id === undefined)
      throw new DelegationError("unknown_id", "This session has no delegations. Start some tasks first.");
    return id;
  }

  /** The first children of the running delegations that have not ended. */
  subagents(limit: number): UnfinishedChild[] {
    const found: UnfinishedChild[] = [];
    for (const id of this.#live.running(this.#key)) found.push(...this.#live.unfinished(id, limit - found.length));
    return found;
  }
}
