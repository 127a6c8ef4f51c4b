import { depthOf, rootOf } from "./scenario.mjs";
import { checkNames } from "./terms.mjs";

const NO_TERMS = { check: null, judge: null, retries: 0, escalateTo: [] };

/** The oracle's part for one task's checks, retries and escalation. It follows the task's steps as they are committed. */
export class Referee {
  /** The child's replies since it last started afresh. */
  replies = [];
  /** The replies of the judge that is at work, or null. */
  judging = null;
  escalations = 0;
  /** The first model of its stored route. */
  model;
  #world;
  #goal;
  #level = 0;
  /** Its latest reply, until it is asked for another. */
  #last = null;
  /** By a check's name and an answer, whether that passed. */
  #verdicts = new Map();
  /** On this route, since it was last retried or continued. */
  #tries = { failed: 0, repairs: 0 };
  #wasUnrun = false;
  #judgeName;
  /** Since its judge began. */
  #wasResumed = false;

  constructor(world, goal) {
    this.#world = world;
    this.#goal = goal;
  }

  get terms() {
    return (depthOf(this.#goal) === 1 && this.#world.oracle.roots.get(rootOf(this.#goal)).terms) || NO_TERMS;
  }

  /** Where its next request must go, or null for its own route. */
  get route() {
    const { judge, escalateTo } = this.terms;
    return (this.judging ? judge?.route : escalateTo[Math.min(this.#level, escalateTo.length) - 1]) ?? null;
  }

  get #names() {
    return checkNames(this.terms, this.model, this.#world.plans.get(this.#goal).endpoint);
  }

  /** Undefined when it has no whole answer. */
  get #answer() {
    const { finish, calls, text } = this.#last ?? {};
    return finish === "stop" && calls.length === 0 && text !== "" ? text : undefined;
  }

  started(isJudge) {
    // The step that sends a replaced judge away may not be committed yet.
    const holds = isJudge ? this.judging : !this.judging || this.#judgeName !== this.#names.judge;
    this.#check("verdict", holds, isJudge ? "got a judge that was not stored" : "went on without its judge");
  }

  /** A check function has been called, or a judge has sent a request. */
  checking(kind, version, answer) {
    const { check, judge } = this.terms;
    const name = this.#names[kind];
    this.#check("verdict", version === (kind === "check" ? check : judge?.rubric), `met an old ${kind}`);
    this.#check("verdict", answer === this.#answer, `had "${answer}" checked, which is not its stored answer`);
    this.#check("recheck", this.#verdictOf(name) === undefined, `had "${answer}" checked again by ${name}`);
    const early = kind === "judge" && check !== null && this.#verdictOf(this.#names.check) !== true;
    // A resume may have added the function while the judge was at work.
    this.#check("verdict", !early || this.#wasResumed, "paid for a judge before its function had passed it");
  }

  step(step) {
    const { count } = this.#world;
    if (step.type === "reply" && this.judging) this.judging.push(step);
    else if (step.type === "reply" || step.type === "reused") {
      this.#last = { calls: [], finish: "stop", ...step };
      this.replies.push(this.#last);
    } else if (step.type === "judge") {
      [this.judging, this.#judgeName, this.#wasResumed] = [[], this.#names.judge, false];
      count("judges");
    } else if (step.type === "check") this.#addVerdict(step);
    else if (step.type === "escalate") this.#escalate(step);
    else if (step.type === "attempt") this.#takeUp(step);
    else if (step.cause === "check") this.#repair();
  }

  ended({ status, error_code: code, model, escalated = false }) {
    const { retries, escalateTo } = this.terms;
    if (status === "completed") {
      for (const name of Object.values(this.#names))
        this.#check("verdict", this.#verdictOf(name) === true, `completed, and ${name} did not pass its last answer`);
    }
    if (code === "rejected") {
      this.#check("verdict", this.#isFailed(), "was rejected, and no check failed its last answer");
      this.#check("tries", this.#tries.failed > retries, "was rejected with tries left");
    }
    if (code === "check_failed") this.#check("verdict", this.#wasUnrun, "ended check_failed, and its checks ran");
    if (["rejected", "truncated", "empty"].includes(code))
      this.#check("escalation", this.#level >= escalateTo.length, `ended ${code} with a route left`);
    if (status === "completed" || code === "rejected" || code === "check_failed")
      this.#check("author", model === this.#last?.model, `names ${model} for an answer of ${this.#last?.model}`);
    this.#check("escalation", escalated === this.escalations > 0, `says escalated: ${escalated}`);
  }

  #addVerdict({ result: { kind, passed }, unrun = false }) {
    const { checker, provider, count } = this.#world;
    const [answer, name] = [this.#answer, this.#names[kind]];
    const said = provider.verdicts.get(this.judging?.at(-1)?.text);
    const isTrue =
      kind === "check"
        ? checker.hasPassed(this.terms.check, this.#goal, answer)
        : said?.passed === true && said.answer === answer && said.rubric === this.terms.judge.rubric;
    this.#check("verdict", !passed || (isTrue && !unrun), `has a pass of "${answer}" that ${name} never gave`);
    const isFalse = kind === "check" ? checker.hasFailed(this.terms.check, this.#goal, answer) : said?.passed === false;
    this.#check("verdict", passed || unrun || isFalse, `has a failure of "${answer}" that ${name} never gave`);
    count(`verdicts of a ${kind === "check" ? "function" : kind}: ${unrun ? "none" : passed ? "passed" : "failed"}`);
    [this.judging, this.#wasUnrun] = [null, unrun];
    if (unrun) return;
    this.#verdicts.set(`${name} ${answer}`, passed);
    if (!passed) this.#tries.failed++;
  }

  #repair() {
    this.#check("verdict", this.#isFailed(), "was sent back, and no check failed its last answer");
    this.#check("tries", ++this.#tries.repairs <= this.terms.retries, `got try ${this.#tries.repairs + 1} on a route`);
    this.#world.count("answers sent back");
    this.#last = null;
  }

  #escalate({ model, problem: { code } }) {
    const { retries, escalateTo } = this.terms;
    const { finish, text, calls } = this.#last ?? {};
    const causes = {
      rejected: this.#isFailed() && this.#tries.failed > retries,
      truncated: finish === "length",
      empty: text === "" && calls.length === 0,
    };
    this.#check("escalation", causes[code], `was escalated for ${code}, without that cause`);
    this.#check("escalation", model === escalateTo[this.#level]?.model, `went from route ${this.#level} to ${model}`);
    this.#world.count(`escalations for ${code}`);
    this.#level++;
    this.escalations++;
    [this.replies, this.#last, this.#tries] = [[], null, { failed: 0, repairs: 0 }];
  }

  #takeUp({ retry, message }) {
    const how = message !== undefined ? "continued" : retry ? "retried" : "resumed";
    if (this.judging) this.#world.count(`open judges ${how}`);
    this.#wasResumed = true;
    if (how === "resumed") return;
    if (how === "retried") this.#level = 0;
    [this.judging, this.#last, this.#tries] = [null, null, { failed: 0, repairs: 0 }];
  }

  #verdictOf(name) {
    return this.#verdicts.get(`${name} ${this.#answer}`);
  }

  #isFailed() {
    return Object.values(this.#names).some((name) => this.#verdictOf(name) === false);
  }

  #check(name, holds, what) {
    this.#world.check(name, holds, () => `${this.#goal} ${what}`);
  }
}
