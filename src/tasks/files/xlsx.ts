import type { Workbook } from "@borgar/xlsx-convert";
import { columnNames, MAY_BE_A_ROW } from "./header.js";
import { LIMITS } from "./limits.js";
import { isBlank } from "./lines.js";
import { FileFault, keyOf, listed, quoted, rowOf, type Sink } from "./node.js";
import { openWorkbook, type Sheet, shownText } from "./workbook.js";

interface Row {
  /** The row's number in the sheet. */
  line: number;
  /** Only those that are not blank, by their column from 0. A formula with no saved value is `undefined`. */
  cells: Map<number, string | undefined>;
}

/** One sheet of a workbook. Each row becomes an object of texts. */
export async function readXlsx(path: string, sheetName: string | undefined, sink: Sink): Promise<void> {
  const book = await openWorkbook(path);
  const [sheet, ...others] = sheetsOf(book, sheetName);
  if (!sheet) throw new FileFault(undefined, "Every sheet is empty or hidden. Add a header, and a row for each task.");
  if (others.length === 0) return readSheet(sheet, book, sink);
  const choice = `Only the sheet ${quoted(sheet.name)} is read, and not ${namesOf(others)}. Choose with --sheet.`;
  sink.warn(0, choice);
  try {
    readSheet(sheet, book, sink);
  } catch (error) {
    throw error instanceof FileFault ? new FileFault(error.line, `${error.message} ${choice}`) : error;
  }
}

function readSheet(sheet: Sheet, book: Workbook, sink: Sink): void {
  const all = rowsOf(sheet, book);
  const header = headerOf(all, sink);
  if (!header) throw new FileFault(undefined, `The sheet ${quoted(sheet.name)} is empty. Name another with --sheet.`);
  const rows = all.filter(({ line }) => line > header.line);
  fillMerged(rows, sheet.merges ?? []);
  const width = rows.reduce((most, { cells }) => Math.max(most, ...cells.keys()), Math.max(...header.cells.keys())) + 1;
  const written = Array.from({ length: width }, (_, at) => header.cells.get(at) ?? `column_${at + 1}`);
  const names = columnNames(written, header.line, sink);
  const isUsed = written.map(
    (name, at) => !sink.hasTemplate || [name, names[at] ?? ""].some((each) => sink.wanted.includes(keyOf(each))),
  );
  const hidden = (sheet.rows ?? []).filter(({ size }) => size === 0);
  const warn = warningOnce(sink);
  for (const { line, cells } of rows) {
    if (sink.isFull) return;
    for (const [at, text] of cells) {
      if (text !== undefined) continue;
      const cause = `The formula in ${quoted(names[at] ?? "")} has no saved value`;
      const fix = "Open the workbook in a spreadsheet, and save it.";
      if (isUsed[at]) throw new FileFault(line, `${cause}. ${fix}`);
      warn(line, `${cause}, so it is read as blank. ${fix}`);
    }
    if (hidden.some(({ start, end }) => start <= line && line <= end)) {
      warn(
        line,
        "Rows that are hidden or filtered out are tasks too, and this is the first. Delete any that should not run.",
      );
    }
    const texts = names.map((_, at) => cells.get(at) ?? "");
    sink.item(rowOf(line, names, texts));
  }
}

function warningOnce(sink: Sink): Sink["warn"] {
  const given = new Set<string>();
  return (line, message) => {
    if (!given.has(message)) sink.warn(line, message);
    given.add(message);
  };
}

/** The sheet of that name, or else those that are shown and hold something. */
function sheetsOf({ sheets }: Workbook, name: string | undefined): Sheet[] {
  if (name === undefined) {
    return sheets.filter(
      ({ hidden, cells }) => !hidden && Object.values(cells).some(({ v, f }) => (v ?? f ?? "") !== ""),
    );
  }
  const named = sheets.filter((sheet) => keyOf(sheet.name) === keyOf(name));
  if (named.length > 0) return named;
  throw new FileFault(undefined, `There is no sheet ${quoted(name)}. Give --sheet one of: ${namesOf(sheets)}.`);
}

function namesOf(sheets: Sheet[]): string {
  return listed(sheets.flatMap(({ name }) => name));
}

/** The rows that are not blank, in order. */
function rowsOf(sheet: Sheet, book: Workbook): Row[] {
  const rows = new Map<number, Row>();
  for (const [address, cell] of Object.entries(sheet.cells)) {
    const text = shownText(cell, book);
    if (text !== undefined && isBlank(text)) continue;
    const { line, column } = placeOf(address);
    const row = rows.get(line) ?? { line, cells: new Map() };
    row.cells.set(column, text);
    rows.set(line, row);
  }
  return [...rows.values()].sort((a, b) => a.line - b.line);
}

/** Of an address such as `B7`. */
function placeOf(address: string): { line: number; column: number } {
  const letters = address.replace(/\d+$/, "");
  const column = [...letters].reduce((sum, letter) => sum * 26 + Number.parseInt(letter, 36) - 9, 0) - 1;
  return { line: Number(address.slice(letters.length)), column };
}

/** The first row that has the most of the wanted names. A title of one cell gives way to a wider row with as many. */
function headerOf(rows: Row[], sink: Sink): Row | undefined {
  const scoreOf = ({ cells }: Row): number => {
    const keys = new Set([...cells.values()].map((text = "") => keyOf(text)));
    return 2 * sink.wanted.filter((name) => keys.has(name)).length + Number(cells.size > 1);
  };
  const [header] = rows.slice(0, LIMITS.headLines).sort((a, b) => scoreOf(b) - scoreOf(a));
  const above = header && rows.find(({ line }) => line === header.line - 1);
  if (above && above.cells.size >= header.cells.size) sink.warn(header.line, MAY_BE_A_ROW);
  return header;
}

/** A cell that is merged over several rows belongs to each of them. */
function fillMerged(rows: Row[], merges: string[]): void {
  const places = new Map(rows.map(({ line }, at) => [line, at]));
  for (const merge of merges) {
    const [top, bottom] = merge.split(":").map(placeOf);
    const start = top && places.get(top.line);
    if (!top || !bottom || start === undefined) continue;
    const text = rows[start]?.cells.get(top.column);
    if (text === undefined) continue;
    for (const { line, cells } of rows.slice(start, start + bottom.line - top.line + 1)) {
      if (line <= bottom.line) cells.set(top.column, text);
    }
  }
}
