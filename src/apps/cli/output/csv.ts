import { stringify } from "csv-stringify/sync";
import { textChars } from "../../../protocol/json.js";
import { columnsOf, type Results, textOf } from "./columns.js";
import { PIECE_CHARS } from "./pieces.js";

/** A spreadsheet runs these, also after blanks. A plain number is no formula. */
const FORMULA = /^(?![-+]?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?$)(?:[\t\r]|\s*[=+\-@＝＋－＠])/i;

export function* csvLines(results: Results): Generator<string> {
  const columns = columnsOf(results);
  yield stringify([columns.map(({ name }) => cellText(name))]);
  let rows: string[][] = [];
  let chars = 0;
  for (const entry of results.entries()) {
    const row = columns.map(({ cell }) => cellText(cell(entry)));
    rows.push(row);
    chars += textChars(row);
    if (chars < PIECE_CHARS) continue;
    yield stringify(rows, { quoted_match: "\r" });
    [rows, chars] = [[], 0];
  }
  yield stringify(rows, { quoted_match: "\r" });
}

function cellText(value: unknown): string {
  const text = textOf(value);
  return FORMULA.test(text) ? `'${text}` : text;
}
