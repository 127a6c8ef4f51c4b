import { Notifier } from "../protocol/abort.js";
import type { Clock } from "../protocol/clock.js";
import { type Problem, STOPPED } from "../protocol/errors.js";
import type { TaskInfo } from "../protocol/events.js";
import { parseId, subagentId } from "../protocol/ids.js";
import type { Secrets } from "../protocol/secrets.js";
import { type Order, POLL_MS } from "../store/owners.js";
import type { Store } from "../store/store.js";
import type { Events } from "./events.js";
import type { LiveDelegation } from "./live.js";
import { WaitMarks } from "./wait-marks.js";

/** A delegation, a unit or a child. */
export type Target = ReturnType<typeof parseId> & { id: string };

interface Parts {
  store: Store;
  clock: Clock;
  secrets: Secrets;
  events: Events;
}

export interface UnfinishedChild {
  subagent_id: string;
  goal: string;
  status: "running" | "queued";
}

/** Answers questions about the calls that run now, in this engine or in another, and passes orders to them. */
export class LiveCalls {
  /** Notifies when any call of this engine has a new entry or ends, and when the engine closes. */
  readonly changes = new Notifier();
  readonly waits = new WaitMarks((delegation) => this.runs(delegation));
  readonly #here: ReadonlyMap<string, LiveDelegation>;
  readonly #parts: Parts;

  /** `here` holds this engine's calls by id. Whoever starts them keeps it up to date. */
  constructor(here: ReadonlyMap<string, LiveDelegation>, parts: Parts) {
    this.#here = here;
    this.#parts = parts;
  }

  get(id: string): LiveDelegation | undefined {
    return this.#here.get(id);
  }

  /** This engine's top-level calls: one session's, or with null everybody's. */
  roots(session: string | null): LiveDelegation[] {
    return [...this.#here.values()].filter(
      ({ record }) => record.depth === 1 && (session ?? record.session) === record.session,
    );
  }

  /** The ids of a session's top-level delegations that run, here or elsewhere, oldest first. */
  running(session: string): string[] {
    const elsewhere = this.#parts.store.ownedRoots(session).filter((id) => this.runs(id));
    return [...new Set([...elsewhere, ...this.roots(session).map(({ record }) => record.id)])];
  }

  /** The first children of a running delegation that have not ended. */
  unfinished(id: string, limit: number): UnfinishedChild[] {
    const live = this.#here.get(id);
    return this.#parts.store.pending(id, limit).map(({ index, goal, begun }) => {
      const started = live ? live.hasStarted(index) : begun;
      return { subagent_id: subagentId(id, index), goal, status: started ? "running" : "queued" };
    });
  }

  /** The ids of a child's ancestors from the top down, and then its own. */
  lineageOf({ delegation_id, subagent_id }: TaskInfo): string[] {
    const lineage = [subagent_id];
    for (let above = this.get(delegation_id)?.record.parent; above; above = this.get(above.delegation)?.record.parent) {
      lineage.unshift(subagentId(above.delegation, above.task));
    }
    return lineage;
  }

  /** Whether a delegation runs, here or in another engine. */
  runs(delegation: string): boolean {
    if (this.#here.has(delegation)) return true;
    const { owners } = this.#parts.store;
    const owner = owners.of(delegation);
    return owner !== null && owner !== owners.locks.own;
  }

  /** Whether more is to come of a delegation, a unit or a child. */
  isPending({ id, delegation, index, unit }: Target): boolean {
    const { store } = this.#parts;
    if (!store.isOpen || !this.runs(delegation)) return false;
    if (index !== undefined) {
      // A child's old entry stands until its next attempt is committed.
      const live = this.#here.get(delegation);
      return Boolean(live?.continued.has(index) || live?.isSelecting) || store.isUnfinished(delegation, index);
    }
    return !unit || !store.units.isComplete(id);
  }

  /** Resolves when something may have changed. */
  async changed(signal?: AbortSignal): Promise<void> {
    let cancel = (): void => {};
    await this.changes.next(signal, (wake) => {
      cancel = this.#parts.clock.after(POLL_MS, wake);
    });
    cancel();
  }

  /** Whether the engine that runs the delegation carried the order out. */
  async order(order: Order): Promise<boolean> {
    const { store, secrets, events } = this.#parts;
    const { delegation } = parseId(order.id);
    if (this.#here.has(delegation)) {
      // A listener may be the caller, and the actors answer only once their mailbox has told all its listeners.
      if (order.type === "steer") await Promise.resolve();
      return this.obey(order);
    }
    const owner = store.owners.of(delegation);
    if (owner === null || owner === store.owners.locks.own) return false;
    const pause = (): Promise<boolean> => this.changed().then(() => store.isOpen);
    return store.owners.send(owner, secrets.stringify(order), pause, (message) => events.warn("store_held", message));
  }

  /** Carries out an order for a call of this engine, and says whether it could. */
  readonly obey = (order: Order): boolean => {
    const { delegation, index, unit } = parseId(order.id);
    const live = this.#here.get(delegation);
    if (order.type === "steer") return index !== undefined && Boolean(live?.steer(index, order.message));
    const some = unit ? (this.#parts.store.units.pending(order.id) ?? []) : undefined;
    live?.stop(STOPPED, index === undefined ? some : [index]);
    return live !== undefined;
  };

  /** Stops this engine's calls, one session's or all, and resolves when they have ended. */
  async stopAll(session: string | null, problem: Problem): Promise<void> {
    const all = session === null ? [...this.#here.values()] : this.roots(session);
    for (const live of this.roots(session)) live.stop(problem);
    await Promise.all(all.map(({ ended }) => ended));
  }
}
