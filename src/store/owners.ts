import { setTimeout } from "node:timers/promises";
import { DelegationError, RetinueError } from "../protocol/errors.js";
import type { Database } from "./database.js";
import { HELD, heldWarning } from "./failures.js";
import { holderOf } from "./holder.js";
import type { Locks } from "./locks.js";

/** How often the store is read for what other processes have done. */
export const POLL_MS = 100;
/** How long the process that runs the work has to read an order. It is under the 30 s that the live page waits. */
const ANSWER_MS = 20_000;

/** What another process wants done. `id` names a delegation or a child. */
export type Order = { type: "stop"; id: string } | { type: "steer"; id: string; message: string };

type Warn = (message: string) => void;

/** Which engine runs each tree, and the orders that others leave for it. */
export class Owners {
  readonly locks: Locks;
  readonly #db: Database;
  /** The last order that was carried out here. Its answer may not be stored yet. */
  #served = 0;

  constructor(db: Database, locks: Locks) {
    this.#db = db;
    this.locks = locks;
  }

  /** The living engine that runs this delegation, if one does. */
  of(delegation: string): string | null {
    const sql = `SELECT r.owner FROM delegations d JOIN delegations r ON r.id = d.root
      WHERE d.id = ? AND (d.depth = 1 OR d.ended_at IS NULL)`;
    const owner = this.#db.get<{ owner: string | null }>(sql, [delegation])?.owner;
    return owner && this.locks.isAlive(owner) ? owner : null;
  }

  /** Makes a tree this engine's, unless another is running it. */
  claim(root: string): void {
    const own = this.locks.take();
    this.#db.transaction(() => {
      if (!this.#db.exists("delegations WHERE id = ? AND depth = 1", [root])) {
        throw new DelegationError("unknown_id", `${root} has just been pruned. Send its tasks again.`);
      }
      const owner = this.of(root);
      if (owner !== null && owner !== own) {
        const message = `${root} is running in process ${Number.parseInt(owner, 10)}. Wait for it, or stop it first.`;
        throw new DelegationError("already_running", message, { delegationId: root });
      }
      this.#db.run("UPDATE delegations SET owner = ? WHERE id = ?", [own, root]);
    });
  }

  disown(root: string): void {
    this.#db.runSoon("UPDATE delegations SET owner = NULL WHERE id = ? AND owner = ?", [root, this.locks.own]);
  }

  /**
   * Leaves an order, and says whether its owner carried it out. `pause` comes between two looks for the answer, and
   * gives false once the store is closed. `warn` is told once if a held store keeps the order or its answer waiting.
   */
  async send(owner: string, json: string, pause: () => Promise<boolean>, warn?: Warn): Promise<boolean> {
    const since = Date.now();
    let warned = false;
    const wait = (): Promise<boolean> => {
      if (warn && !warned && Date.now() - since >= HELD.warnAfterMs && this.#db.isHeld()) {
        warned = true;
        warn(this.#whyHeld(owner, since));
      }
      return pause();
    };
    while (this.#db.isHeld()) if (!(await wait()) || !this.locks.isAlive(owner)) return false;
    let seq = 0;
    this.#db.transaction(() => {
      this.#db.run("INSERT INTO orders VALUES (NULL, ?, ?, NULL)", [owner, json]);
      seq = this.#db.number("SELECT last_insert_rowid()", []);
    });
    const answer = () =>
      this.#db.get<{ obeyed: 0 | 1 | null }>("SELECT obeyed FROM orders WHERE seq = ?", [seq])?.obeyed;
    let open = true;
    try {
      while (open && answer() === null && this.locks.isAlive(owner)) open = await wait();
      return open && answer() === 1;
    } finally {
      if (open) this.#db.runSoon("DELETE FROM orders WHERE seq = ?", [seq]);
    }
  }

  /**
   * Like `send`, for a caller with no engine to wait on. Throws when the owner does not answer in time. For a caller that
   * can be warned, the time that the store is held does not count.
   */
  async ask(delegation: string, order: Order, isOpen = (): boolean => true, warn?: Warn): Promise<boolean> {
    const owner = this.of(delegation);
    if (owner === null) return false;
    const since = Date.now();
    let deadline = performance.now() + ANSWER_MS;
    const pause = async (): Promise<boolean> => {
      await setTimeout(POLL_MS);
      if (!isOpen()) return false;
      if (warn && this.#db.isHeld()) deadline = performance.now() + ANSWER_MS;
      if (performance.now() < deadline) return true;
      const fix = this.#db.isHeld()
        ? this.#whyHeld(owner, since)
        : "If it is suspended, as by Ctrl-Z, continue it or end it.";
      const message = `Process ${Number.parseInt(owner, 10)} runs ${delegation}, and did not answer in ${ANSWER_MS / 1000} s. ${fix}`;
      throw new RetinueError("no_answer", message);
    };
    return this.send(owner, JSON.stringify(order), pause, warn);
  }

  #whyHeld(owner: string, sinceMs: number): string {
    const pid = Number.parseInt(owner, 10);
    const why = `${heldWarning(this.#db.path, sinceMs)} Process ${pid} runs the work, and can't be told to stop or steer while the store is locked.`;
    return holderOf(this.#db.path) === pid ? why : `${why} To end that process and all its work now, run: kill ${pid}`;
  }

  /** Clears the orders and the lock files of engines that are gone. */
  sweep(): void {
    for (const owner of this.#db.column<string>("SELECT DISTINCT owner FROM orders", [])) {
      if (!this.locks.isAlive(owner)) this.#db.run("DELETE FROM orders WHERE owner = ?", [owner]);
    }
    this.locks.sweep();
  }

  /** Passes each new order for this engine to `obey`, and notes its answer. */
  serve(obey: (order: Order) => boolean): void {
    const sql = "SELECT seq, json FROM orders WHERE owner = ? AND seq > ? ORDER BY seq LIMIT 100";
    for (const { seq, json } of this.#db.all<{ seq: number; json: Order }>(
      sql,
      [this.locks.own, this.#served],
      "json",
    )) {
      this.#served = seq;
      this.#db.runSoon("UPDATE orders SET obeyed = ? WHERE seq = ?", [obey(json) ? 1 : 0, seq]);
    }
  }
}
