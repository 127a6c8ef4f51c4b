import type { ModelUse, Status } from "./entry.js";

/** What a list of children shows of one. Times are in milliseconds since the epoch. */
export interface ChildFigures {
  task: number;
  /** Rises with the time that its delegation was made. */
  call: number;
  goal: string;
  /** The `id` that the user gave it, and its metadata, which holds a row's columns. */
  userId: string | null;
  columns: [name: string, value: string][];
  /** Set for a call of a workflow that names one. */
  stage: string | null;
  label: string | null;
  provider: string | null;
  model: string | null;
  /** Null until it has an entry. */
  status: Status | null;
  code: string | null;
  startedAt: number | null;
  /** When it ended, or else when its last step was stored. */
  lastAt: number | null;
  input: number;
  output: number;
  cost: number | null;
  /** The input that the provider's cache served, and what that saved. Both are 0 until it has an entry. */
  cached: number;
  saved: number;
  requests: number;
  /** Its entry's `by_model`. */
  uses: ModelUse[] | null;
  reused: boolean;
  escalated: boolean;
  /** The verdict of its last check. Null if it has had none. */
  passed: boolean | null;
}
