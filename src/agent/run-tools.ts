import pLimit from "p-limit";
import { messageOf } from "../protocol/errors.js";
import { type JsonObject, objectOf, parseJson } from "../protocol/json.js";
import { type ArgumentReader, lazyParameters } from "../protocol/json-schema/parameters.js";
import type { Secrets } from "../protocol/secrets.js";
import { DELEGATE_TOOL } from "../protocol/task.js";
import { cutMiddle } from "../protocol/text.js";
import type { ToolCall, ToolStep } from "../protocol/transcript.js";
import type { Agent } from "./agent.js";
import type { ChildRun } from "./child-run.js";
import { withImages } from "./shown-images.js";
import { ChildToolContext } from "./tool-context.js";
import type { Tool, ToolContext, ToolResult } from "./tools/tool.js";

const MAX_PARALLEL_CALLS = 8;
const MAX_CALLS_PER_TURN = 128;
/** A backstop: each tool bounds its own output, and can say how to get the rest. */
const MAX_RESULT_CHARS = 200_000;
const NOT_BEGUN = "Error: Not run: the run was stopped before this call began.";

const readers = new WeakMap<Tool, ArgumentReader>();

/** Whether the engine, not a tool on this thread, answers the call. */
export function isDelegation(call: ToolCall, { setup }: Agent): boolean {
  return call.name === DELEGATE_TOOL && setup.delegateTool !== null && call.broken === undefined;
}

export function hasSideEffects(call: ToolCall, agent: Agent): boolean {
  return isDelegation(call, agent) || agent.tools.some(({ name, sideEffects }) => name === call.name && sideEffects);
}

/**
 * Adds a result for each call, a failure being a result too. If any has side effects, they run one by one, in order.
 * Returns early if the child is ended meanwhile.
 */
export async function runTools(calls: ToolCall[], workspace: string, child: ChildRun): Promise<void> {
  const { agent, conversation, watchdog } = child;
  const denials = agent.setup.settings.approves ? await denialsOf(calls, child) : undefined;
  const context = new ChildToolContext(child, workspace);
  const attempt = async (call: ToolCall, position: number): Promise<ToolResult> => {
    if (position >= MAX_CALLS_PER_TURN) return failure(`Not run: make at most ${MAX_CALLS_PER_TURN} calls at once.`);
    return denials?.has(call) ? failure(`Not run. ${denials.get(call)}`) : runTool(call, agent, context);
  };
  if (calls.some((call) => hasSideEffects(call, agent))) return runInOrder(calls, attempt, child);

  const run = async (call: ToolCall, position: number): Promise<void> => {
    if (watchdog.ending) return;
    const result = await attempt(call, position);
    if (!watchdog.ending) addResult(call, result, child);
  };
  const inTurn = calls.length > MAX_PARALLEL_CALLS ? pLimit(MAX_PARALLEL_CALLS) : null;
  const running = calls.map((call, position) => (inTurn ? inTurn(run, call, position) : run(call, position)));
  const all = Promise.all(running);
  const timed = running.filter((_, at) => agent.tools.some(({ name, timed }) => timed && name === calls[at]?.name));
  if (timed.length > 0) await watchdog.wait<unknown>(Promise.race([all, Promise.all(timed)]));
  await watchdog.wait(all, () => `running the tool ${conversation.openCalls()[0]?.name}`);
}

/** Never rejects: a failure is a result too. */
export async function runTool(
  call: Omit<ToolCall, "id">,
  agent: Pick<Agent, "tools" | "toolNames">,
  context: ToolContext,
): Promise<ToolResult> {
  try {
    const { tool, args } = prepare(call, agent);
    const result = await tool.run(args, context);
    return typeof result === "string" ? { text: result } : result;
  } catch (error) {
    return failure(messageOf(error));
  }
}

/** A result as the model reads it. */
export function resultText({ text }: ToolResult, secrets: Secrets): string {
  return cutMiddle(secrets.redact(text), MAX_RESULT_CHARS).toWellFormed();
}

function failure(message: string): ToolResult {
  return { text: `Error: ${message}`, failed: true };
}

async function runInOrder(
  calls: ToolCall[],
  attempt: (call: ToolCall, position: number) => Promise<ToolResult>,
  child: ChildRun,
): Promise<void> {
  const { agent, watchdog, host } = child;
  for (const [position, call] of calls.entries()) {
    const tool = agent.tools.find(({ name }) => name === call.name);
    const toolLimit = watchdog.ending ? undefined : tool?.toolLimit;
    if (toolLimit) await watchdog.wait(host.enter(toolLimit));
    let result: ToolResult | undefined;
    if (!watchdog.ending) {
      const work = attempt(call, position);
      result = await watchdog.wait(work, tool?.timed ? undefined : () => `running the tool ${call.name}`);
      if (toolLimit) result ??= await work;
    } else if (tool?.sideEffects) {
      // Left open, it would later be taken for a call that may have run.
      result = { text: NOT_BEGUN, failed: true };
    }
    if (toolLimit) host.leave();
    if (result) addResult(call, result, child);
  }
}

function addResult({ id, name }: ToolCall, result: ToolResult, { agent, conversation, watchdog }: ChildRun): void {
  const { failed = false, effect, version, images } = result;
  const text = resultText(result, agent.secrets);
  watchdog.progress();
  const step: ToolStep = { type: "tool", callId: id, name, text, failed };
  if (effect) step.effect = effect;
  if (version) step.version = version;
  conversation.add(images ? withImages(step, images, conversation.steps) : step, { type: "tool", tool: name, failed });
}

/** Asks about each call with side effects that could run. The wait is not timed, as a person may be deciding. */
async function denialsOf(calls: ToolCall[], { agent, watchdog, host }: ChildRun): Promise<Map<ToolCall, string>> {
  const denials = new Map<ToolCall, string>();
  for (const call of calls.slice(0, MAX_CALLS_PER_TURN).filter((call) => hasSideEffects(call, agent))) {
    if (watchdog.ending) break;
    let args: JsonObject;
    try {
      ({ args } = prepare(call, agent));
    } catch {
      // It fails in the same way when its turn comes.
      continue;
    }
    const answer = await watchdog.wait(host.request({ kind: "approve", tool: call.name, args }));
    if (answer?.failed) denials.set(call, answer.text);
  }
  return denials;
}

/** The tool and its checked arguments. Throws what the model is to read. */
function prepare(
  call: Omit<ToolCall, "id">,
  { tools, toolNames }: Pick<Agent, "tools" | "toolNames">,
): { tool: Tool; args: JsonObject } {
  if (call.broken !== undefined) {
    throw new Error(
      `Not run: the arguments were cut off or are not a valid JSON object. Send the call again, whole. You sent: ${call.broken}`,
    );
  }
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const advice = toolNames.length > 0 ? `Use ${toolNames.join(", ")}.` : "Use none.";
    throw new Error(`There is no tool "${call.name}". ${advice}`);
  }
  const read = readers.get(tool) ?? lazyParameters(tool.parameters);
  readers.set(tool, read);
  const { args, errors } = read(objectOf(parseJson(call.args)));
  if (errors.length > 0) throw new Error(`Not run: the arguments are wrong. ${errors.join("; ")}`);
  return { tool, args };
}
