import stringWidth from "string-width";
import { type DelegationSummary, type Entry, type Status, truncationWarning } from "../../../protocol/entry.js";
import { isObject } from "../../../protocol/json.js";
import { checksVerdict, keptBranch, lastExit } from "../../../protocol/measured.js";
import { plainText } from "../../../protocol/plain-text.js";
import { excerpt, plural } from "../../../protocol/text.js";
import { clip } from "./columns.js";
import { costFigure, timeFigure, tokenFigure } from "./figures.js";

const MAX_ROWS = 50;
const MAX_CAUSES = 10;
const MAX_CAUSE_CHARS = 1000;
/** Only this much of a text is measured for its cell. */
const MAX_CELL_CHARS = 2000;
const MAX_ID_COLUMNS = 24;
const MIN_RESULT_COLUMNS = 20;
const DEFAULT_COLUMNS = 80;
const GAP = "  ";

/** In the order of the summary line. */
const STATUS_WORDS: [Status, string][] = [
  ["completed", "completed"],
  ["failed", "failed"],
  ["timeout", "timed out"],
  ["error", "refused or in error"],
  ["interrupted", "interrupted"],
];

interface Column {
  title: string;
  cell(entry: Entry): string;
  alignRight?: true;
}

const INDEX: Column = { title: "#", alignRight: true, cell: (entry) => String(entry.task_index) };
const ID: Column = { title: "id", cell: ({ id }) => clip(oneLine(idText(id)), MAX_ID_COLUMNS) };
const PATH: Column = { title: "path", cell: ({ metadata }) => pathText(metadata) };
const STAGE: Column = { title: "stage", cell: ({ stage = "" }) => clip(oneLine(stage), MAX_ID_COLUMNS) };
const STATUS: Column = { title: "status", cell: (entry) => entry.status };
const SECONDS: Column = { title: "seconds", alignRight: true, cell: (entry) => entry.duration_seconds.toFixed(1) };
const TOKENS: Column = { title: "tokens", alignRight: true, cell: ({ tokens }) => (tokens ? tokenFigure(tokens) : "") };
const CHECKS: Column = { title: "checks", cell: (entry) => checksVerdict(entry) ?? "" };
const EXIT_CODE: Column = { title: "exit", alignRight: true, cell: (entry) => String(lastExit(entry) ?? "") };
const BRANCH: Column = { title: "branch", cell: (entry) => oneLine(keptBranch(entry) ?? "") };
const REUSED: Column = { title: "reused", cell: (entry) => (entry.reused_from === undefined ? "" : "yes") };
const ESCALATED: Column = {
  title: "escalated",
  cell: ({ escalated, model = "yes" }) => (escalated ? clip(oneLine(model), MAX_ID_COLUMNS) : ""),
};

/**
 * The entries in task order, with no final newline. They are read twice. Rows fit in `columns` (0 means unknown); the text under them is left
 * for the terminal to wrap. A failure that has no row, or too little of one, is counted under the table with its cause.
 */
export function resultsTable(entries: Iterable<Entry>, columns: number): string {
  const { shown, count, truncated } = chooseRows(entries);
  const [first] = shown;
  if (!first) return "";
  const width = columns > 0 ? columns : DEFAULT_COLUMNS;
  if (count === 1) {
    const texts = [first.error, first.error && first.summary ? `Its text:\n${first.summary}` : first.summary];
    const paragraphs = texts.map((text) => plainText(text ?? "").trimEnd()).filter((text) => text !== "");
    return [table(shown, width, false).text, ...paragraphs, ...truncationLines(truncated)].join("\n\n");
  }
  const { text, whole } = table(shown, width, true);
  const notes = [...causeLines(entries, whole), ...truncationLines(truncated)];
  if (shown.length < count) {
    notes.push(`${shown.length} of ${count} tasks shown. For all of them, use --json or pipe the output.`);
  } else if (shown.some((entry) => entry.status === "completed" && !whole.has(entry.task_index))) {
    notes.push("For the whole answers, use --json or pipe the output.");
  }
  return notes.length === 0 ? text : `${text}\n\n${notes.join("\n")}`;
}

/** Such as `12 tasks: 11 completed (4 reused), 1 failed. 48.2k tokens ($0.12) in 3.4s.` */
export function summaryLine(summary: DelegationSummary & { pending?: number }): string {
  const { counts, tokens, cost_usd: cost, total_duration_seconds: seconds, reused, pending = 0 } = summary;
  const total = STATUS_WORDS.reduce((sum, [status]) => sum + counts[status], pending);
  const parts = STATUS_WORDS.filter(([status]) => status === "completed" || counts[status] > 0).map(
    ([status, word]) => `${counts[status]} ${word}${status === "completed" && reused > 0 ? ` (${reused} reused)` : ""}`,
  );
  if (pending > 0) parts.push(`${pending} left`);
  const price = typeof cost === "number" ? ` (${costFigure(cost)})` : "";
  const time = seconds < 10 ? `${seconds.toFixed(1)}s` : timeFigure(seconds);
  return `${plural(total, "task")}: ${parts.join(", ")}. ${tokenFigure(tokens)} tokens${price} in ${time}.${cacheSentence(summary)}`;
}

/** Empty when the provider's cache was neither read nor written. */
function cacheSentence({ tokens, cache_saved_usd: saved = 0 }: DelegationSummary): string {
  if (tokens.input === 0 || tokens.cached_input + (tokens.cache_write ?? 0) === 0) return "";
  const share = Math.min(100, (tokens.cached_input / tokens.input) * 100);
  const cached = `${share > 0 && share < 1 ? "Under 1" : Math.floor(share)}% of the input was cached`;
  if (saved < 0) return ` ${cached}, and writing to the cache cost ${costFigure(-saved)} more than it saved.`;
  return ` ${cached}${saved > 0 ? `, which saved ${costFigure(saved)}` : ""}.`;
}

/** Failures get rows first. Interrupted tasks come last: after a stop they would crowd out the finished work. */
function chooseRows(entries: Iterable<Entry>): { shown: Entry[]; count: number; truncated: number[] } {
  const ranks: Entry[][] = [[], [], []];
  const truncated: number[] = [];
  let count = 0;
  for (const entry of entries) {
    if (entry.prompt_truncated) truncated.push(entry.task_index);
    const rank = ranks[entry.status === "interrupted" ? 2 : entry.status === "completed" ? 1 : 0];
    if (rank && rank.length < MAX_ROWS) rank.push(entry);
    count++;
  }
  const shown = ranks.flat().slice(0, MAX_ROWS);
  return { shown: shown.sort((a, b) => a.task_index - b.task_index), count, truncated };
}

function truncationLines(indexes: number[]): string[] {
  if (indexes.length === 0) return [];
  const who = `Task ${indexes[0]}${indexes.length > 1 ? ` and ${indexes.length - 1} more` : ""}`;
  return [`${who} (prompt_truncated): ${truncationWarning()}`];
}

/** The column that `--each` gives a task. A long path keeps its end, which has the file's name. */
function pathText(metadata: unknown): string {
  const path = isObject(metadata) && typeof metadata.path === "string" ? [...oneLine(metadata.path)] : [];
  return path.length > MAX_ID_COLUMNS ? `…${path.slice(1 - MAX_ID_COLUMNS).join("")}` : path.join("");
}

/** `whole` holds the indexes of the entries whose answer or error fitted in their row. */
function table(entries: Entry[], width: number, withResults: boolean): { text: string; whole: Set<number> } {
  const used = (...some: Column[]): Column[] => some.filter(({ cell }) => entries.some((entry) => cell(entry) !== ""));
  const measured = used(CHECKS, EXIT_CODE, BRANCH, REUSED, ESCALATED);
  let laidOut = [INDEX, ...used(ID, PATH, STAGE), STATUS, SECONDS, TOKENS, ...measured].map((column) => {
    const cells = [column.title, ...entries.map(column.cell)];
    return { column, cells, size: Math.max(...cells.map((cell) => stringWidth(cell))) };
  });
  const room = () => laidOut.reduce((left, { size }) => left - size - GAP.length, width);
  for (const spare of [TOKENS, SECONDS, BRANCH, REUSED, ESCALATED, PATH, ID, STAGE, EXIT_CODE, CHECKS]) {
    if (room() < (withResults ? MIN_RESULT_COLUMNS : 0)) laidOut = laidOut.filter(({ column }) => column !== spare);
  }
  const whole = new Set<number>();
  const results = entries.map((entry) => {
    const text = oneLine(entry.status === "completed" ? (entry.summary ?? "") : causeOf(entry));
    const cell = clip(text, room());
    if (cell === text) whole.add(entry.task_index);
    return cell;
  });
  const lines = [clip("result", room()), ...results].map((result, row) => {
    const padded = laidOut.map(({ column, cells, size }) => {
      const cell = cells[row] ?? "";
      const padding = " ".repeat(size - stringWidth(cell));
      return column.alignRight ? padding + cell : cell + padding;
    });
    return clip([...padded, withResults ? result : ""].join(GAP).trimEnd(), width);
  });
  return { text: lines.join("\n"), whole };
}

/** One line for each kind of failure that the rows don't show in full, with the text of its first case. */
function causeLines(entries: Iterable<Entry>, whole: Set<number>): string[] {
  const kinds = new Map<string, { first: Entry; count: number; shown: boolean }>();
  for (const entry of entries) {
    if (entry.status === "completed") continue;
    const key = `${entry.status} ${entry.error_code}`;
    const kind = kinds.get(key) ?? { first: entry, count: 0, shown: true };
    if (kind.shown && !whole.has(entry.task_index)) Object.assign(kind, { first: entry, shown: false });
    kind.count++;
    kinds.set(key, kind);
  }
  const unshown = [...kinds.values()].filter(({ shown }) => !shown);
  const lines = unshown.slice(0, MAX_CAUSES).map(({ first, count }) => {
    const who = `Task ${first.task_index}${count > 1 ? ` and ${count - 1} more` : ""}`;
    const kind = oneLine([first.status, first.error_code].filter((part) => part).join(", "));
    return `${who} (${kind}): ${excerpt(plainText(causeOf(first)), MAX_CAUSE_CHARS)}`;
  });
  const others = unshown.slice(MAX_CAUSES).reduce((sum, { count }) => sum + count, 0);
  return others > 0 ? [...lines, `${plural(others, "more task")} did not complete, for other causes.`] : lines;
}

function causeOf(entry: Entry): string {
  return entry.error ?? entry.exit_reason ?? entry.status;
}

function idText(id: unknown): string {
  return typeof id === "string" ? id : id === undefined || id === null ? "" : JSON.stringify(id);
}

function oneLine(text: string): string {
  return excerpt(plainText(text), MAX_CELL_CHARS);
}
