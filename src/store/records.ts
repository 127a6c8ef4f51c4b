import type { CallSettings } from "../config/call-options.js";
import type { ChildSettings } from "../protocol/child.js";
import type { Entry } from "../protocol/entry.js";
import type { JsonObject } from "../protocol/json.js";
import { keyMark } from "../protocol/key-mark.js";
import type { Pause } from "../protocol/pauses.js";
import type { ResolvedRoute, RouteFlags, StoredRoute } from "../protocol/route.js";
import type { CallRouting } from "../protocol/routing.js";
import { MASK, SECRET_FIELD } from "../protocol/secrets.js";
import type { BudgetLimits, Origin, Task } from "../protocol/task.js";
import type { Read, StepFacts } from "../protocol/transcript.js";
import type { WorkflowPlan } from "../protocol/workflow.js";
import type { BatchWrite } from "./batches.js";
import type { Selection } from "./selection.js";

/** The files that the command line named, by their absolute paths. */
export interface CallFiles {
  /** Where the tasks came from, so that no later `--out` replaces one. */
  inputs?: string[];
  /** Only for advice: the user may have edited it since, so no resume replaces it unasked. */
  out?: string;
}

/** The effective settings of a call: with its tasks and routes, all that is needed to go on with it later. */
export interface Plan extends CallFiles {
  backend: string;
  settings: ChildSettings;
  background: boolean;
  independentCompletions: boolean;
  budget: BudgetLimits;
  /** The engine's limit when the call began. */
  maxConcurrentChildren: number;
  /** Present when the call came from the command line. */
  flags?: RouteFlags;
  /** The first part that was stored after a resume last gave another route. Top-level tasks with an earlier one are routed afresh. */
  routesFrom?: number;
  /** Without keys. Absent in a call from before there were any. */
  options?: CallSettings;
  /** Absent when none of its tasks is `validated`, so that a resume need not look. */
  mayNeedValidators?: true;
  /** Set when the tasks come from a workflow's script. */
  workflow?: WorkflowPlan | undefined;
  /** Whether requests go in providers' batches. False once a resume has turned that off, and absent if it was never on. */
  batch?: boolean | undefined;
  maxSpawnDepth: number;
  orchestratorEnabled: boolean;
  maxSummaryChars: number;
  /** The call's top-level `context`. */
  context: string | null;
  /** Set when its tasks were read from a file or a stream. */
  origin?: Origin | undefined;
  /** The times when nothing ran it, each ended by a resume. Only a top-level call has any. */
  pauses?: Pause[] | undefined;
}

export interface DelegationRecord {
  id: string;
  session: string;
  /** The top-level call of its tree: its own id at depth 1. */
  root: string;
  depth: number;
  /** The `delegate_task` call of an orchestrator child that this delegation answers. */
  parent: { delegation: string; task: number; call: string } | null;
  plan: Plan;
  createdAt: number;
}

/** `route` and `schema` number a delegation's parts, so that what tasks share is stored once. */
export interface TaskRecord extends Omit<Task, "schema" | "index" | "prior"> {
  /** Absent when the task was refused, or stopped before it was routed. */
  route?: number;
  schema?: number;
  label?: string;
  /** Absent when it has no route, or has run in part under another key. */
  key?: string;
  unit?: number;
  /** Absent for the first. */
  attempt?: number;
  /** The messages that it had not read when it was suspended. */
  steers?: string[];
}

/** What a completed task's answer rests on, besides all that is in its key. */
export interface Basis {
  reads: Read[];
  /** The digests of the routes that it was escalated to. */
  escalations?: string[];
  /** Set when its `output` is what a Standard Schema made of its text. */
  validated?: true;
}

/** What is stored with an entry that later tasks may take. `basis` is JSON. */
export interface Reusable {
  key: string;
  basis: string;
  /** Set when this entry took the answer itself. */
  origin?: number;
}

export function storedRoute({ deployments, profile }: ResolvedRoute): StoredRoute {
  return {
    legs: deployments.map(({ target, credentials }) => ({
      target,
      hasHeaders: Object.keys(credentials.headers).length > 0,
      keyMark: keyMark(credentials.keys),
    })),
    profile,
  };
}

/** For a task that no backend has accepted: one of its stray fields may be `api_key`. */
export function withoutKeys(parameters: JsonObject | undefined, routing: CallRouting): JsonObject | undefined {
  const hidden = ([name, value]: [string, unknown]): [string, unknown] => [
    name,
    SECRET_FIELD.test(name) && !routing.declares(name) ? MASK : value,
  ];
  return parameters && Object.fromEntries(Object.entries(parameters).map(hidden));
}

export interface BacklogPage {
  schemas: string[];
  tasks: (Omit<Task, "schema"> & { schema: number })[];
}

export function backlogPage(tasks: readonly Task[], routing: CallRouting): BacklogPage {
  const schemas = [...new Set(tasks.flatMap(({ schema }) => schema ?? []))];
  const shorten = (task: Task): BacklogPage["tasks"][number] => ({
    ...task,
    parameters: withoutKeys(task.parameters, routing),
    schema: schemas.indexOf(task.schema ?? ""),
  });
  return { schemas, tasks: tasks.map(shorten) };
}

export function tasksOfPage({ schemas, tasks }: BacklogPage, first: number): Task[] {
  return tasks.map((task, at) => ({ ...task, index: first + at, schema: schemas[task.schema] }));
}

/** Each `json` has had its keys hidden already. */
export type Write =
  /** One that is `staged` does not count until it is `stored`. Its `backlog` is in this write so that a crash can't split it. */
  | { type: "delegation"; record: DelegationRecord; owner: string | null; staged: boolean; backlog: BacklogPage[] }
  | { type: "reopen"; record: DelegationRecord; selection: Selection }
  /** A run's last task has been written. `group` is JSON too. */
  | {
      type: "stored";
      delegation: string;
      units: { number: number; id: string; group: string | null }[];
      whole: boolean;
    }
  | { type: "part"; delegation: string; part: number; json: string }
  | { type: "task"; delegation: string; task: number; unit: number | null; json: string }
  | { type: "start"; delegation: string; task: number; at: number }
  | {
      type: "step";
      delegation: string;
      task: number;
      step: number;
      at: number;
      route: number | null;
      deployment: number;
      facts: StepFacts;
      json: string;
    }
  | {
      type: "entry";
      delegation: string;
      unit: number | null;
      entry: Entry;
      at: number;
      json: string;
      reusable: Reusable | null;
    }
  | { type: "workflow_step"; delegation: string; name: string; json: string }
  | { type: "workflow_log"; delegation: string; at: number; json: string }
  /** `json` is the outcome. */
  | { type: "workflow_end"; delegation: string; json: string; dropped: number[] }
  | BatchWrite
  | { type: "end"; delegation: string; endedAt: number; durationMs: number };
