import type { MessagePort } from "node:worker_threads";
import type { ChildCommand, ChildJob, ChildSetup } from "../../protocol/child.js";

// Everything that crosses a thread: plain data, in arrays, over one port. An outcome shares the port with the steps
// before it, because piscina's own result is not ordered against them.

export interface ChannelTask {
  port: MessagePort;
}

export type ToThread =
  | { type: "secrets"; values: string[] }
  | { type: "setup"; setup: number; value: ChildSetup }
  | { type: "drop"; setup: number }
  | { type: "start"; id: string; setup: number; job: ChildJob }
  | { type: "tell"; id: string; command: ChildCommand }
  | { type: "ping" }
  | { type: "close" };

/** The host handles one message a turn of its event loop, so this bounds how long it is held up. */
const MAX_BATCH = 400;
/** With this many children on a channel, the others keep both ends busy while a message waits. */
const CROWD = 64;
/** The more of them there are, the longer a message can wait, and the fewer wake-ups it takes. */
const GAP = { perChildMs: 0.05, mostMs: 10 };

/** Sends what was queued in one turn of the event loop as one message, as waking another thread has a fixed cost. */
export class Outbox<Message> {
  readonly #post: (batch: Message[]) => void;
  readonly #children: ReadonlyMap<string, unknown>;
  #queued: Message[] = [];

  constructor(post: (batch: Message[]) => void, children: ReadonlyMap<string, unknown>) {
    this.#post = post;
    this.#children = children;
  }

  send(message: Message): void {
    if (this.#queued.push(message) > 1) return;
    if (this.#children.size < CROWD) setImmediate(this.#flush);
    else setTimeout(this.#flush, Math.floor(Math.min(this.#children.size * GAP.perChildMs, GAP.mostMs)));
  }

  readonly #flush = (): void => {
    const batch = this.#queued;
    this.#queued = [];
    for (let at = 0; at < batch.length; at += MAX_BATCH) this.#post(batch.slice(at, at + MAX_BATCH));
  };
}
