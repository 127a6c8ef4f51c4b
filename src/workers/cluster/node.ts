import { randomUUID } from "node:crypto";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { Redis } from "ioredis";
import type { ClusterConfig } from "../../config/cluster.js";
import { systemClock } from "../../protocol/clock.js";
import { messageOf, type Problem } from "../../protocol/errors.js";
import type { Secrets } from "../../protocol/secrets.js";
import { beatMs, checkFitness, openRedis, prefixOf, reach, repliesOf, unreachable } from "./redis.js";
import { Roster } from "./roster.js";

const READ_BLOCK_MS = 1_000;
/** Entries in one read, and characters in one entry, unless a single message is longer. */
const MAX_READ_ENTRIES = 64;
const MAX_ENTRY_CHARS = 1_000_000;
/** How long an inbox that nobody reads or writes is kept. */
const INBOX_TTL_MS = 600_000;
/** How long a closing node tries to send what it still holds. */
const FLUSH_MS = 1_000;
/** When this many echoes in a row have not come back, the two connections are taken to be on different servers. */
const MAX_LOST_ECHOES = 5;

export interface NodeOwner<Incoming> {
  heard(from: string, message: Incoming): void;
  /** Tells the roster of this node, and does what else is due. Two never overlap. */
  beat(): Promise<void>;
  /** Time to make sure that no message was lost: after a reconnection, and once in each `lockMs`. */
  ping(): void;
  /** Called at each beat's time while none succeeds. */
  silent(forMs: number, problem: Problem): void;
  warn(code: string, message: string): void;
}

/**
 * One process's place in a fleet: its connections, its heartbeat, and an inbox that is a Redis stream. Messages to one
 * node arrive in order. They can arrive twice after a reconnection, and are lost when Redis loses data.
 */
export class Node<Incoming, Outgoing> {
  readonly id = randomUUID();
  readonly redis: Redis;
  readonly roster: Roster;
  readonly #config: ClusterConfig;
  readonly #secrets: Secrets;
  readonly #owner: NodeOwner<Incoming>;
  readonly #reader: Redis;
  /** Bounded by the children that run: each waits for an answer before its next request. */
  readonly #unsent = new Map<string, string[]>();
  #sending: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #fault: unknown;
  /** Kinds of command whose latest try failed, as under an ACL or a full memory. No beat counts while there is one. */
  readonly #failing = new Map<string, unknown>();
  #lostEchoes = 0;
  /** When the reader last heard from another node, or was connected afresh. */
  #heardAt = systemClock.now();
  #closed = false;

  constructor(config: ClusterConfig, secrets: Secrets, owner: NodeOwner<Incoming>) {
    secrets.add(decodeURIComponent(new URL(config.url).password));
    this.#config = config;
    this.#secrets = secrets;
    this.#owner = owner;
    this.redis = openRedis(config, this.faulted);
    this.#reader = openRedis(config, (error) => this.#failing.set("read", error));
    this.roster = new Roster(this.redis, config);
  }

  /** Keeps an error as the likely cause, should the beats stop. */
  readonly faulted = (error: unknown): void => {
    this.#fault = error;
  };

  /** Notes how a command went, and returns whether it worked. */
  async tried(kind: string, command: () => Promise<unknown>): Promise<boolean> {
    try {
      await command();
      this.#failing.delete(kind);
      return true;
    } catch (error) {
      this.#failing.set(kind, error);
      return false;
    }
  }

  /** Resolves after the first beat. Rejects with `cluster_unreachable`. */
  async join(): Promise<void> {
    await reach(this.redis, this.#config, async () => {
      const warning = await checkFitness(this.redis, this.#config, this.id);
      if (warning) this.#owner.warn("cluster_eviction", warning);
      await this.#owner.beat();
    });
    if (this.#closed) return;
    this.redis.on("ready", () => this.#owner.ping());
    this.#keepBeating();
    void this.#read();
  }

  /** Keys that this process knows are hidden in whatever it sends. */
  send(to: string, message: Outgoing): void {
    this.#post(to, this.#secrets.stringify(message));
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    if (this.redis.status === "ready") {
      const flushAndLeave = async (): Promise<void> => {
        await this.#sending;
        await Promise.all([this.roster.leave(this.id), this.redis.del(this.#inbox(this.id))]);
      };
      await Promise.race([flushAndLeave().catch(this.faulted), setTimeout(FLUSH_MS, undefined, { ref: false })]);
    }
    this.#closed = true;
    clearInterval(this.#timer);
    this.redis.disconnect();
    this.#reader.disconnect();
  }

  #keepBeating(): void {
    let tickAt = systemClock.now();
    let pingAt = tickAt;
    let silentMs = 0;
    let busy = false;
    const beaten = (): void => {
      this.#echo();
      [this.#fault] = this.#failing.values();
      if (this.#fault) return;
      silentMs = 0;
      if (tickAt - pingAt < this.#config.lockMs) return;
      pingAt = tickAt;
      this.#owner.ping();
    };
    this.#timer = setInterval(() => {
      // Time that this process spent frozen says little about Redis.
      silentMs += Math.min(systemClock.now() - tickAt, this.#config.lockMs);
      tickAt = systemClock.now();
      if (busy || this.#fault) this.#owner.silent(silentMs, unreachable(this.#config, this.#fault));
      if (busy) return;
      busy = true;
      void this.#owner
        .beat()
        .then(beaten, this.faulted)
        .finally(() => {
          busy = false;
        });
    }, beatMs(this.#config));
  }

  /**
   * Sends this node an empty message. After a failover, a connection can stay on the old primary and meet no error
   * there, so only a message that fails to come back shows it.
   */
  #echo(): void {
    if (this.#reader.status !== "ready" || this.#unsent.has(this.id)) return;
    const isSplit = ++this.#lostEchoes > MAX_LOST_ECHOES;
    if (isSplit) {
      this.#lostEchoes = 0;
      this.#failing.set("echo", new Error("what is written to it can't be read back"));
      this.redis.disconnect(true);
    }
    // Both may be on a server that the other nodes have left. A new connection goes where the address leads now.
    if (isSplit || systemClock.now() - this.#heardAt > 2 * this.#config.lockMs) {
      this.#heardAt = systemClock.now();
      this.#reader.disconnect(true);
    }
    this.#post(this.id, "");
  }

  #post(to: string, text: string): void {
    if (this.#closed) return;
    const waiting = this.#unsent.get(to) ?? [];
    waiting.push(text);
    this.#unsent.set(to, waiting);
    this.#sending ??= this.#write();
  }

  /** One write at a time, repeated until it is taken, so that nothing overtakes it. */
  async #write(): Promise<void> {
    await setImmediate();
    while (this.#unsent.size > 0 && !this.#closed) {
      const entries = [...this.#unsent].map(([to, texts]) => {
        let chars = 0;
        const over = texts.findIndex((text, at) => {
          chars += text.length;
          return at > 0 && chars > MAX_ENTRY_CHARS;
        });
        return { to, texts, count: over < 0 ? texts.length : over };
      });
      const commands = this.redis.pipeline();
      for (const { to, texts, count } of entries) {
        const inbox = this.#inbox(to);
        commands.xadd(inbox, "*", this.id, `[${texts.slice(0, count).join()}]`).pexpire(inbox, INBOX_TTL_MS);
      }
      if (await this.tried("write", () => repliesOf(commands))) {
        for (const { to, texts, count } of entries) {
          texts.splice(0, count);
          if (texts.length === 0) this.#unsent.delete(to);
        }
      } else await this.#backOff();
    }
    this.#sending = undefined;
  }

  /** Always from the start of the stream, as a cursor would be wrong after a server with another clock took over. */
  async #read(): Promise<void> {
    const inbox = this.#inbox(this.id);
    const readSome = async (): Promise<void> => {
      const read = await this.#reader.xread("COUNT", MAX_READ_ENTRIES, "BLOCK", READ_BLOCK_MS, "STREAMS", inbox, 0);
      const entries = read?.[0]?.[1] ?? [];
      if (entries.length === 0) return;
      for (const [, [from = "", json = ""]] of entries) this.#guarded(() => this.#deliver(from, JSON.parse(json)));
      await this.#reader.xdel(inbox, ...entries.map(([id]) => id));
    };
    while (!this.#closed) if (!(await this.tried("read", readSome))) await this.#backOff();
  }

  #deliver(from: string, messages: Incoming[]): void {
    if (from === this.id) {
      this.#lostEchoes = 0;
      this.#failing.delete("echo");
    } else this.#heardAt = systemClock.now();
    for (const message of messages) if (!this.#closed) this.#guarded(() => this.#owner.heard(from, message));
  }

  #guarded(read: () => void): void {
    try {
      read();
    } catch (error) {
      const message = `A message from the fleet could not be read (${messageOf(error)}). Run one version of Retinue everywhere.`;
      this.#owner.warn("cluster_message", this.#secrets.redact(message));
    }
  }

  async #backOff(): Promise<void> {
    if (!this.#closed) await setTimeout(beatMs(this.#config), undefined, { ref: false });
  }

  #inbox(id: string): string {
    return `${prefixOf(this.#config)}:inbox:${id}`;
  }
}
