import { isDeepStrictEqual } from "node:util";
import { Ledger } from "./ledger.mjs";
import { Referee } from "./referee.mjs";
import { database, KEYS } from "./rig.mjs";
import { depthOf, isWithin, parentOf, rootOf } from "./scenario.mjs";

/** Documented: a stopped child that does not answer in this time is settled without it. */
export const GRACE_MS = 5_000;

/**
 * Judges the promises from outside. It knows the scenario, what the user asked for, what reached the executor, the
 * servers and the tools, and what was committed. It shares no code with the engine, and reads none of its state.
 */
export class Oracle {
  /** By goal, once stored. */
  tasks = new Map();
  /** By the name of a top-level call. */
  roots = new Map();
  ledger;
  #world;
  /** By place, the first model of each stored route. */
  #models = new Map();
  #byPlace = new Map();
  /** What the user last said of a part of a tree: to stop it, or to go on with it. Oldest first. */
  #orders = [];
  #effects = new Set();
  /** The replies of judges that have finished, and of routes that were left. By task, as reuse gives two tasks one reply. */
  #setAside = new Set();

  constructor(world) {
    this.#world = world;
    this.ledger = new Ledger(world);
  }

  addRoot(name, call) {
    const spent = { max_tokens: 0, max_cost_usd: 0, max_tasks: 0 };
    const maxFailures = call.maxFailures ?? Number.POSITIVE_INFINITY;
    this.roots.set(name, { ...call, name, budget: { ...call.budget }, maxFailures, spent, crowd: 0 });
  }

  goalOf(id) {
    for (const task of this.tasks.values()) if (task.id === id) return task.goal;
    this.#world.check("entry", false, () => `${id} was started before it was stored`);
  }

  /** `kind` is `stop`, `resume`, `retry`, `continue`, or `steer` for one that was refused as the child was over. */
  order(kind, goal) {
    const order = { kind, goal, binds: false };
    this.#orders.push(order);
    // From inside a listener, it waits behind the actors' messages that were sent before it.
    queueMicrotask(() => {
      order.binds = true;
    });
    return order;
  }

  withdraw(order) {
    this.#orders[this.#orders.indexOf(order)] = { kind: "void", goal: "" };
  }

  /** Whether the user has asked for more of its tree since. */
  isOvertaken(order) {
    const later = this.#orders.slice(this.#orders.indexOf(order) + 1);
    return later.some(({ kind, goal }) => kind !== "stop" && rootOf(goal) === rootOf(order.goal));
  }

  started(assignment, others) {
    const { scenario, plans, life, check } = this.#world;
    const { goal } = assignment;
    this.#mayRun(goal, "was started");
    this.tasks.get(goal).referee.started(assignment.judges !== null);
    check("entry", !others.has(assignment.id), () => `${goal} runs twice at once`);
    check("depth", depthOf(goal) <= scenario.depth, () => `${goal} is deeper than ${scenario.depth}`);
    check("route", ["now", "slow"].includes(plans.get(goal).routing), () => `${goal} ran, and has no route`);
    const all = [...this.#seated(others), assignment];
    const root = this.roots.get(rootOf(goal));
    root.crowd = Math.max(root.crowd, all.length);
    this.#countChildren(all);
    if (life.fleet) check("children", all.length <= life.fleet.room, () => `${all.length} on a smaller fleet`);
  }

  permitted(assignment, assignments) {
    // A permit that follows a stop to the child is never used, which `requested` makes sure of.
    if (assignment.stoppedAt === undefined) this.#mayRun(assignment.goal, "was let to send a request");
    this.#countChildren(this.#seated(assignments));
  }

  /** The program's check function has been called for a task's own answer. */
  checking(goal, version, answer) {
    this.#mayRun(goal, "was checked");
    this.#countChildren(this.#seated(this.#world.life.executor.assignments));
    this.tasks.get(goal).referee.checking("check", version, answer);
  }

  requested({ assignment, goal, endpoint, model, key, messages }, open) {
    const { scenario, plans, check } = this.#world;
    const plan = plans.get(goal);
    const stated = scenario.endpoints[endpoint]?.stated ?? null;
    check("stop", !assignment.knowsOfStop, () => `${goal} sent a request after it heard of its stop`);
    const alike = [...open].filter((other) => other.endpoint === endpoint && other.key === key).length;
    check("endpoint", stated === null || alike <= stated, () => `${alike} requests at ${endpoint}, of ${stated}`);
    check("children", open.size <= scenario.slots, () => `${open.size} requests, with ${scenario.slots} slots`);
    check("route", KEYS[endpoint].includes(key), () => `${goal} went to ${endpoint} with the key ${key}`);
    // The task has gone on without one that was given up.
    if (assignment.forgotten) return;

    const { referee } = this.tasks.get(goal);
    const { route, judging, replies } = referee;
    const own = [`${referee.model} ${plan.endpoint}`, `fallback ${plan.fallback}`];
    const chain = route ? [`${route.model} ${route.endpoint ?? plan.endpoint}`] : own;
    check("route", chain.includes(`${model} ${endpoint}`), () => `${goal} went to ${model} at ${endpoint}: [${chain}]`);
    if (judging) referee.checking("judge", assignment.judges.rubric, assignment.judges.answer);
    const isStranger = ({ type, text }) => type === "reply" && this.#setAside.has(`${goal} ${text}`);
    check("escalation", !messages.some(isStranger), () => `${goal} was shown a reply of a judge or an earlier route`);
    const retried = this.#ordersFor(goal, 0).includes("retry");
    for (const { text, calls } of judging ?? replies) {
      const kept = messages.some((message) => message.text === text) || (retried && calls.length === 0);
      check("turn", kept, () => `${goal} asked again for its stored "${text}"`);
    }
    check("turn", messages.at(-1).type !== "reply", () => `${goal} asked for more after its answer`);
  }

  toolRan({ goal, reply }, sideEffects) {
    if (!sideEffects) return;
    const { check } = this.#world;
    const stored = this.tasks.get(goal).referee.replies.some(({ text }) => text === reply);
    check("commit", stored, () => `${goal} ran a tool with side effects before "${reply}" was committed`);
    check("turn", !this.#effects.has(reply), () => `${goal} ran the tool of "${reply}" twice`);
    this.#effects.add(reply);
  }

  committing(writes, commit) {
    for (const write of writes) {
      if (write.type === "part") this.#addPart(write);
      if (write.type === "reopen" && write.record.depth === 1) this.#reopen(write);
      if (write.type === "task") this.#addTask(write);
      if (write.type === "start") this.ledger.started(this.#at(write.delegation, write.task).goal);
      if (write.type === "step") this.#addStep(this.#at(write.delegation, write.task), JSON.parse(write.json));
      if (write.type === "entry") this.#addEntry(JSON.parse(write.json));
    }
    try {
      commit();
    } catch (error) {
      this.#world.check("error", false, () => `A commit failed: ${error.message}`);
      throw error;
    }
  }

  /** An entry has reached the user, by whatever way. */
  reported(entry) {
    const { id: goal, attempt = 1 } = entry;
    const stored = this.tasks.get(goal)?.entries[attempt - 1];
    this.#world.check("commit", isDeepStrictEqual(entry, stored), () => `${goal} was reported, and not stored so`);
  }

  announced({ delegation_id, task_index, entry }) {
    const { check } = this.#world;
    const { id: goal, attempt = 1 } = entry;
    const sql = "SELECT count(*) FROM entries WHERE delegation = ? AND task = ? AND attempt = ?";
    const rows = database.number(sql, [delegation_id, task_index, attempt]);
    check("commit", rows === 1, () => `${goal} was announced with ${rows} rows in the store`);
    this.reported(JSON.parse(JSON.stringify(entry)));
    const task = this.tasks.get(goal);
    check("entry", task?.announced < attempt, () => `Attempt ${attempt} of ${goal} was announced twice`);
    if (task) task.announced = attempt;
  }

  /** `results` is all that a top-level call has. */
  whole(name, results) {
    const { tasks } = this.roots.get(name);
    const goals = results.map(({ id }) => id);
    const expected = tasks.map((_, index) => `${name}.${index}`);
    this.#world.check("entry", isDeepStrictEqual(goals, expected), () => `${name} ended with entries for [${goals}]`);
    for (const entry of results) this.reported(entry);
  }

  /** Once everything has been resumed to its end. */
  settled() {
    const { check, plans } = this.#world;
    for (const { id, name, tasks } of this.roots.values()) {
      const ended = tasks.filter((_, index) => this.tasks.get(`${name}.${index}`)?.entries.length > 0).length;
      check("entry", !id || ended === tasks.length, () => `${ended} of the ${tasks.length} tasks of ${name} ended`);
    }
    for (const [goal, { entries, delegation }] of this.tasks) {
      if (this.tasks.get(parentOf(goal))?.entries.at(-1)?.status !== "completed") continue;
      check("entry", entries.length > 0, () => `${goal} has no entry, and its parent completed`);
      const all = [...this.tasks.values()].filter((other) => other.delegation === delegation);
      check("entry", all.length === plans.get(goal).siblings, () => `Siblings of ${goal} were lost`);
    }
  }

  #at(delegation, index) {
    return this.#byPlace.get(`${delegation} ${index}`);
  }

  #addPart({ delegation, part, json }) {
    this.#models.set(`${delegation} ${part}`, JSON.parse(json).legs[0].target.model);
  }

  #reopen({ record, selection }) {
    const root = [...this.roots.values()].find(({ id }) => id === record.id);
    if (root) this.ledger.opened(root.name, selection.task);
  }

  #addTask({ delegation, task: index, json }) {
    const { id: goal, route } = JSON.parse(json);
    const root = this.roots.get(rootOf(goal));
    const id = `sa-${index}-${delegation.slice("deleg_".length)}`;
    const fresh = { goal, id, delegation, turns: 0, entries: [], steers: [], announced: 0, ordersAtEntry: 0 };
    const task = this.tasks.get(goal) ?? { ...fresh, referee: new Referee(this.#world, goal) };
    this.#world.check("entry", task.id === id, () => `${goal} was delegated twice`);
    this.tasks.set(goal, task);
    this.#byPlace.set(`${delegation} ${index}`, task);
    const [before, model] = [task.referee.model, this.#models.get(`${delegation} ${route}`)];
    const isKept = before === undefined || before === model || root.rerouted;
    this.#world.check("route", isKept, () => `${goal} was moved from ${before} to ${model} unasked`);
    task.referee.model = model;
    if (depthOf(goal) > 1 || root.id !== undefined) return;
    root.id = delegation;
    this.ledger.opened(root.name);
  }

  #addStep(task, step) {
    if (step.kind === "steer") task.steers.push(step.text);
    if (step.type === "tool" || step.kind === "steer" || step.kind === "continue") task.restsOnMore = true;
    task.isReused = step.type === "reused";
    const { referee } = task;
    const before = [...referee.replies, ...(referee.judging ?? [])];
    referee.step(step);
    this.ledger.step(task, step);
    const isLeft = (reply) => !referee.replies.includes(reply) && !referee.judging?.includes(reply);
    for (const { text } of before.filter(isLeft)) if (text !== "") this.#setAside.add(`${task.goal} ${text}`);
    if (!step.tokens?.input) return;
    const { budget, spent, crowd, name } = this.roots.get(rootOf(task.goal));
    const { input, output } = step.tokens;
    spent.max_tokens += input + output;
    spent.max_cost_usd += (input + 2 * output) / 1e6;
    if (step.type === "reply" && ++task.turns === 1) spent.max_tasks++;
    // The documented overshoot: the input that was counted above the estimate, for each request in flight.
    const unseen = crowd * this.#world.scenario.surprise;
    const slack = { max_tokens: unseen, max_cost_usd: (unseen + 0.01) / 1e6, max_tasks: 0 };
    for (const [key, limit] of Object.entries(budget)) {
      this.#world.check("budget", spent[key] <= limit + slack[key], () => `${name}: ${spent[key]} of ${key} ${limit}`);
    }
  }

  #addEntry(entry) {
    const { check, count } = this.#world;
    const { id: goal, attempt = 1, status } = entry;
    const task = this.tasks.get(goal);
    const before = task.entries.at(-1);
    check(
      "entry",
      attempt === task.entries.length + 1,
      () => `${goal}: attempt ${attempt} as entry ${task.entries.length + 1}`,
    );
    if (before) {
      const orders = this.#ordersFor(goal, task.ordersAtEntry);
      const asked = orders.some((kind) => kind !== "stop" && kind !== "steer");
      const again = before.status !== "completed" || (depthOf(goal) === 1 && orders.includes("continue"));
      check("entry", asked && again, () => `${goal} got attempt ${attempt} unasked, after ${before.status}`);
    }
    this.ledger.ended(task, entry, task.isReused);
    if (!task.isReused && !entry.route?.refused) task.referee.ended(entry);
    task.isReused = false;
    const last = task.referee.replies.at(-1);
    const answered = last?.finish === "stop" && last.calls.length === 0 && last.text === entry.summary;
    check("status", status !== "completed" || answered, () => `${goal} completed without an answer`);
    check("status", entry.summary !== null || !last?.text || attempt > 1, () => `${goal} lost its partial work`);
    task.entries.push(entry);
    // A descendant's next attempt may come of the order that is already on its way down.
    task.ordersAtEntry = depthOf(goal) === 1 ? this.#orders.length : 0;
    count(
      entry.route?.refused ? "entries refused" : `entries ${entry.exit_reason === "budget" ? "over budget" : status}`,
    );
    if (["rejected", "check_failed", "max_failures"].includes(entry.error_code)) count(`entries ${entry.error_code}`);
    if (depthOf(goal) > 1) count("entries nested");
  }

  #ordersFor(goal, from) {
    return this.#orders.slice(from).flatMap((order) => (isWithin(goal, order.goal) ? order.kind : []));
  }

  #mayRun(goal, what) {
    const { kind, binds } = this.#orders.findLast((order) => isWithin(goal, order.goal)) ?? {};
    this.#world.check("stop", !binds || kind !== "stop", () => `${goal} ${what} after its stop`);
    this.#world.check(
      "steer",
      !binds || kind !== "steer",
      () => `${goal} ${what} after a steer was told that it was over`,
    );
  }

  #seated(assignments) {
    return [...assignments.values()].filter(({ stoppedAt }) => !(stoppedAt + GRACE_MS <= this.#world.time.now));
  }

  /** A child that waits for a permit lends its slot, except on a fleet. A task keeps its slot while it is checked. */
  #countChildren(assignments) {
    const { scenario, checker, check } = this.#world;
    const checks = [...checker.open].filter(({ isOfReuse }) => !isOfReuse);
    const { length } = [...assignments.filter(({ working }) => working || scenario.fleet !== null), ...checks];
    check("children", length <= scenario.slots, () => `${length} children run, with ${scenario.slots} slots`);
  }
}
