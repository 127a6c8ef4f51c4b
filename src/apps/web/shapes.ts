// What the server and the report give to the page. Times are in milliseconds since the epoch.
import type { Changes } from "../../protocol/feed.js";
import type { ModelFigures } from "../../protocol/model-tally.js";

export interface Block {
  kind: "task" | "model" | "call" | "result" | "problem" | "note";
  title: string;
  text: string;
  at: number | null;
  /** Joins a tool's result to its call. */
  callId?: string;
}

/** A page of a child's transcript. */
export interface Transcript {
  /** The parts of its route that a row lacks. */
  facts: [name: string, value: string][];
  error: string | null;
  blocks: Block[];
  /** The step to go on from. */
  next: number;
  more: boolean;
}

export interface WorkerLoad {
  name: string;
  running: number;
  slots: number;
  draining: boolean;
  /** Why it is kept from the children of some endpoint. */
  setAside?: string;
}

/** The figures cover the workers that were cut from the list too. */
export type FleetView =
  | { state: "looking" }
  | { state: "away"; error: string }
  | { state: "reached"; workers: WorkerLoad[]; count: number; running: number; slots: number };

export const STATES = [
  "running",
  "queued",
  "suspended",
  "completed",
  "failed",
  "timeout",
  "error",
  "interrupted",
] as const;
export type State = (typeof STATES)[number];

/** What a child can be marked with, besides its state. */
export const MARKS = ["reused", "escalated"] as const;

/** The children that ended with one error code. */
export interface Cause {
  code: string;
  state: State;
  count: number;
}

export interface StageTotals {
  /** Null for the calls that name none. */
  stage: string | null;
  tasks: number;
  states: Partial<Record<State, number>>;
}

export interface Totals {
  states: Partial<Record<State, number>>;
  children: number;
  /** Those of the children that an orchestrator started. */
  nested: number;
  reused: number;
  escalated: number;
  /** Children whose last check passed, and failed. */
  checks: { passed: number; failed: number };
  /** The commonest first. A stop is not among them. */
  causes: Cause[];
  /** The first few, as `provider/model`. */
  routes: string[];
  hasColumns: boolean;
  cached: number;
  saved: number;
  input: number;
  output: number;
  cost: number;
  /** Children that used tokens with a price, and without. */
  priced: number;
  unpriced: number;
  requests: number;
  lastAt: number;
  models: ModelFigures[];
  /** Of a workflow's own calls. Empty when none names a stage. */
  stages: StageTotals[];
}

/** What a delegation was asked to do, and what the user can do about it now. */
export interface Overview {
  input: string | null;
  /** Its template, context and schema, where it has them. */
  texts: [name: string, text: string][];
  /** How many of its own tasks a plain resume would take up. */
  resumable: number;
  /** Sentences, each of which may end with a command. */
  advice: string[];
}

export interface Update extends Changes {
  overview: Overview;
}

/** All that a report holds. `totals` and `ticks` cover the children that were cut too. */
export interface Snapshot {
  changes: Update;
  totals: Totals;
  transcripts: Record<string, Transcript>;
  /** What was left out, or "". */
  cut: string;
}

/** Every row of the list is this high, which is how it knows the ones in view. */
export const ROW_PX = 28;
