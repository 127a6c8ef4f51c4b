import type { ChildJob, ChildOutcome } from "../protocol/child.js";
import { messageOf } from "../protocol/errors.js";
import { objectOf, parseJson, textOf } from "../protocol/json.js";
import { plural } from "../protocol/text.js";
import type { Ending, ToolStep } from "../protocol/transcript.js";
import { measureWork } from "../protocol/work.js";
import type { Agent } from "./agent.js";
import { assess, assessValidated, failed } from "./answer.js";
import { askModel } from "./ask-model.js";
import type { ChildHost } from "./child-run.js";
import { nextCondensing } from "./condense.js";
import { Conversation } from "./conversation.js";
import { imageReads, imageUrl } from "./images.js";
import { taskMessage } from "./prompt.js";
import { hasSideEffects, isDelegation, runTools } from "./run-tools.js";
import { commandEffect, TERMINAL_TOOL } from "./tools/terminal.js";
import type { Watchdog } from "./watchdog.js";

const OUTCOME_UNKNOWN =
  "Error: the run was cut off during this call, so its outcome is unknown. It was not repeated. Check what it did before you try it again.";

/**
 * Runs a child until it ends, delegates, or leaves a request for a batch. Each round decides from the transcript alone, so a child goes on from a
 * stored transcript just as it would have without the break. `maxIterations` bounds the rounds.
 */
export async function runChild(
  agent: Agent,
  job: ChildJob,
  host: ChildHost,
  watchdog: Watchdog,
): Promise<ChildOutcome> {
  const task = taskMessage(agent.setup, job);
  // The message ends with the goal. A slice shares its memory, so a long goal is held once.
  job.goal = task.text.slice(task.text.length - job.goal.length);
  try {
    if (job.images.length > 0) task.images = job.images.map((image) => imageUrl(image, agent.setup.settings));
  } catch (error) {
    const ending = failed("error", `An image can't be sent: ${messageOf(error)}`, "bad_image");
    return { type: "ended", ending, work: measureWork(job.steps) };
  }
  const wasResumed = job.steps.some(({ type }) => type === "attempt");
  const conversation = new Conversation(task, agent.prefixBytes, job.steps, host.record, job.usedCallIds);
  const run = { agent, conversation, watchdog, host, batch: job.batch };
  const end = (ending: Ending): ChildOutcome => ({ type: "ended", ending, work: measureWork(conversation.steps) });
  const { maxIterations } = agent.setup.settings;
  for (const call of conversation.openCalls()) {
    if (isDelegation(call, agent) || !hasSideEffects(call, agent)) continue;
    const step: ToolStep = { type: "tool", callId: call.id, name: call.name, text: OUTCOME_UNKNOWN, failed: true };
    if (call.name === TERMINAL_TOOL)
      step.effect = commandEffect(textOf(objectOf(parseJson(call.args)).command), "unknown");
    conversation.add(step, { type: "tool", tool: call.name, failed: true });
  }

  for (;;) {
    // An answer from a batch is to the conversation as it was, so no message may come before it.
    const takesMessages = !job.batch?.answer;
    const next = conversation.pending[0];
    if (next !== undefined && takesMessages && conversation.openCalls().length === 0) {
      conversation.add({ type: "user", kind: "continue", text: next }, null);
      continue;
    }
    const turnsLeft = conversation.turns < maxIterations;
    let verdict = assess(conversation, agent, turnsLeft);
    if (job.validated && verdict && "output" in verdict) {
      const answer = await watchdog.wait(host.request({ kind: "validate", value: verdict.output }));
      verdict = answer ? assessValidated(answer, conversation, turnsLeft) : null;
    }
    if (verdict && "reason" in verdict) {
      // The files are read at each start, so the replies before a resume may have been about other bytes.
      const shown = wasResumed || job.batch?.sawOtherImages ? undefined : task.images;
      return end(shown ? { ...verdict, images: imageReads(job.images, shown) } : verdict);
    }
    if (verdict) conversation.add(verdict, null);
    if (watchdog.ending) return end(watchdog.ending);
    if (!turnsLeft) {
      const message = `The child had no answer after ${plural(maxIterations, "turn")}. Raise delegation.max_iterations, or split the task.`;
      return end(failed("max_iterations", message));
    }

    const calls = conversation.openCalls();
    if (calls.length === 0) {
      for (const text of takesMessages ? host.takeSteers() : [])
        conversation.add({ type: "user", kind: "steer", text }, { type: "steered" });
      const ending = await askModel(run);
      if (!ending) continue;
      if ("body" in ending) return { type: "batching", request: ending };
      const { problem } = ending;
      const step = problem?.code === "context_overflow" && nextCondensing(conversation.messages, conversation.steps);
      if (!step) return end(ending);
      conversation.add(step, { type: "retry", problem, delayMs: 0 });
      continue;
    }
    if (calls.some((call) => hasSideEffects(call, agent))) await watchdog.wait(host.committed());
    const local = calls.filter((call) => !isDelegation(call, agent));
    if (local.length > 0) await runTools(local, job.workspace ?? agent.setup.settings.workspace, run);
    else if (!watchdog.ending) return { type: "delegating", calls };
  }
}
