// Cuts a child's text to what a line of a list needs.
import type { ChildFigures } from "../../protocol/child-figures.js";

const MAX_GOAL_CHARS = 160;
/** Goals that share this much would read the same in a narrow column. */
const OPENING_CHARS = 48;
/** A cut goal starts up to this far before its difference, at the start of a word. */
const LEAD_CHARS = 24;
const MAX_OPENINGS = 256;
const COLUMNS = { chars: 1_000, leastEach: 20 };

/** Finds where goals that were made from one long template differ. */
export class GoalExcerpts {
  /** Up to two different goals for each opening, the least recently seen opening first. */
  readonly #examples = new Map<string, string[]>();

  /** `scope` keeps apart the goals of different runs, whose templates may start alike. */
  of(scope: string, goals: readonly string[]): string[] {
    const examples = goals.map((goal) => (goal.length > OPENING_CHARS ? this.#learn(scope, goal) : []));
    for (const opening of [...this.#examples.keys()].slice(0, -MAX_OPENINGS)) this.#examples.delete(opening);
    return goals.map((goal, at) => {
      const other = examples[at]?.find((example) => example !== goal);
      const start = other === undefined ? 0 : startOfDifference(goal, other);
      return `${start > 0 ? "…" : ""}${goal.slice(start, start + MAX_GOAL_CHARS)}`.toWellFormed();
    });
  }

  #learn(scope: string, goal: string): string[] {
    const opening = `${scope} ${goal.slice(0, OPENING_CHARS)}`;
    const examples = this.#examples.get(opening) ?? [];
    if (examples.length < 2 && examples[0] !== goal) examples.push(goal);
    this.#examples.delete(opening);
    this.#examples.set(opening, examples);
    return examples;
  }
}

function startOfDifference(goal: string, other: string): number {
  let same = OPENING_CHARS;
  while (same < goal.length && goal.charCodeAt(same) === other.charCodeAt(same)) same++;
  const lead = goal.slice(same - LEAD_CHARS, same);
  const line = lead.lastIndexOf("\n");
  return same - LEAD_CHARS + (line >= 0 ? line : lead.indexOf(" ")) + 1;
}

/** When the values are too long together, each gets an equal share. */
export function fitColumns(columns: ChildFigures["columns"]): ChildFigures["columns"] {
  if (columns.reduce((sum, [, value]) => sum + value.length, 0) <= COLUMNS.chars) return columns;
  const share = Math.max(COLUMNS.leastEach, Math.floor(COLUMNS.chars / columns.length));
  return columns.map(([name, value]) => [name, value.slice(0, share).toWellFormed()]);
}
