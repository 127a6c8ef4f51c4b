import { isDeepStrictEqual } from "node:util";
import { onAbort } from "../../protocol/abort.js";
import { totalOf } from "../../protocol/entry.js";
import { DelegationError, STOPPED } from "../../protocol/errors.js";
import { isObject, kindOf } from "../../protocol/json.js";
import { MASK } from "../../protocol/secrets.js";
import { excerpt } from "../../protocol/text.js";
import type { WorkflowPlan, WorkflowResult } from "../../protocol/workflow.js";
import { hideConfiguredKeys } from "../../routing/hide.js";
import type { StoredDelegation } from "../../store/store.js";
import type { Calls, Parts, RunOptions, Supplier } from "../calls.js";
import { setupsFor, termsFor, vettedRouting } from "../setups.js";
import { checkJson } from "./faults.js";
import { holdRejections } from "./rejections.js";
import { Script, type ScriptFunction } from "./script.js";

const MAX_NAME_CHARS = 200;

export interface WorkflowRun extends RunOptions {
  session: string;
  /** A new workflow's plan, or the stored one to go on with. */
  start: WorkflowPlan | StoredDelegation;
  retryFailed: boolean;
  signal: AbortSignal | undefined;
}

/** Runs a workflow's function as one delegation. `thrown` is what it threw, when its status is `failed`. */
export async function runWorkflow(
  run: ScriptFunction,
  { session, start, retryFailed, signal, ...options }: WorkflowRun,
  parts: Parts,
  calls: Calls,
): Promise<{ result: WorkflowResult; thrown: unknown }> {
  // No route has been resolved yet, and a first step or line may hold a key.
  hideConfiguredKeys(calls.config(), parts.secrets);
  const workflow = "plan" in start ? (start.plan.workflow ?? { args: {} }) : withArgsHidden(start, parts);
  let script: Script | undefined;
  const supplier: Supplier = {
    workflow,
    supply({ record, tree, selection, config, routingFor }) {
      const { id, plan } = record;
      const info = { session, delegation_id: id, depth: 1, parent_id: null };
      const { validators } = tree;
      script = new Script(run, {
        ...parts,
        id,
        plan,
        workflow,
        info,
        selection,
        config,
        routingFor,
        validators,
        options: tree.options,
      });
      const { agents } = script;
      // What is wrong with the workflow's own options is said before it starts.
      const terms = termsFor(plan.settings, tree.options, config, parts.secrets);
      const { backend, ready, declares } = vettedRouting(
        parts.backends.routing(plan.backend, config, null),
        terms,
        {},
        parts.fleet,
      );
      return {
        script,
        source: agents.source,
        routing: { backend, ready, declares, route: (task, index) => agents.route(task, index) },
        setups: setupsFor(record, agents.variants.termsOf, config, parts),
      };
    },
  };
  const { id, done, stop } =
    "plan" in start
      ? calls.resume(start, { retryFailed }, { ...options, supplier })
      : calls.start(session, null, { ...options, supplier });
  const [release, unlisten] = [holdRejections(), onAbort(signal, () => stop(STOPPED))];
  try {
    const { delegation_id, ...summary } = await done;
    const outcome = script?.outcome;
    if (!outcome) throw new Error(`${id} ended without an outcome`);
    return { result: { delegation_id, ...outcome, ...summary }, thrown: script?.thrown };
  } finally {
    unlisten();
    release();
  }
}

/** The first run gets its args as they are stored, so that it makes the calls that a resume will. */
function withArgsHidden(plan: WorkflowPlan, { secrets, events }: Parts): WorkflowPlan {
  const json = secrets.stringify(plan.args);
  if (json !== JSON.stringify(plan.args)) {
    const message = `args holds a key, which is never stored, so the workflow gets ${MASK} in its place. Read the key from the environment.`;
    events.warn("key_in_args", message);
  }
  return { ...plan, args: JSON.parse(json) };
}

/** The plan of a program's new workflow, or the session's unfinished one of that name. Throws for a wrong name or args. */
export function startOf(
  { name, args, retryFailed }: { name?: unknown; args?: unknown; retryFailed?: unknown },
  session: string,
  { store, secrets }: Parts,
  calls: Calls,
): WorkflowRun["start"] {
  const refuse = (message: string): never => {
    throw new DelegationError("bad_input", message);
  };
  if (name !== undefined && (typeof name !== "string" || name === "" || name.length > MAX_NAME_CHARS)) {
    return refuse(`name must be text of 1 to ${MAX_NAME_CHARS} characters.`);
  }
  if (args !== undefined && !isObject(args)) return refuse(`args must be an object, not ${kindOf(args)}.`);
  checkJson(args, "args has");
  const plan: WorkflowPlan = { name, args: JSON.parse(JSON.stringify(args ?? {})) };
  const id = name === undefined ? undefined : store.workflows.newest(session, name);
  const stored = id === undefined ? undefined : store.delegation(id);
  if (!stored) return plan;
  if (store.workflows.status(stored.id) === "completed") {
    const { counts } = store.summary(stored.id);
    if (retryFailed !== true || counts.completed === totalOf(counts)) return plan;
  }
  hideConfiguredKeys(calls.config(), secrets);
  const [given, kept] = [plan.args, stored.plan.workflow?.args ?? {}].map((each) =>
    JSON.parse(secrets.stringify(each)),
  );
  if (args === undefined || isDeepStrictEqual(given, kept)) return stored;
  return refuse(
    `The workflow "${excerpt(name ?? "", 80)}" has not finished (${stored.id}), and its steps were run with other args. Pass the same args to resume it, or give the new run another name.`,
  );
}
