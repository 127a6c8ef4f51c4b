import type { SampleReport } from "../../../engine/api/sample.js";
import { plural } from "../../../protocol/text.js";
import { columns } from "./columns.js";
import { costFigure, countFigure } from "./figures.js";

type Range = NonNullable<SampleReport["projection"]>["tokens"];

/** What a sample says of its whole file, and how to run the rest. */
export function projectionLines({ sample, projection }: SampleReport): string[] {
  const size = sample.task_indexes.length;
  const lead = `That was a sample of ${size} from ${plural(sample.of, "task")} (--seed ${sample.seed}).`;
  const next = "To run them all, replace --sample with --reuse, so that the sample's answers are not paid for again.";
  if (size === sample.of) return [`The file has only ${plural(size, "task")}, so the sample was all of it.`];
  if (!projection) return [`${lead} Each task was reused or cut short, so there is nothing to project from.`];
  const { measured, tokens, cost_usd, failure_rate } = projection;
  const basis = measured < size ? `, based on the ${measured} that were neither reused nor cut short` : "";
  const rows = [
    ["", "expected", "95% range"],
    ["tokens", ...cells(tokens, countFigure)],
    ["cost", ...(cost_usd ? cells(cost_usd, costFigure) : ["no price", ""])],
    ["failures", ...cells(failure_rate, percent)],
  ];
  return [`${lead} Projected for all of them${basis}:`, columns(rows).replace(/^/gm, "  "), next];
}

function cells({ estimate, low, high }: Range, figure: (value: number) => string): string[] {
  return [figure(estimate), high === null ? "too few tasks to say" : `${figure(low)} to ${figure(high)}`];
}

function percent(share: number): string {
  return `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}
