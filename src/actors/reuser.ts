import type { Clock } from "../protocol/clock.js";
import { DelegationError, problemOf } from "../protocol/errors.js";
import { parseId } from "../protocol/ids.js";
import type { Secrets } from "../protocol/secrets.js";
import type { Answers } from "../store/answers.js";
import type { Validation } from "../tasks/checks/validation.js";
import { Finder, type Wanted } from "../tasks/reuse/finder.js";
import type { CallSpec, ReuseMode } from "./call-spec.js";
import type { ActorContext } from "./context.js";
import type { Arrival, RouterNews } from "./router.js";
import { Actor, type Address, type Mailbox } from "./runtime.js";
import type { Setups } from "./setups.js";

/** A call that does not reuse stops looking for a reason to advise it after this many tasks. */
const MAX_ADVICE_TASKS = 4_096;

export interface ReuserParts {
  mailbox: Mailbox;
  clock: Clock;
  secrets: Secrets;
  answers: Answers;
  setups: Setups;
  mode: ReuseMode;
  root: string;
  taken: Set<number>;
  /** As in `FinderParts`. */
  checksAtOnce: number;
  validation: Validation;
  /** Told the id of an earlier call that has an answer for a task, or that has the same tasks and has not finished. */
  advise(about: "reuse" | "resume", id: string): void;
}

export type ReuserMessage = RouterNews | { type: "looked_up"; news: RouterNews } | { type: "stop" };

/**
 * Stands between a call's router and its orchestrator. It gives each task its key and, under `reuse`, an earlier answer
 * if there is a good one. News is passed on in the order that it came, and the router bounds how much of it waits.
 */
export class Reuser extends Actor<ReuserMessage> {
  readonly #parts: ReuserParts;
  readonly #to: Address<RouterNews>;
  readonly #stopped = new AbortController();
  readonly #finder: Finder;
  readonly #waiting: RouterNews[] = [];
  #mode: ReuseMode;
  #isLooking = false;
  #seen = 0;

  constructor(parts: ReuserParts, to: Address<RouterNews>) {
    super(parts.mailbox);
    const { mode, checksAtOnce } = parts;
    this.#parts = parts;
    this.#to = to;
    this.#mode = mode;
    this.#finder = new Finder({
      ...parts,
      signal: this.#stopped.signal,
      checksAtOnce: mode === "take" ? checksAtOnce : 0,
    });
  }

  protected receive(message: ReuserMessage): void {
    if (message.type === "stop") {
      this.#mode = "off";
      this.#stopped.abort();
    } else if (message.type === "looked_up") {
      this.#isLooking = false;
      this.#to.send(message.news);
    } else {
      const last = this.#waiting.at(-1);
      if (message.type === "routed" && last?.type === "routed") last.arrivals.push(...message.arrivals);
      else this.#waiting.push(message);
    }
    while (!this.#isLooking) {
      const news = this.#waiting.shift();
      if (!news) return;
      this.#pass(news);
    }
  }

  protected override crashed(error: unknown): void {
    this.#to.send(failure(error));
  }

  #pass(news: RouterNews): void {
    const wanted = news.type === "routed" ? news.arrivals.flatMap((arrival) => this.#addKey(arrival)) : [];
    if (wanted.length === 0) {
      this.#to.send(news);
      return;
    }
    this.#isLooking = true;
    this.#lookUp(wanted).then(
      () => this.send({ type: "looked_up", news }),
      (error: unknown) => this.send({ type: "looked_up", news: failure(error) }),
    );
  }

  /** Returns the task if an answer is to be looked for. */
  #addKey(arrival: Arrival): (Wanted & { arrival: Arrival })[] {
    const { setups } = this.#parts;
    const { index, task, routed } = arrival;
    if (!routed || "refusal" in routed) return [];
    const key = setups.keyOf(routed.route, task);
    const hasRun = (task.prior?.steps ?? 0) > 0;
    // What it did under another key is no answer to this one.
    if (!hasRun || task.prior?.key === key) arrival.key = key;
    const isContinued = task.prior?.message !== undefined;
    if (hasRun || isContinued || this.#mode === "off") return [];
    return [
      {
        arrival,
        key,
        index,
        task,
        setup: setups.of(routed.route, task),
        acceptance: setups.acceptanceOf(routed.route),
      },
    ];
  }

  async #lookUp(wanted: (Wanted & { arrival: Arrival })[]): Promise<void> {
    if (this.#mode === "advise") return this.#advise(wanted);
    const found = await this.#finder.find(wanted);
    for (const [at, { arrival }] of wanted.entries()) arrival.found = found[at];
  }

  async #advise(wanted: Wanted[]): Promise<void> {
    const { answers, root, advise } = this.#parts;
    const first = wanted.find(({ index }) => index === 0);
    const [unfinished] = first ? answers.unfinishedWith(first.key, root) : [];
    const found = unfinished ? undefined : (await this.#finder.find(wanted)).find(Boolean);
    if (unfinished) advise("resume", unfinished);
    else if (found) advise("reuse", parseId(found.entry.subagent_id ?? "").delegation);
    this.#seen += wanted.length;
    if (unfinished || found || this.#seen >= MAX_ADVICE_TASKS) this.#mode = "off";
  }
}

function failure(error: unknown): RouterNews {
  const { code, message } = problemOf(error);
  return { type: "unroutable", error: new DelegationError(code, message) };
}

export function reuserParts(context: ActorContext, { record, tree, setups, validation, reuse }: CallSpec): ReuserParts {
  const { mailbox, clock, secrets, store, warn } = context;
  const advise: ReuserParts["advise"] = (about, id) => {
    const messages = {
      reuse: `${id} has answers to some of these tasks that are still good. Add --reuse to take them without paying again.`,
      resume: `${id} began with the same task, and has not finished. To avoid paying twice, stop this run. Then resume that one, or run again with --reuse.`,
    };
    warn(`could_${about}`, messages[about]);
  };
  const { root, plan } = record;
  return {
    mailbox,
    clock,
    secrets,
    answers: store.answers,
    setups,
    validation,
    mode: reuse,
    root,
    taken: tree.taken,
    checksAtOnce: plan.maxConcurrentChildren,
    advise,
  };
}
