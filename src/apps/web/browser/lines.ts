// Which children the list shows, and in what order.
import type { Row } from "../../../protocol/feed.js";
import { MARKS } from "../shapes.js";
import { stateOf } from "../totals.js";
import type { Place } from "./place.js";
import type { Tree } from "./tree.js";

export interface Line {
  row: Row;
  depth: number;
  /** Absent when it has no children. */
  open?: boolean;
}

export type Filter = Pick<Place, "show" | "cause" | "find">;

const searchTexts = new WeakMap<Row, string>();

/** The children that pass the filter, each under its ancestors, and how many those are. Those under a `folded` one are hidden. */
export function linesOf(tree: Tree, filter: Filter, folded: ReadonlySet<string>): { lines: Line[]; matches: number } {
  const { families, rows, run } = tree;
  const { show, cause } = filter;
  const wanted = comparable(filter.find);
  const mark = MARKS.find((name) => name === show);
  const passes = (row: Row): boolean =>
    (show === "" || (mark ? row[mark] : stateOf(row, run) === show)) &&
    (cause === "" || row.code === cause) &&
    (wanted === "" || searchTextOf(row).includes(wanted));
  const lines: Line[] = [];
  let matches = 0;
  const visit = (parent: string | null, depth: number): void => {
    for (const id of families.get(parent) ?? []) {
      const row = rows.get(id);
      if (!row) continue;
      const open = families.has(id) ? !folded.has(id) : undefined;
      const length = lines.push({ row, depth, open });
      if (open !== undefined) visit(id, depth + 1);
      const isMatch = passes(row);
      if (isMatch) matches++;
      if (lines.length === length && !isMatch) lines.pop();
      else if (open === false) lines.length = length;
    }
  };
  visit(null, 0);
  return { lines, matches };
}

function comparable(text: string): string {
  return text.normalize().toLowerCase();
}

function searchTextOf(row: Row): string {
  let text = searchTexts.get(row);
  if (text === undefined) {
    const { userId, columns, goal, stage, id, provider, model, label, code } = row;
    const cells = columns.map(([name, value]) => `${name}: ${value}`);
    const marks = MARKS.filter((mark) => row[mark]);
    text = comparable([userId, ...cells, goal, stage, id, provider, model, label, code, ...marks].join("\n"));
    searchTexts.set(row, text);
  }
  return text;
}
