// A tree of work as it changes, for a page to show. Times are in milliseconds since the epoch.
import type { BatchInfo } from "./batch.js";
import type { ChildFigures } from "./child-figures.js";
import type { Counts, DelegationStanding } from "./entry.js";
import type { Pause } from "./pauses.js";

/** A top-level delegation. */
export interface Run {
  id: string;
  session: string;
  /** Its first goal, or with `isFile` the name of its input. */
  goal: string;
  isFile: boolean;
  status: DelegationStanding["status"];
  /** These two leave out descendants. */
  counts: Counts;
  tasks: number;
  createdAt: number;
  endedAt: number | null;
  pauses: Pause[];
  /** Set for a workflow, whose `goal` is then its name, or that of its file. */
  workflow?: DelegationStanding["workflow"];
}

/** What a workflow has besides its children. Each text is cut to a size for a page. */
export interface WorkflowView {
  error: string | null;
  /** As it is if it is text, and otherwise as JSON. */
  result: string | null;
  /** The latest that its script has logged, oldest first. `earlier` says whether there are more. */
  lines: { at: number; message: string }[];
  earlier: boolean;
}

/** Its `goal` is cut to a line, which begins where it differs from other goals that start the same. */
export interface Row extends ChildFigures {
  id: string;
  parent: string | null;
}

export type Tick = [at: number, endpoint: string, answered: number, throttled: number, failed: number];

/** What has happened in a tree since a cursor. */
export interface Changes {
  run: Run;
  workflow?: WorkflowView;
  /** The newest of the providers' batches, oldest first. */
  batches: BatchInfo[];
  now: number;
  /** Each takes the place of the row with its id. */
  rows: Row[];
  /** For each error code among the rows, the message of one child that ended with it. */
  errors: [code: string, message: string][];
  /** To be added to those so far. */
  ticks: Tick[];
  /** Whether this begins at the start, so that the rows and ticks so far are to be dropped. */
  fresh: boolean;
  more: boolean;
  cursor: string;
}
