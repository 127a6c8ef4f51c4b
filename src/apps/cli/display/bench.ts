import type { Comparison } from "../../loadtest/compare.js";
import type { Report } from "../../loadtest/report.js";
import { factsOf, regressionsOf, type Table, tablesOf } from "../../loadtest/tables.js";
import { columns } from "./columns.js";

export function benchText(report: Report, comparison: Comparison | null): string {
  const tables = report.levels.length > 0 ? tablesOf(report, comparison) : [];
  const blocks = [columns(factsOf(report)), ...tables.map((table) => tableText(table, report.knee))];
  return [...blocks, [...report.findings, ...regressionsOf(report, comparison)].join("\n")]
    .filter(Boolean)
    .join("\n\n");
}

function tableText({ title, head, rows }: Table, knee: number | null): string {
  const all = [head, ...rows.map(([load, ...cells]) => [`${load === String(knee) ? "knee " : ""}${load}`, ...cells])];
  const widths = head.map((_, at) => Math.max(...all.map((row) => row[at]?.length ?? 0)));
  return [title, ...all.map((row) => row.map((cell, at) => cell.padStart(widths[at] ?? 0)).join("  "))].join("\n");
}
