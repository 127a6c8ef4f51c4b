import { MessageChannel, type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import {
  type ChildCommand,
  type ChildJob,
  type ChildReport,
  type ChildSetup,
  isFinalReport,
} from "../../protocol/child.js";
import { messageOf } from "../../protocol/errors.js";
import type { Secrets } from "../../protocol/secrets.js";
import { type ChannelTask, Outbox, type ToThread } from "./messages.js";
import { unpackReports } from "./reports.js";

/** An open channel keeps the process alive, so an empty one closes. The wait saves reopening it between children. */
const LINGER_MS = 50;
/** A thread that answers none of this many pings is ended. They are counted, as the host itself can have been frozen. */
const MAX_UNANSWERED_PINGS = 30;
const PING_MS = 1_000;

export interface Run {
  id: string;
  setup: ChildSetup;
  job: ChildJob;
  report(report: ChildReport): void;
}

export interface ChannelOwner {
  /** Runs the task on a thread. Rejects if the thread dies. `stalled` ends the thread. */
  serve(task: ChannelTask, stalled: AbortSignal): Promise<unknown>;
  /** A thread has come by a key, which the others must hide too. */
  foundSecret(): void;
  /** The channel takes no more children. `victims` were on it when its thread died. */
  closed(channel: ThreadChannel, victims: Run[], cause: string): void;
}

/** The host's end of one long piscina task, which carries many children. */
export class ThreadChannel {
  /** Resolves when the thread is free again, or dead. */
  readonly finished: Promise<void>;

  readonly #owner: ChannelOwner;
  readonly #secrets: Secrets;
  readonly #port: MessagePort;
  readonly #outbox: Outbox<ToThread>;
  readonly #runs = new Map<string, Run>();
  /** Other names for children whose earlier run was given up on, and is still on the thread under their id. */
  readonly #aliases = new Map<string, string>();
  readonly #setups = new Map<ChildSetup, { number: number; users: number }>();
  /** Bounded by the children on the channel: each waits for an answer before its next request. */
  readonly #inbox: string[][] = [];
  #setupsSent = 0;
  #secretsSent = 0;
  #linger: NodeJS.Timeout | undefined;
  #unanswered = 0;
  #open = true;
  #begun = false;
  #finish = (): void => {};

  constructor(owner: ChannelOwner, secrets: Secrets) {
    const { port1, port2 } = new MessageChannel();
    this.#owner = owner;
    this.#secrets = secrets;
    this.#port = port1.on("message", (texts: string[]) => {
      this.#begun = true;
      this.#unanswered = 0;
      if (this.#inbox.push(texts) === 1) setImmediate(this.#readInbox);
    });
    this.#outbox = new Outbox((batch) => port1.postMessage(batch), this.#runs);
    const stalled = new AbortController();
    const pings = setInterval(() => {
      if (this.#unanswered++ < MAX_UNANSWERED_PINGS) this.#outbox.send({ type: "ping" });
      else stalled.abort(`it gave no answer for ${(MAX_UNANSWERED_PINGS * PING_MS) / 1000} s`);
    }, PING_MS).unref();
    this.finished = new Promise((resolve) => {
      this.#finish = () => {
        clearInterval(pings);
        resolve();
      };
      owner
        .serve({ port: port2 }, stalled.signal)
        .then(this.#finish, (error: unknown) => this.#died(messageOf(stalled.signal.reason ?? error)));
    });
  }

  get size(): number {
    return this.#runs.size;
  }

  start(run: Run): void {
    clearTimeout(this.#linger);
    this.shareSecrets();
    let shared = this.#setups.get(run.setup);
    if (!shared) {
      shared = { number: this.#setupsSent++, users: 0 };
      this.#setups.set(run.setup, shared);
      this.#outbox.send({ type: "setup", setup: shared.number, value: run.setup });
    }
    shared.users++;
    let id = run.id;
    while (this.#runs.has(id)) id += "+";
    const abandoned = this.#runs.get(this.#aliases.get(run.id) ?? run.id);
    if (abandoned) abandoned.report = () => {};
    if (id === run.id) this.#aliases.delete(id);
    else this.#aliases.set(run.id, id);
    this.#runs.set(id, run);
    this.#outbox.send({ type: "start", id, setup: shared.number, job: run.job });
  }

  tell(child: string, command: ChildCommand): void {
    const id = this.#aliases.get(child) ?? child;
    if (this.#runs.has(id)) this.#outbox.send({ type: "tell", id, command });
  }

  /** A thread died while it started, and piscina would keep its task waiting for ever. */
  failIfWaiting(): void {
    if (!this.#begun) this.#died("it could not start");
  }

  shareSecrets(): void {
    const { values } = this.#secrets;
    if (values.length > this.#secretsSent)
      this.#outbox.send({ type: "secrets", values: values.slice(this.#secretsSent) });
    this.#secretsSent = values.length;
  }

  /** One message a turn, as the port itself would deliver a thousand before any timer or socket of the host's. */
  readonly #readInbox = (): void => {
    const texts = this.#inbox.shift();
    if (this.#inbox.length > 0) setImmediate(this.#readInbox);
    if (texts) this.#receive(texts);
  };

  #receive(texts: string[]): void {
    for (const [id, report] of unpackReports(texts)) {
      if (report.type === "secret") {
        this.#secrets.add(report.value);
        this.#owner.foundSecret();
        continue;
      }
      const run = this.#runs.get(id);
      if (!run) continue;
      if (isFinalReport(report)) this.#leave(id, run);
      run.report(report);
    }
  }

  #leave(id: string, { setup }: Run): void {
    this.#runs.delete(id);
    const shared = this.#setups.get(setup);
    if (shared && --shared.users === 0) {
      this.#setups.delete(setup);
      this.#outbox.send({ type: "drop", setup: shared.number });
    }
    if (this.#runs.size > 0) return;
    this.#linger = setTimeout(() => {
      this.#outbox.send({ type: "close" });
      this.#close("");
    }, LINGER_MS);
  }

  /** What the thread had sent before it died still counts. */
  #died(cause: string): void {
    for (const texts of this.#inbox.splice(0)) this.#receive(texts);
    for (let sent = receiveMessageOnPort(this.#port); sent; sent = receiveMessageOnPort(this.#port)) {
      this.#receive(sent.message);
    }
    this.#port.close();
    this.#finish();
    clearTimeout(this.#linger);
    this.#close(cause);
  }

  #close(cause: string): void {
    if (!this.#open) return;
    this.#open = false;
    const victims = [...this.#runs.values()];
    this.#runs.clear();
    this.#owner.closed(this, victims, cause);
  }
}
