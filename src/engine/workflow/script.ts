import { setImmediate as nextTurn } from "node:timers/promises";
import { format } from "node:util";
import type { ScriptEnd, ScriptLink, ScriptNews, ScriptWrite } from "../../actors/messages.js";
import type { Address } from "../../actors/runtime.js";
import type { Entry } from "../../protocol/entry.js";
import { type Problem, RetinueError, STOPPED } from "../../protocol/errors.js";
import type { CallInfo } from "../../protocol/events.js";
import { kindOf } from "../../protocol/json.js";
import { cutMiddle, excerpt } from "../../protocol/text.js";
import { AgentError, type WorkflowOutcome, type WorkflowPlan } from "../../protocol/workflow.js";
import { MAX_TASKS } from "../../tasks/input.js";
import type { Parts } from "../calls.js";
import { type AgentParts, Agents } from "./agents.js";
import { checkJson, describeThrown } from "./faults.js";
import { holdRejections, ownRejection } from "./rejections.js";

const MAX_STEP_NAME_CHARS = 1_000;
const MAX_LOG = { lines: 10_000, chars: 4_000 };
/** A loop that catches refusals and tries again waits for nothing, so it would keep the event loop from turning. */
const REFUSALS_PER_TURN = 100;
/** Later ones never settle, so that such a loop ends with its workflow. */
const MAX_LATE_CALLS = 100;

/** In place of the words for one task. */
const HALTS: Record<string, string> = {
  stopped: "The workflow was stopped before it finished.",
  engine_closed: "The engine was closed before the workflow finished.",
  max_failures: "The workflow was stopped at its limit of failed tasks. Fix the cause, and resume.",
};

/** `WorkflowContext`, as it is before the types of a script's own values are laid over it. */
export interface ScriptContext {
  agent(task: unknown, options?: unknown): Promise<Entry>;
  step(name: unknown, work: unknown): Promise<unknown>;
  args: WorkflowPlan["args"];
  log(...values: unknown[]): void;
}

export type ScriptFunction = (context: ScriptContext) => unknown;

export function isScript(value: unknown): value is ScriptFunction {
  return typeof value === "function";
}

export interface ScriptParts
  extends Omit<AgentParts, "onClose" | "mayRun" | "onStoreFault">,
    Pick<Parts, "events" | "clock"> {
  workflow: WorkflowPlan;
  info: CallInfo;
}

type Phase =
  | { name: "running" }
  | { name: "returned"; result: unknown }
  | { name: "threw"; error: unknown }
  /** It was stopped, or asked for more after its budget was spent. Nothing that it does from now on has any effect. */
  | { name: "cut" };

/** One run of a workflow's function: it serves `agent`, `step` and `log`, and says how the run ended. */
export class Script implements ScriptLink {
  readonly agents: Agents;
  /** Set when its delegation ends. */
  outcome: WorkflowOutcome | undefined;
  readonly #run: ScriptFunction;
  readonly #parts: ScriptParts;
  readonly #stepNames = new Set<string>();
  readonly #openSteps = new Set<Promise<unknown>>();
  #writer: Address<ScriptWrite> | undefined;
  #phase: Phase = { name: "running" };
  /** Set once the budget has cut a child short. What the script works out from then on may rest on that. */
  #spent: Problem | undefined;
  /** Set once a stop of one child has cut that short. */
  #stopped: Problem | undefined;
  /** Whether the end of a step that is still open has no effect any more. */
  #isClosed = false;
  #counts = { calls: 0, lines: 0, refusals: 0, late: 0 };

  constructor(run: ScriptFunction, parts: ScriptParts) {
    this.#run = run;
    this.#parts = parts;
    this.agents = new Agents({
      ...parts,
      onClose: () => {
        this.#isClosed = true;
        this.#leave({ name: "cut" });
      },
      mayRun: () => this.#mayRun(),
      onStoreFault: (error) => this.#leave({ name: "threw", error }),
    });
  }

  /** What the function threw, if that is how it ended. */
  get thrown(): unknown {
    return this.#phase.name === "threw" ? this.#phase.error : undefined;
  }

  send(news: ScriptNews): void {
    if (news.type === "opened") {
      this.#writer = news.writer;
      void this.#start();
      return;
    }
    const { status, exit_reason, subagent_id, error = "" } = news.entry;
    if (exit_reason === "budget") this.#spent ??= { code: "budget", message: error };
    else if (status === "interrupted") this.#stopped ??= { code: STOPPED.code, message: `${subagent_id} was stopped.` };
    this.agents.ended(news.entry);
  }

  end(halt: Problem | undefined): ScriptEnd {
    const outcome: WorkflowOutcome = JSON.parse(this.#parts.secrets.stringify(this.#outcomeAfter(halt)));
    this.outcome = outcome;
    return { outcome, dropped: this.agents.known.dropped(outcome.status === "completed") };
  }

  #outcomeAfter(halt: Problem | undefined): WorkflowOutcome {
    const phase = this.#phase;
    const cause = ({ code, message }: Problem) => ({ error: message, error_code: code });
    if (phase.name === "returned") {
      const problem = this.#spent ?? halt ?? this.#stopped;
      return { status: problem ? "partial" : "completed", result: phase.result, ...(problem && cause(problem)) };
    }
    if (phase.name !== "threw" || this.#spent) {
      const { code, message } = halt ?? this.#spent ?? STOPPED;
      return { status: "interrupted", result: null, ...cause({ code, message: HALTS[code] ?? message }) };
    }
    const message = describeThrown(phase.error, this.#parts.workflow.file);
    return { status: "failed", result: null, ...cause({ code: "workflow_failed", message }) };
  }

  async #start(): Promise<void> {
    // Leaves the engine's notification first.
    await Promise.resolve();
    if (this.#phase.name !== "running") return;
    const args = structuredClone(this.#parts.workflow.args);
    try {
      const result = await this.#run({ agent: this.#agent, step: this.#step, args, log: this.#log });
      checkJson(result, "The workflow returned");
      this.#leave({ name: "returned", result: JSON.parse(JSON.stringify(result ?? null)) });
    } catch (error) {
      this.#leave({ name: "threw", error });
    }
  }

  /** What has been started runs to its end, and is kept. */
  #leave(phase: Phase): void {
    if (this.#phase.name !== "running") return;
    this.#phase = phase;
    void Promise.allSettled(phase.name === "cut" ? [] : this.#openSteps).then(() => this.agents.end());
  }

  readonly #agent = (task: unknown, options?: unknown): Promise<Entry> => {
    // Thrown, as a loop that never awaits would not notice a rejection.
    if (++this.#counts.calls === MAX_TASKS + 1) {
      const error = new RetinueError(
        "bad_input",
        `A workflow makes at most ${MAX_TASKS} agent calls. Check its loops.`,
      );
      this.#leave({ name: "threw", error });
      throw error;
    }
    const site: { stack?: string } = {};
    Error.captureStackTrace(site, this.#agent);
    return this.#served("agent", site, async () => {
      const entry = await this.agents.call(task, options);
      if (entry.status !== "completed") throw new AgentError(entry);
      return entry;
    });
  };

  readonly #step = (given: unknown, work: unknown): Promise<unknown> => {
    const site: { stack?: string } = {};
    Error.captureStackTrace(site, this.#step);
    return this.#served("step", site, async () => {
      const { store, id, selection, secrets } = this.#parts;
      if (
        typeof given !== "string" ||
        given === "" ||
        given.length > MAX_STEP_NAME_CHARS ||
        typeof work !== "function"
      ) {
        const message = `step takes a name of 1 to ${MAX_STEP_NAME_CHARS} characters and a function, as in step("list", () => list()), not ${kindOf(given)} and ${kindOf(work)}.`;
        throw new RetinueError("bad_input", message);
      }
      const name = secrets.redact(given);
      if (this.#stepNames.has(name)) {
        const message = `The step "${excerpt(name, 80)}" has been used before in this run. Its result is found by its name, so give each its own, as in \`fetch \${url}\`.`;
        throw new RetinueError("duplicate_step", message);
      }
      this.#stepNames.add(name);
      try {
        const stored = selection && store.workflows.step(id, name);
        if (stored) return stored.value;
      } catch (error) {
        // A script that caught this would take it for the step's own failure.
        this.#leave({ name: "threw", error });
        return never();
      }
      if (!this.#mayRun()) return never();
      const done = this.#runStep(name, () => work());
      this.#openSteps.add(done);
      return done.finally(() => this.#openSteps.delete(done));
    });
  };

  /** The script gets the result as it is stored, and only once it is, so that a resume sees just what this run did. */
  async #runStep(name: string, work: () => unknown): Promise<unknown> {
    const { id, secrets } = this.#parts;
    let json: string;
    try {
      const value = await work();
      checkJson(value, `The step "${excerpt(name, 80)}" returned`);
      json = secrets.stringify({ value });
    } catch (error) {
      // Nothing is stored under the name, so it can be tried again.
      this.#stepNames.delete(name);
      if (this.#isClosed) return never();
      throw error;
    }
    if (this.#isClosed || this.#phase.name === "cut") return never();
    // It may have caught the rejection of a call that the budget ended.
    if (this.#spent) return JSON.parse(json).value;
    await new Promise<void>((send) =>
      this.#writer?.send({ write: { type: "workflow_step", delegation: id, name, json }, done: { send } }),
    );
    return JSON.parse(json).value;
  }

  readonly #log = (...values: unknown[]): void => {
    const { id, secrets, events, info, clock } = this.#parts;
    const message = cutMiddle(secrets.redact(format(...values)), MAX_LOG.chars);
    events.emit("workflow:log", { ...info, message });
    if (++this.#counts.lines > MAX_LOG.lines) return;
    this.#writer?.send({
      write: { type: "workflow_log", delegation: id, at: clock.now(), json: JSON.stringify(message) },
    });
  };

  /** Serves a call of the script's. Our own errors point at `site`, and none ends the process for want of a handler. */
  #served<Value>(what: string, site: { stack?: string }, serve: () => Promise<Value>): Promise<Value> {
    if (this.#phase.name === "cut") return never();
    const isLate = this.#phase.name !== "running";
    // The workflow's end waits for an open step, and that may wait for this call.
    if (isLate && ++this.#counts.late > MAX_LATE_CALLS && this.#openSteps.size === 0) return never();
    const late = `${what} was called after the workflow had ended, so it did not run. Await each call before the function returns.`;
    const served = (isLate ? Promise.reject(new RetinueError("workflow_ended", late)) : serve()).catch(
      async (error: unknown) => {
        if (!(error instanceof AgentError) && ++this.#counts.refusals % REFUSALS_PER_TURN === 0) await nextTurn();
        if (isLate) holdRejections()();
        if (!(error instanceof Error)) throw error;
        // One that has come through a step from an inner call points at that already.
        const isNew = ownRejection(error, this.#warnUnhandled);
        if (isNew && error instanceof RetinueError)
          error.stack = `${error.name}: ${error.message}${site.stack?.replace(/^.*/, "")}`;
        // After a throw, the script's other branches go on for a while, and that is no fault of its own.
        if (isLate && this.#phase.name === "returned") this.#warn("workflow_ended", "", error);
        throw error;
      },
    );
    served.catch(() => {});
    return served;
  }

  readonly #warnUnhandled = (error: Error): void =>
    this.#warn("unhandled_rejection", "The workflow did not catch this error. ", error);

  #warn(code: string, lead: string, error: Error): void {
    const { events, secrets, workflow } = this.#parts;
    events.warn(code, lead + secrets.redact(describeThrown(error, workflow.file)));
  }

  /** Asking for new work once the budget is spent ends the workflow. */
  #mayRun(): boolean {
    if (this.#spent) this.#leave({ name: "cut" });
    return !this.#spent;
  }
}

/** Leaves the script where it is, as a crash would. A resume takes it on from there. */
function never(): Promise<never> {
  return new Promise(() => {});
}
