import type { ChatAudience } from "../../../engine/api/chat.js";
import type { Engine } from "../../../engine/engine.js";
import { objectOf, parseJson, textOf } from "../../../protocol/json.js";
import { DELEGATE_TOOL } from "../../../protocol/task.js";
import { excerpt, plural } from "../../../protocol/text.js";
import type { Ending, ToolCall } from "../../../protocol/transcript.js";
import { summaryLine } from "../display/results.js";
import type { Screen } from "./screen.js";

const MAX_UNITS_NAMED = 5;
const MAX_DETAIL_CHARS = 100;

/** Tells the user what the parent and its children do. */
export function narrator(engine: Engine, screen: Screen): ChatAudience {
  /** For each running delegation, its tasks that have not ended. */
  const open = new Map<string, number>();
  let answering = false;
  const showStatus = (): void => {
    const left = [...open.values()].reduce((sum, count) => sum + count, 0);
    const parts = [answering && "answering", left > 0 && `${plural(left, "task")} in the background`].filter(Boolean);
    screen.status(parts.length > 0 ? `[${parts.join(", ")}]` : "");
  };
  const count = (id: string, depth: number, change: number): void => {
    if (depth === 1) open.set(id, (open.get(id) ?? 0) + change);
    showStatus();
  };
  engine.on("warning", ({ message }) => screen.note(`Warning: ${message}`));
  engine.on("delegation:tasks", (event) => count(event.delegation_id, event.depth, event.count));
  engine.on("task:end", (event) => count(event.delegation_id, event.depth, -1));
  engine.on("delegation:end", ({ delegation_id }) => {
    open.delete(delegation_id);
    showStatus();
  });

  return {
    note: (text) => screen.note(text),
    more: (text) => screen.more(text),
    began(units) {
      for (const unit of units.slice(0, MAX_UNITS_NAMED)) screen.note(`← ${unit.delegation_id}: ${summaryLine(unit)}`);
      if (units.length > MAX_UNITS_NAMED) screen.note(`← and ${units.length - MAX_UNITS_NAMED} more`);
      answering = true;
      showStatus();
    },
    step(step, news, rest) {
      if (step.type === "failure") screen.reply("", "");
      if (step.type === "reply") {
        screen.reply(step.text, rest);
        for (const call of step.calls) if (call.name !== DELEGATE_TOOL) screen.note(`· ${callLine(call)}`);
      }
      if (news?.type === "retry" || (news?.type === "failure" && news.retryMs !== null))
        screen.note(`Trying again. ${news.problem.message}`);
      if (news?.type === "fallback") screen.note(`Going on with ${news.model}. ${news.problem.message}`);
    },
    delegated({ status, delegation_id, count, refused_count, error, error_code }) {
      const refused = refused_count ? `, ${refused_count} refused` : "";
      if (error_code) screen.note(`· ${DELEGATE_TOOL} failed: ${error}`);
      else if (status === "dispatched") screen.note(`→ ${delegation_id}: ${plural(Number(count), "task")}${refused}`);
      else screen.note(`· ${DELEGATE_TOOL} ${delegation_id ?? ""}`);
    },
    ended({ ending, kept }) {
      answering = false;
      showStatus();
      if (ending.reason === "completed") return;
      screen.note(endingLine(ending));
      if (!kept && screen.live)
        screen.note("The model did not get that. Results of background work are held until your next message.");
    },
  };
}

function callLine({ name, args }: ToolCall): string {
  const { command, pattern, path } = objectOf(parseJson(args));
  return `${name} ${excerpt(textOf(command ?? pattern ?? path), MAX_DETAIL_CHARS)}`.trim();
}

function endingLine({ reason, problem }: Ending): string {
  if (reason === "interrupted") return "Interrupted.";
  if (reason === "max_iterations") return "The model used up its turns. Raise delegation.max_iterations.";
  const fix = problem?.code === "context_overflow" ? " /new starts a fresh conversation." : "";
  return `Error: ${problem?.message}${fix}`;
}
