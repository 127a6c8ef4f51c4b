import { type DryRun, dryRun as routeOnly } from "../../../engine/api/routes.js";
import { excerpt, plural } from "../../../protocol/text.js";
import type { FileTasks } from "../../../tasks/files/input.js";
import { columns } from "../display/columns.js";
import { costFigure, countFigure } from "../display/figures.js";
import { EXIT } from "../exit.js";
import { callOptionsOf, type EngineFlags, type ReportFlags } from "../grammar/flags.js";
import { jsonLines, jsonResult } from "../output/json.js";
import { printAll } from "../output/pieces.js";
import { note, print, warn } from "../output.js";
import { routingOptions } from "../routing-options.js";

const MAX_GOAL_CHARS = 24;

export async function dryRun(tasks: FileTasks, flags: EngineFlags & ReportFlags): Promise<void> {
  const options = { ...routingOptions(flags), workspace: flags.workspace, call: callOptionsOf(flags) };
  const { backend, counts, reused, estimate, tooLong, entries, sample } = await routeOnly(tasks, options);
  const { routed, refused } = counts;
  if (flags.json) await printAll(jsonResult({ dry_run: true, backend, counts, reused, estimate }, entries()));
  else if (process.stdout.isTTY) print(`${table(sample, routed + refused)}\n`);
  else await printAll(jsonLines(entries()));
  warnOfLength(tooLong);
  if (routed > reused) note(estimateLine(estimate, reused > 0));
  const reuse = reused > 0 ? ` ${reused} would be reused.` : "";
  note(
    `${plural(routed + refused, "task")}: ${routed} routed by '${backend}', ${refused} refused.${reuse} Nothing was sent.`,
  );
  process.exitCode = refused === 0 ? EXIT.completed : routed === 0 ? EXIT.unusable : EXIT.incomplete;
}

function warnOfLength({ count, first }: DryRun["tooLong"]): void {
  for (const { index, model, input_tokens, context_window } of first) {
    const [needed, most] = [input_tokens, context_window].map(countFigure);
    warn(
      `Task ${index} has about ${needed} tokens, and the context window of ${model} is ${most}. Shorten it, or use another model.`,
    );
  }
  if (count > first.length)
    warn(`${count} tasks in all can't fit in the context window. To list them, add --json and look for too_long.`);
}

function estimateLine(
  { input_tokens, cost_usd, uncached_cost_usd }: DryRun["estimate"],
  someAreReused: boolean,
): string {
  const uncached = uncached_cost_usd === undefined ? "" : ` (${costFigure(uncached_cost_usd)} if nothing is cached)`;
  const cost = cost_usd === null ? ", at no known price" : ` and ${costFigure(cost_usd)}${uncached}`;
  const requests = someAreReused ? "the first requests of the tasks that are not reused" : "the first requests";
  return `Estimate: about ${countFigure(input_tokens)} input tokens${cost}, for ${requests}. Answers and later turns come on top: --sample 20 measures them.`;
}

function table(shown: DryRun["sample"], total: number): string {
  const rows = shown.map(({ index, goal, route }) => [String(index), excerpt(goal, MAX_GOAL_CHARS), route]);
  const text = columns([["#", "goal", "route"], ...rows]);
  if (shown.length === total) return text;
  return `${text}\n\n${shown.length} of ${total} tasks shown. For all of them, use --json or pipe the output.`;
}
