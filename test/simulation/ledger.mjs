import { isDeepStrictEqual } from "node:util";
import { depthOf, rootOf } from "./scenario.mjs";
import { checkNames } from "./terms.mjs";

/** The oracle's part for what is paid for, and what is not: an entry's usage, reused answers, and `max_failures`. */
export class Ledger {
  #world;
  /** By goal: requests and tokens. */
  #served = new Map();
  #stored = new Map();
  /** The goals of tasks that may have lost a request's record, with a process or a thread. */
  #lossy = new Set();
  /** By child and text, what each completed answer was an answer to. */
  #answers = new Map();
  /** The answers that each tree has taken. */
  #taken = new Set();
  /** By the name of a top-level call, its latest run. */
  #runs = new Map();

  constructor(world) {
    this.#world = world;
  }

  served(goal, requests, tokens) {
    add(this.#served, goal, requests, tokens);
  }

  mayLose(goal) {
    this.#lossy.add(goal);
  }

  crashed() {
    for (const [goal, usage] of this.#served) if (!isDeepStrictEqual(usage, this.#stored.get(goal))) this.mayLose(goal);
  }

  step({ goal }, { type, tokens }) {
    if (type === "reply" || type === "failure") add(this.#stored, goal, 1, tokens);
  }

  /** A run of a top-level call has begun. A continuation is a run of its own, of the one task `index`. */
  opened(name, index) {
    if (index === undefined) this.#runs.set(name, { failures: 0, started: new Set(), apart: new Set() });
    else this.#runs.get(name).apart.add(`${name}.${index}`);
  }

  started(goal) {
    const run = this.#runOf(goal);
    if (!run) return;
    this.#world.check("halt", !this.#isHalted(goal), () => `${goal} started after ${run.failures} failures`);
    run.started.add(goal);
  }

  ended(task, entry, isReused) {
    const { goal } = task;
    this.#checkUsage(goal, entry);
    if (isReused) this.#checkReuse(task, entry);
    else if (entry.status === "completed") {
      const answer = { ...this.#questionOf(task), model: entry.model, goal, restsOnMore: task.restsOnMore };
      this.#answers.set(`${task.id} ${entry.summary}`, answer);
    }
    const run = this.#runOf(goal);
    if (entry.error_code === "max_failures") {
      const rightly = run && this.#isHalted(goal) && !run.started.has(goal);
      this.#world.check("halt", rightly, () => `${goal} was held back, after ${run?.failures} failures`);
    }
    const failed = !["completed", "interrupted"].includes(entry.status) && entry.exit_reason !== "budget";
    if (failed && run?.started.has(goal)) run.failures++;
  }

  #checkUsage(goal, { api_calls: requests, tokens: { input = 0, output = 0 } = {}, cost_usd: cost }) {
    const { check, count } = this.#world;
    const said = { requests, input, output };
    const [served, stored] = [this.#served, this.#stored].map((all) => all.get(goal) ?? none());
    const describe = (what, usage) => () => `${goal} says ${JSON.stringify(said)}: ${what} ${JSON.stringify(usage)}`;
    const isExact = !this.#lossy.has(goal);
    const holds = Object.keys(said).every((key) => (isExact ? said[key] === served[key] : said[key] <= served[key]));
    check("usage", holds, describe("it was served", served));
    check("usage", isDeepStrictEqual(said, stored), describe("its steps have", stored));
    check("usage", Math.round((cost ?? 0) * 1e6) === input + 2 * output, () => `${goal} says that it cost ${cost}`);
    if (isExact && requests > 0) count("entries with exact usage");
  }

  #checkReuse(task, { reused_from: from, summary, status, model, api_calls: requests }) {
    const { oracle, checker, count } = this.#world;
    const { goal, referee } = task;
    const check = (holds, what) => this.#world.check("reuse", holds, () => `${goal} took "${summary}" ${what}`);
    const source = this.#answers.get(`${from} ${summary}`);
    const { text, terms } = this.#questionOf(task);
    const taking = `${rootOf(goal)} ${summary}`;
    check(oracle.roots.get(rootOf(goal)).reuse, "unasked");
    check(status === "completed" && requests === 0, `and ended ${status} with ${requests} requests`);
    check(source, `from ${from}, which did not complete with it`);
    if (!source) return;
    check(source.text === text && source.terms === terms, `from ${source.goal}, which is another task`);
    check(rootOf(source.goal) !== rootOf(goal), "from its own tree");
    check(!source.restsOnMore, "though that rests on a tool or a message");
    check(!this.#taken.has(taking), "as another task of its tree has");
    const version = referee.terms.check;
    check(version === null || checker.hasPassed(version, goal, summary), "without a pass from its function");
    this.#world.check(
      "author",
      model === source.model,
      () => `${goal} names ${model} for an answer of ${source.model}`,
    );
    this.#taken.add(taking);
    count(depthOf(goal) > 1 ? "entries reused, nested" : "entries reused");
  }

  /** What two tasks must share to be equal. */
  #questionOf({ goal, referee: { terms, model } }) {
    const { text, endpoint } = this.#world.plans.get(goal);
    const names = Object.values(checkNames(terms, model, endpoint));
    return { text, terms: [model, names, names.length > 0 && terms.retries].join() };
  }

  #runOf(goal) {
    const run = depthOf(goal) === 1 ? this.#runs.get(rootOf(goal)) : undefined;
    return run?.apart.has(goal) ? undefined : run;
  }

  #isHalted(goal) {
    return this.#runOf(goal).failures >= this.#world.oracle.roots.get(rootOf(goal)).maxFailures;
  }
}

const none = () => ({ requests: 0, input: 0, output: 0 });

function add(all, goal, requests, tokens) {
  const usage = all.get(goal) ?? none();
  usage.requests += requests;
  usage.input += tokens?.input ?? 0;
  usage.output += tokens?.output ?? 0;
  all.set(goal, usage);
}
