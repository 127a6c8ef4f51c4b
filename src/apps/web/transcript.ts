import { unknown } from "../../engine/api/feed.js";
import type { StoredRun } from "../../engine/api/stored-run.js";
import { isObject } from "../../protocol/json.js";
import { checksVerdict } from "../../protocol/measured.js";
import { cutMiddle } from "../../protocol/text.js";
import { checkHeading, type Step } from "../../protocol/transcript.js";
import type { Block, Transcript } from "./shapes.js";

export interface Extent {
  from: number;
  steps: number;
  /** For each text. */
  chars: number;
  withTask: boolean;
}

const MAX_CALLS_SHOWN = 32;
const MAX_TITLE_CHARS = 200;

export function transcriptOf(
  child: StoredRun | undefined,
  id: string,
  { from, steps, chars, withTask }: Extent,
): Transcript {
  if (child?.index === undefined) throw unknown(id);
  const { index, record } = child;
  const task = child.task(index);
  const entry = child.entry(index);
  const page = child.steps(index, from, steps);
  const opening = [
    ...[record.plan.context, task.context].flatMap((text) => (text ? [part("task", "Context", text)] : [])),
    part("task", "Task", task.goal),
    ...(task.metadata === undefined ? [] : [part("result", "Columns", columnsText(task.metadata))]),
    ...(from > 0 ? [part("note", `${from} earlier steps are left out`, "")] : []),
  ];
  const blocks = [
    ...(withTask ? opening.map((block) => ({ ...block, at: null })) : []),
    ...page.flatMap(({ at, step }) => partsOf(step).map((block) => ({ ...block, at }))),
  ];
  const facts = {
    Backend: record.plan.backend,
    Effort: entry?.route?.reasoning_effort,
    Tier: entry?.route?.service_tier === "normal" ? undefined : entry?.route?.service_tier,
    Fallback: entry?.fallback_activated ? "taken" : undefined,
    Checks: entry && checksVerdict(entry),
    Escalated: entry?.escalated && "yes",
    "Reused from": entry?.reused_from,
    Role: task.role === "leaf" ? undefined : task.role,
    Group: task.group,
    Attempt: task.attempt?.toString(),
  };
  return {
    facts: Object.entries(facts).flatMap(([name, value]): Transcript["facts"] =>
      value ? [[name, cutMiddle(value, MAX_TITLE_CHARS)]] : [],
    ),
    error: entry?.error === undefined ? null : cutMiddle(entry.error, chars),
    blocks: blocks.map((block) => ({
      ...block,
      title: block.title.slice(0, MAX_TITLE_CHARS),
      text: cutMiddle(block.text, chars),
    })),
    next: from + page.length,
    more: page.length === steps,
  };
}

function columnsText(metadata: unknown): string {
  const textOf = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (!isObject(metadata)) return textOf(metadata);
  return Object.entries(metadata)
    .map(([name, value]) => `${name}: ${textOf(value)}`)
    .join("\n");
}

type Part = Omit<Block, "at">;

function part(kind: Block["kind"], title: string, text: string): Part {
  return { kind, title, text };
}

function partsOf(step: Step): Part[] {
  switch (step.type) {
    case "reply": {
      const { calls, finish, text } = step;
      const shown: Part[] = calls
        .slice(0, MAX_CALLS_SHOWN)
        .map((call) => ({ ...part("call", call.name, call.broken ?? call.args), callId: call.id }));
      if (calls.length > shown.length) shown.push(part("note", `${calls.length - shown.length} more calls`, ""));
      const title = finish === "stop" || calls.length > 0 ? "Model" : `Model, ended by ${finish}`;
      return text.trim() === "" && calls.length > 0 ? shown : [part("model", title, text), ...shown];
    }
    case "tool": {
      const title = `${step.failed ? "Error" : "Result"} of ${step.name}`;
      return [{ ...part(step.failed ? "problem" : "result", title, step.text), callId: step.callId }];
    }
    case "user":
      return [part("task", { repair: "Repair", steer: "Steer", continue: "Continue" }[step.kind], step.text)];
    case "failure":
      if (step.problem.code === "aborted") return [part("note", "The request was given up", step.text)];
      return [part("problem", `Request failed: ${step.problem.code}`, `${step.problem.message}\n${step.text}`.trim())];
    case "fallback":
      return [part("note", `Fallback ${step.leg}`, step.problem.message)];
    case "condense":
      return [part("note", "Tool output was cut to fit the context window", "")];
    case "attempt":
      return [part("note", `Attempt ${step.attempt}`, "")];
    case "check":
      return [part(step.result.passed ? "result" : "problem", checkHeading(step), step.result.detail)];
    case "judge":
      return [part("note", `The judge begins, on ${step.model}`, "")];
    case "escalate":
      return [part("note", `Escalated to ${step.model}`, step.problem.message)];
    case "reused":
      return [part("model", `Reused from ${step.from}`, step.text)];
  }
}
