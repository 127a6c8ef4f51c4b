import type { Clock } from "../protocol/clock.js";
import { HELD, heldWarning, isHeld, type StoreError } from "../store/failures.js";
import type { Write } from "../store/records.js";
import type { Store } from "../store/store.js";
import type { OrchestratorMessage } from "./messages.js";
import { Actor, type Address, type Mailbox } from "./runtime.js";
import type { SchedulerMessage } from "./scheduler.js";

/** Commits are at least this far apart. A large one earns a longer gap, up to the most that a crash can lose. */
const GAP = { leastMs: 10, mostMs: 40, perWriteMs: 0.25 };
/** A commit is brought forward when this much waits. */
const MAX_PENDING = { writes: 1_024, bytes: 4 * 2 ** 20 };
/** How long a stopped call waits for a store that another process holds, before it ends without its last writes. */
const STOP_GRACE_MS = 3_000;

type Sender = Address<OrchestratorMessage>;

type Pending =
  | { type: "write"; from: Sender; write: Write }
  /** Answered with `reply` once everything written before is. */
  | { type: "sync"; from: Sender; reply: OrchestratorMessage };

export type RecorderMessage = Pending | { type: "stopping"; from: Sender } | { type: "flush" };

interface RecorderParts {
  store: Pick<Store, "commit">;
  clock: Clock;
  scheduler: Address<SchedulerMessage>;
  warn(code: string, message: string): void;
}

/**
 * Writes to the store in group commits. While another process holds the store, it keeps the writes and pauses the
 * scheduler, so that they grow only by what the requests in flight still bring.
 */
export class Recorder extends Actor<RecorderMessage> {
  readonly #parts: RecorderParts;
  /** Nothing more is taken from a sender that lost a write, or its records would have a hole. */
  readonly #failed = new WeakSet<Sender>();
  readonly #stoppedAt = new WeakMap<Sender, number>();
  #pending: Pending[] = [];
  #size = { writes: 0, bytes: 0 };
  #held: { since: number; warned: boolean } | null = null;
  #cancelTimer: (() => void) | undefined;
  #dueAt = Number.NEGATIVE_INFINITY;

  constructor(mailbox: Mailbox, parts: RecorderParts) {
    super(mailbox);
    this.#parts = parts;
  }

  protected receive(message: RecorderMessage): void {
    if (message.type === "flush") this.#commit();
    else if (message.type === "stopping") this.#stoppedAt.set(message.from, this.#parts.clock.now());
    else if (!this.#failed.has(message.from)) {
      this.#pending.push(message);
      if (message.type === "write") {
        this.#size.writes++;
        if ("json" in message.write) this.#size.bytes += message.write.json.length;
      }
      const isFull = this.#size.writes >= MAX_PENDING.writes || this.#size.bytes >= MAX_PENDING.bytes;
      if (isFull && !this.#held) this.#commit();
      else this.#flushWhenDue();
    }
  }

  #flushWhenDue(): void {
    const { clock } = this.#parts;
    this.#cancelTimer ??= clock.after(this.#dueAt - clock.now(), () => this.send({ type: "flush" }));
  }

  #commit(): void {
    const { store, clock, scheduler } = this.#parts;
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    const writes = this.#pending.filter((each) => each.type === "write").map(({ write }) => write);
    try {
      if (writes.length > 0) {
        store.commit(writes);
        this.#dueAt = clock.now() + Math.min(Math.max(writes.length * GAP.perWriteMs, GAP.leastMs), GAP.mostMs);
      }
    } catch (error) {
      if (isHeld(error)) this.#wait(error);
      else this.#fail(error, () => true);
      if (this.#pending.length > 0) return;
    }
    for (const each of this.#pending) if (each.type === "sync") each.from.send(each.reply);
    this.#pending = [];
    this.#size = { writes: 0, bytes: 0 };
    if (this.#held) scheduler.send({ type: "pause", paused: false });
    this.#held = null;
  }

  #wait(error: StoreError): void {
    const { clock, scheduler, warn } = this.#parts;
    const now = clock.now();
    if (!this.#held) scheduler.send({ type: "pause", paused: true });
    this.#held ??= { since: now, warned: false };
    const { since, warned } = this.#held;
    if (!warned && now - since >= HELD.warnAfterMs) {
      this.#held.warned = true;
      warn("store_held", heldWarning(error.path, since));
    }
    this.#fail(error, (sender) => now - Math.max(since, this.#stoppedAt.get(sender) ?? now) >= STOP_GRACE_MS);
    this.#dueAt = now + HELD.retryMs;
    if (this.#pending.length > 0) this.#flushWhenDue();
  }

  /** Drops what the chosen senders have pending, and tells them why. */
  #fail(error: unknown, chosen: (sender: Sender) => boolean): void {
    for (const { from } of this.#pending) {
      if (this.#failed.has(from) || !chosen(from)) continue;
      this.#failed.add(from);
      from.send({ type: "store_failed", error });
    }
    this.#pending = this.#pending.filter(({ from }) => !this.#failed.has(from));
  }
}
