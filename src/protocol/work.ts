import { digestOf } from "./digest.js";
import {
  addTokens,
  type CheckResult,
  type CommandTrace,
  type CostSource,
  type ModelUse,
  noTokens,
  type Tokens,
  type ToolTrace,
} from "./entry.js";
import { objectOf, parseJson } from "./json.js";
import { MASK } from "./secrets.js";
import {
  endsJudging,
  type FailureStep,
  type Read,
  type ReplyStep,
  type Step,
  type ToolCall,
  type ToolStep,
} from "./transcript.js";

/** What a task's steps amount to. A judge counts in its requests, tokens, cost and reads, and in nothing else. */
export interface Work {
  text: string | null;
  /** The model that gave the latest reply. */
  author?: string;
  tokens: Tokens;
  /** Null when a request that used tokens had no price. */
  costUsd: number | null;
  /** Absent when there is no cost, or only steps of store format 1 have one. */
  costSource?: CostSource;
  cacheSavedUsd?: number;
  deployment: number;
  requests: number;
  /** Of answers that broke their schema. */
  repairs: number;
  promptTruncated?: true;
  trace: ToolTrace[];
  files: string[];
  commands: CommandTrace[];
  /** Null when the answer rests on more than can be read again: another tool, or a message from the caller. */
  reads: Read[] | null;
  checks?: CheckResult[];
  /** The digests of the routes that it was escalated to. */
  escalations?: string[];
  /** Set when there is more than one. */
  models?: ModelUse[];
  reusedFrom?: string;
}

const MAX_TARGET_CHARS = 300;
const MAX_ARGS_CHARS = 500;
/** A bare `key` is far more often an issue's or a record's. */
const SECRET_ARGUMENT = /(?:(?:api|access|secret|private)[_-]?key|token|secret|passw(?:or)?d|authorization|cookie)$/i;
/** The tools whose results depend on files alone. */
export const READ_TOOLS: readonly string[] = ["read_file", "list_files", "search_files", "skill_view"];

type Request = ReplyStep | FailureStep;

export function measureWork(steps: readonly Step[]): Work {
  const work: Work = {
    text: null,
    tokens: noTokens(),
    costUsd: null,
    deployment: 0,
    requests: 0,
    repairs: 0,
    trace: [],
    files: [],
    commands: [],
    reads: [],
  };
  const requests: Record<"own" | "judge", Request[]> = { own: [], judge: [] };
  let judging = false;
  let at = -1;
  for (const step of steps) {
    at++;
    judging = step.type === "judge" || (judging && !endsJudging(step));
    if (!judging) addOwnStep(work, step);
    if (step.type !== "reply" && step.type !== "failure") continue;
    requests[judging ? "judge" : "own"].push(step);
    if (step.type === "failure" || step.calls.length === 0) continue;
    const results = resultsAfter(steps, at);
    for (const call of step.calls) {
      const result = results.get(call.id);
      if (result && !judging) work.trace.push(traceOf(call, result));
      if (!READ_TOOLS.includes(call.name)) work.reads = null;
      else if (result && call.broken === undefined) work.reads?.push([call.name, call.args, digestOf(result.text)]);
    }
  }
  const all = requests.own.concat(requests.judge);
  const total = usageOf(all);
  work.requests = total.api_calls;
  work.tokens = total.tokens;
  work.costUsd = total.cost_usd;
  for (const { costSource, cacheSavedUsd, tokens } of all) {
    if (cacheSavedUsd) work.cacheSavedUsd = (work.cacheSavedUsd ?? 0) + cacheSavedUsd;
    if (!costSource || work.costUsd === null || tokens.input + tokens.output === 0) continue;
    work.costSource = (work.costSource ?? costSource) === costSource ? costSource : "mixed";
  }
  // Steps of store format 1 name no model. Without a change of route, theirs is that of the later steps.
  const moved = steps.some(({ type }) => type === "fallback" || type === "escalate");
  const named = moved ? all : all.filter(({ model }) => model !== undefined);
  if (requests.judge.length > 0 || named.some(({ model }) => model !== named[0]?.model)) {
    work.models = [...byModel(requests.own), ...byModel(requests.judge).map((use) => ({ ...use, judge: true }))];
  }
  return work;
}

function addOwnStep(work: Work, step: Step): void {
  switch (step.type) {
    case "reply":
    case "failure":
      if (step.text.trim() !== "") work.text = step.text;
      if (step.type === "reply") work.author = step.model;
      if (step.type === "reply" && step.promptTruncated) work.promptTruncated = true;
      break;
    case "tool":
      if (!step.effect) break;
      if ("ran" in step.effect) work.commands.push(step.effect.ran);
      else if (!work.files.includes(step.effect.wrote)) work.files.push(step.effect.wrote);
      break;
    case "user":
      if (step.kind !== "repair") work.reads = null;
      else if (!step.cause) work.repairs++;
      if (step.kind === "continue") work.text = null;
      delete work.reusedFrom;
      break;
    case "fallback":
      work.deployment = step.leg;
      break;
    case "attempt":
      work.deployment = 0;
      if (step.retry) delete work.promptTruncated;
      break;
    case "check":
      work.checks ??= [];
      work.checks.push(step.result);
      break;
    case "escalate":
      work.escalations = [...(work.escalations ?? []), step.route];
      [work.text, work.deployment] = [null, 0];
      if (step.cleansWorktree) work.files = [];
      delete work.promptTruncated;
      break;
    case "reused":
      [work.text, work.reusedFrom, work.reads] = [step.text, step.from, null];
      break;
    case "judge":
    case "condense":
      break;
  }
}

/** The results of one reply's calls. Their ids may come again after an escalation, or from a judge. */
function resultsAfter(steps: readonly Step[], reply: number): Map<string, ToolStep> {
  const results = new Map<string, ToolStep>();
  for (let at = reply + 1, step = steps[at]; step && step.type !== "reply"; step = steps[++at]) {
    if (step.type === "tool") results.set(step.callId, step);
  }
  return results;
}

function usageOf(requests: readonly Request[]): Omit<ModelUse, "model"> {
  const tokens = noTokens();
  let cost: number | null = null;
  let priced = true;
  for (const { tokens: used, costUsd } of requests) {
    addTokens(tokens, used);
    if (typeof costUsd === "number") cost = (cost ?? 0) + costUsd;
    else if (used.input + used.output > 0) priced = false;
  }
  return { api_calls: requests.length, tokens, cost_usd: priced && cost !== null ? Number(cost.toFixed(9)) : null };
}

function byModel(requests: readonly Request[]): ModelUse[] {
  return [...new Set(requests.map(({ model }) => model))].map((model) => ({
    model: model ?? "unknown",
    ...usageOf(requests.filter((request) => request.model === model)),
  }));
}

function traceOf(call: ToolCall, result: ToolStep): ToolTrace {
  const { path } = objectOf(parseJson(call.args));
  return {
    tool: call.name,
    ...(typeof path === "string" && { target: path.slice(0, MAX_TARGET_CHARS) }),
    ...(call.name.startsWith("mcp__") && call.broken === undefined && { args: shownArguments(call.args) }),
    args_bytes: Buffer.byteLength(call.broken ?? call.args),
    result_bytes: Buffer.byteLength(result.text),
    status: result.failed ? "error" : "ok",
  };
}

/** The keys that the engine knows were hidden when the call was stored. Others are known by the field's name. */
function shownArguments(args: string): string {
  const hide = (name: string, value: unknown): unknown =>
    typeof value === "string" && SECRET_ARGUMENT.test(name) ? MASK : value;
  const json = JSON.stringify(objectOf(parseJson(args)), hide);
  return json.length > MAX_ARGS_CHARS ? `${json.slice(0, MAX_ARGS_CHARS).toWellFormed()}…` : json;
}
