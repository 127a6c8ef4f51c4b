import { parse } from "csv-parse/sync";
import { LIMITS } from "./limits.js";
import { isBlank } from "./lines.js";
import { numbered } from "./lookup.js";
import { FileFault, keyOf, quoted, type Sink } from "./node.js";

const DELIMITERS = [",", ";", "\t", "|"];
/** No text holds this, so a table of one column keeps its commas. */
const NO_DELIMITER = "\0";

export interface Header {
  /** The number of lines above it. */
  above: number;
  delimiter: string;
  /** Whether a space follows each delimiter. */
  spaced: boolean;
  cells: string[];
  /** How many of the wanted names it has. */
  matches: number;
}

export const MAY_BE_A_ROW =
  "This line is taken as the header, and those above it as a title. If they are rows, check the names.";

export const DIALECT = { record_delimiter: "\n", relax_quotes: true, relax_column_count: true } as const;

/**
 * Finds a table's header among its first lines: the first that has the most of the wanted names, and else the first of
 * the widest. The delimiter is the one that makes it so.
 */
export function findHeader(head: string[], wanted: readonly string[]): Header | undefined {
  const declared = /^"?sep=(.)"?$/i.exec(head[0] ?? "")?.[1];
  let best: Header | undefined;
  for (const above of head.keys()) {
    if (isBlank(head[above] ?? "") || (declared && above === 0)) continue;
    const [header] = (declared ? [declared] : DELIMITERS)
      .map((delimiter) => headerAt(head, above, delimiter, wanted))
      .sort((a, b) => b.matches - a.matches || b.cells.length - a.cells.length);
    if (header && (!best || beats(header, best, head))) best = header;
    // No later line can beat this one, and rows may be long.
    if (best && best.matches === wanted.length && width(best) > 1) break;
  }
  return best?.cells.length === 1 ? { ...best, delimiter: NO_DELIMITER } : best;
}

/** A distinct name for each of a header's cells, up to the last that is not blank. */
export function columnNames(cells: string[], line: number, { hasTemplate }: Sink): string[] {
  const named = cells.slice(0, cells.findLastIndex((cell) => !isBlank(cell)) + 1);
  if (named.length > LIMITS.maxColumns) {
    throw new FileFault(line, `There are more than ${LIMITS.maxColumns} columns. Remove some.`);
  }
  const names = named.map((cell, index) => cell.trim() || `column_${index + 1}`);
  const distinct = numbered(names);
  const repeat = names.find((name, index) => name !== distinct[index]);
  if (repeat && !hasTemplate) {
    throw new FileFault(line, `Two columns are named ${quoted(repeat)}. Rename one, or make the goal with --goal.`);
  }
  return distinct;
}

/** Whether the line above the header is as full as it is, so that the header may be a row that holds the same words. */
export function isDoubtful(header: Header, head: string[]): boolean {
  return header.above > 0 && width(headerAt(head, header.above - 1, header.delimiter, [])) >= width(header);
}

function beats(later: Header, earlier: Header, head: string[]): boolean {
  if (later.matches !== earlier.matches) return later.matches > earlier.matches;
  // A title of one cell gives way to a table, unless it is a wanted name with rows right below it.
  if (width(earlier) > 1 || width(later) <= 1) return false;
  const between = head.slice(earlier.above + 1, later.above);
  return earlier.matches === 0 ? earlier.cells.length > 1 || between.some(isBlank) : between.every(isBlank);
}

function width({ cells }: Header): number {
  return cells.filter((cell) => !isBlank(cell)).length;
}

function headerAt(head: string[], above: number, delimiter: string, wanted: readonly string[]): Header {
  const [first = "", ...others] = (head[above] ?? "").split(delimiter);
  const spaced = others.length > 0 && !first.endsWith(" ") && others.every((part) => part.startsWith(" "));
  let cells: string[] = [];
  try {
    // A name can have a line break in it.
    [cells = []] = parse(head.slice(above, above + 8).join("\n"), { ...DIALECT, delimiter, ltrim: true, to: 1 });
  } catch {
    // It opens a quote that it doesn't close, so it is no header.
  }
  const keys = new Set(cells.map(keyOf));
  return { above, delimiter, spaced, cells, matches: wanted.filter((name) => keys.has(name)).length };
}

/** Whether lines with no known extension are a table: the header has a wanted name, or bare names over rows as wide. */
export function isTable(head: string[], wanted: readonly string[]): boolean {
  const header = findHeader(head, wanted);
  if (!header) return false;
  const { cells, above, delimiter, matches } = header;
  const isFirst = head.slice(0, above).every(isBlank);
  const areNames = cells.every((cell) => /^[\p{L}\p{N}_.#-]*$/u.test(cell.trim()));
  if (matches > 0) return isFirst || (cells.length > 1 && areNames);
  if (wanted.includes("line") || cells.length < 2 || !areNames || header.spaced) return false;
  return headerAt(head, above + 1, delimiter, wanted).cells.length === cells.length;
}
