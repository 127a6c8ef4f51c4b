import { execFileSync } from "node:child_process";
import { packageFile } from "../../../protocol/package-files.js";
import { plural } from "../../../protocol/text.js";
import { note } from "../output.js";
import { columnsOf, type Results, textOf } from "./columns.js";

/** Excel's own limit. */
const MAX_CELL_CHARS = 32_767;
/** A workbook is put together in memory. This many cells are also far fewer rows than Excel's 1,048,576. */
const MAX_CELLS = 2_000_000;
const MAX_CHARS = 100_000_000;
/** Excel rounds a number that has more digits. */
const MAX_DIGITS = 15;
/** What XML can't hold or would change, and text that reads as the escape for those. */
const NEEDS_ESCAPE = /[^\P{Cc}\t\n]|[\uFFFD-\uFFFF\uFDD0-\uFDEF]|_(?=x[\dA-Fa-f]{4}_)/gu;

const WRITER = packageFile("dist/apps/cli/output/xlsx-writer.js");

/** A workbook of one sheet. Text is stored as text, so that none of it is a formula. */
export function* xlsxBytes(results: Results): Generator<Uint8Array> {
  const columns = columnsOf(results);
  let [cut, chars] = [0, 0];
  const cellOf = (value: unknown): string | number | boolean | null => {
    if (typeof value === "boolean") return value;
    if (typeof value === "number" && Math.abs(value) < 10 ** MAX_DIGITS) return value;
    const text = textOf(value);
    if (text.length > MAX_CELL_CHARS) cut++;
    const cell = fitted(text).replace(NEEDS_ESCAPE, escaped);
    chars += cell.length;
    // The library looks texts up in a plain object, and would corrupt the workbook for one such as "constructor".
    if (cell in Object.prototype) return cell.replace(/./, escaped);
    return cell === "" ? null : cell;
  };
  const rows = [columns.map(({ name }) => cellOf(name))];
  for (const entry of results.entries()) {
    rows.push(columns.map(({ cell }) => cellOf(cell(entry))));
    if (rows.length * columns.length > MAX_CELLS || chars > MAX_CHARS) {
      throw new Error(`an .xlsx file is limited to ${MAX_CELLS} cells and ${MAX_CHARS} characters, and .csv is not`);
    }
  }
  // The library is asynchronous, and a background run must have its file in place before it is seen to have ended.
  yield execFileSync(process.execPath, [WRITER], {
    input: JSON.stringify(rows),
    maxBuffer: Number.POSITIVE_INFINITY,
    stdio: "pipe",
  });
  if (cut > 0) {
    note(
      `Excel holds ${MAX_CELL_CHARS} characters in a cell, so the workbook has ${plural(cut, "cell")} cut short and marked. ` +
        "For the whole text, run `retinue results` with --out and a .jsonl or .csv file.",
    );
  }
}

function fitted(text: string): string {
  if (text.length <= MAX_CELL_CHARS) return text;
  const mark = ` [cut from ${text.length} characters]`;
  return text.slice(0, MAX_CELL_CHARS - mark.length).replace(/[\uD800-\uDBFF]$/, "") + mark;
}

function escaped(char: string): string {
  return `_x${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
}
