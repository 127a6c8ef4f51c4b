import { policyOf } from "./error-codes.js";

export type Role = "leaf" | "orchestrator";

export type Status = "completed" | "failed" | "interrupted" | "timeout" | "error";

export type ExitReason =
  | "completed"
  | "error"
  | "invalid_output"
  | "empty"
  | "truncated"
  | "max_iterations"
  | "looping"
  | "rejected"
  | "check_failed"
  | "budget"
  | "interrupted"
  | "timeout";

export interface Tokens {
  /** Includes `cached_input` and `cache_write`. */
  input: number;
  cached_input: number;
  /** Written to the provider's cache. Absent when it is 0. */
  cache_write?: number;
  output: number;
  /** Present when a server reported no usage for a request, so that part of the count is an estimate. */
  estimated?: true;
}

/** Where a cost came from: the provider's own figure, `pricing` in the config, the bundled catalog, or more than one. */
export type CostSource = "provider" | "config" | "catalog" | "mixed";

/** One tool call, as the engine measured it. */
export interface ToolTrace {
  tool: string;
  /** The path that the call named, if any. */
  target?: string;
  /** For an MCP tool, the start of its arguments' JSON, with keys hidden. */
  args?: string;
  args_bytes: number;
  result_bytes: number;
  status: "ok" | "error";
}

/** One command, as the engine measured it. */
export interface CommandTrace {
  command: string;
  /** Null when the command did not end by itself. */
  exit_code: number | null;
  /** Why there is no exit code. `unknown` is for a command that a crash cut off, or kept from starting. */
  ended?: "timeout" | "stopped" | "unknown";
}

/** A child's worktree, as it was when the child ended. */
export interface WorktreeReport {
  path: string;
  branch: string;
  /** Made since the worktree was. */
  commits: number;
  /** Whether it has changed, untracked or ignored files. */
  dirty: boolean;
  /** Whether it was removed with its branch, as it held no work. */
  pruned: boolean;
  /** Why it could not be examined or removed. */
  error?: string;
}

/** One run of one check. */
export interface CheckResult {
  kind: "command" | "check" | "judge";
  passed: boolean;
  /** The command's output and exit code, the function's or the judge's reason, or why the check could not run. */
  detail: string;
  /** The model whose answer was checked. */
  model: string;
  judge_model?: string;
}

/** What a task spent on one model, for its answers or as its judge. */
export interface ModelUse {
  model: string;
  judge?: boolean;
  api_calls: number;
  tokens: Tokens;
  cost_usd: number | null;
}

/** What a child really ran on. */
export interface EntryRoute {
  backend: string;
  label?: string;
  provider?: string;
  model?: string;
  reasoning_effort?: string | null;
  service_tier?: string;
  fallback_activated?: true;
  refused?: true;
}

/** The one result of a task. A refused task's entry lacks the fields that describe a child. */
export interface Entry<Output = unknown> {
  /** The task's position in the input, from 0. */
  task_index: number;
  /** The task's own `id`. */
  id?: unknown;
  /** The child's id. */
  subagent_id?: string;
  /** The `stage` of a workflow's `agent` call. */
  stage?: string;
  /** Which attempt at the task this is, from 1. */
  attempt?: number;
  /** The role that the child really had. */
  role?: Role;
  /** How the task ended. Only `completed` means that it has a whole answer. */
  status: Status;
  /** Why the child ended. */
  exit_reason?: ExitReason;
  /** The answer's text, or the partial text of a child that did not complete. It is never an error message. */
  summary: string | null;
  /** The parsed answer, when it meets `output_schema`. */
  output?: Output;
  /** Whether the answer met `output_schema`. */
  schema_valid?: boolean;
  /** How the answer broke `output_schema`. */
  schema_errors?: string[];
  /** How many repair turns the child got. */
  schema_retries?: number;
  /** The server silently cut a prompt, so the model saw only a part of the task. */
  prompt_truncated?: true;
  /** The cause and the fix, unless the task completed. */
  error?: string;
  /** The error's stable code. */
  error_code?: string;
  /** The `timeout` was the endpoint's, and not a tool's, so a resume runs the task again. */
  stalled?: true;
  /** The provider that the child really ran on. */
  provider?: string;
  /** The model that the child really ran on. */
  model?: string;
  /** Whether that model was a fallback. */
  fallback_activated?: boolean;
  /** The child's own tokens, without its descendants'. */
  tokens?: Tokens;
  /** How many requests were sent to the model, retries included. */
  api_calls: number;
  /** The cost in US dollars, or null if a request had no price. */
  cost_usd?: number | null;
  /** Where the price came from: `provider`, `config`, `catalog` or `mixed`. */
  cost_source?: CostSource;
  /** What reading the provider's cache saved, less what writing to it added. */
  cache_saved_usd?: number;
  /** The time from the child's start to its end, without the wait before it started. */
  duration_seconds: number;
  /** Each tool call that was answered. */
  tool_trace?: ToolTrace[];
  /** The files that `write_file` and `edit_file` changed. */
  files_written?: string[];
  /** Each command that the child ran, with its exit code. */
  commands?: CommandTrace[];
  /** The child's worktree and branch. */
  worktree?: WorktreeReport;
  /** Every check that was run, in order, on earlier answers too. */
  checks?: CheckResult[];
  /** The task went on to a route of `escalate_to`. */
  escalated?: true;
  /** The requests, tokens and cost of each model, if there was more than one or a judge. */
  by_model?: ModelUse[];
  /** The earlier child whose answer was reused. */
  reused_from?: string;
  /** Steering messages that the child ended without reading. */
  missed_steer?: string;
  /** The route that the backend chose, unless the backend is `default`. */
  route?: EntryRoute;
  /** The task's own `metadata`. */
  metadata?: unknown;
}

export type Counts = Record<Status, number>;

/** A call's totals. `counts` covers its own tasks, `tokens` all their descendants too. */
export interface DelegationSummary {
  delegation_id: string;
  counts: Counts;
  /** How many of the completed tasks took an earlier answer. */
  reused: number;
  tokens: Tokens;
  /** Null unless every request had a price. */
  cost_usd: number | null;
  /** The sum of the entries' own. */
  cache_saved_usd?: number;
  total_duration_seconds: number;
}

export interface DelegationResult<Output = unknown> extends DelegationSummary {
  /** In task order, refusals included. */
  results: Entry<Output>[];
}

export type OverallStatus = "completed" | "partial" | "failed" | "interrupted";

/** Where a delegation stands. `suspended` means that it has tasks left and nothing runs them. */
export interface DelegationStanding extends DelegationSummary {
  status: OverallStatus | "running" | "suspended";
  /** Tasks that have no entry yet. */
  pending: number;
  created_at: string;
  /** Set for a workflow, whose `status` is then that of its function. */
  workflow?: { name?: string; file?: string };
  /** These three are a workflow's that has ended, and a list leaves them out. */
  result?: unknown;
  error?: string;
  error_code?: string;
  /** The rest of what a wait without an id waited for. */
  others?: DelegationStanding[];
}

export interface UnitInfo {
  delegation_id: string;
  group: string | null;
  task_indexes: number[];
}

export interface Dispatch {
  status: "dispatched";
  mode: "background";
  delegation_id: string;
  /** Leaves out refused tasks. */
  count: number;
  subagent_ids: string[];
  units: UnitInfo[];
  refused?: Entry[];
  note: string;
}

/** Tasks whose results are delivered together. */
export interface CompletionUnit {
  type: "async_delegation";
  /** The unit's own id. */
  delegation_id: string;
  group: string | null;
  status: OverallStatus;
  results: Entry[];
  counts: Counts;
}

export function overallStatus({ completed, interrupted, failed, timeout, error }: Counts): OverallStatus {
  if (interrupted + failed + timeout + error === 0) return "completed";
  if (completed > 0) return "partial";
  return interrupted > 0 ? "interrupted" : "failed";
}

export function noCounts(): Counts {
  return { completed: 0, failed: 0, interrupted: 0, timeout: 0, error: 0 };
}

export function totalOf(counts: Counts): number {
  return Object.values(counts).reduce((sum, count) => sum + count);
}

export function noTokens(): Tokens {
  return { input: 0, cached_input: 0, output: 0 };
}

export function addTokens(total: Tokens, more: Tokens): void {
  total.input += more.input;
  total.cached_input += more.cached_input;
  if (more.cache_write) total.cache_write = (total.cache_write ?? 0) + more.cache_write;
  total.output += more.output;
  if (more.estimated) total.estimated = true;
}

/** The field for an entry or a summary, which is left out at 0. */
export function cacheSaving(dollars: number): { cache_saved_usd?: number } {
  const rounded = Number(dollars.toFixed(9));
  return rounded === 0 ? {} : { cache_saved_usd: rounded };
}

/** The cause of `prompt_truncated`, and the fix. */
export function truncationWarning(model = "the model"): string {
  return `The server of ${model} counted far fewer tokens than it was sent, so it seems to have cut the prompt, and the model saw only a part. Raise the server's context size (for Ollama, num_ctx or OLLAMA_CONTEXT_LENGTH), or send less.`;
}

/**
 * Whether a plain resume takes the task up again: its ending was no fault of its own, or it was ended by others' refusals.
 * The answer is stored with the entry, so a change to this rule reaches older entries only through a migration.
 */
export function isResumable({ status, error_code = "", stalled, api_calls }: Entry): boolean {
  const { resume, concerns } = policyOf(stalled ? "stalled" : error_code);
  return status === "interrupted" || resume !== "no" || (concerns !== "request" && api_calls === 0);
}
