// @ts-check
// Draws children a second by runner, from a run saved by `npm run bench:peers -- --json FILE`.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { program } from "commander";

const [WIDTH, MARGIN, BARS_AT, LONGEST_BAR, ROW, BAR] = [760, 24, 230, 450, 28, 18];
// The chart has its own background, as a page's theme need not be the one that the browser prefers.
const STYLE = `text { font: 14px system-ui, sans-serif; fill: #1f2328 }
.page { fill: #fff } .bar { fill: #8c959f } .ours { fill: #0969da } .bold { font-weight: 600 }
.note { font-size: 12px; fill: #59636e }
@media (prefers-color-scheme: dark) {
text { fill: #e6edf3 } .page { fill: #0d1117 } .bar { fill: #6e7681 } .ours { fill: #4493f8 } .note { fill: #9198a1 }
}`;

/**
 * @typedef {{ runner: string, label: string, perSecond: number }} Bar
 * @typedef {{ title: string, children: number, concurrency: number, repeats: number, runners: Bar[] }} Panel
 */

program
  .name("node bench/peers/chart.mjs")
  .argument("<run>", "a file from `npm run bench:peers -- --json FILE`")
  .argument(
    "[svg]",
    "the file to write",
    fileURLToPath(new URL("../../docs/how-it-works/performance.svg", import.meta.url)),
  )
  .action((run, svg) => {
    try {
      writeFileSync(svg, draw(JSON.parse(readFileSync(run, "utf8"))));
      console.log(`Wrote ${svg}`);
    } catch (error) {
      program.error(`Can't draw ${run}: ${error instanceof Error ? error.message : error}`);
    }
  })
  .parse();

/** @param {{ machine: string, cases?: Record<string, Panel> }} run */
function draw({ machine, cases = {} }) {
  const panels = Object.values(cases).filter(({ runners }) => Array.isArray(runners));
  if (panels.length === 0) throw new Error("It has no peers. Save a run with `npm run bench:peers -- --json FILE`.");
  const parts = [];
  let y = MARGIN / 2;
  for (const { title, children, concurrency, repeats, runners } of panels) {
    parts.push(text(MARGIN, y + 24, `${title}: children a second`, "bold"));
    parts.push(
      text(MARGIN, y + 42, `${count(children)} children, ${concurrency} at once, median of ${repeats}`, "note"),
    );
    y += 56;
    const most = Math.max(...runners.map(({ perSecond }) => perSecond));
    for (const { runner, label, perSecond } of runners.toSorted((a, b) => b.perSecond - a.perSecond)) {
      const width = Math.max(1, Math.round((LONGEST_BAR * perSecond) / most));
      const [fill, weight] = runner === "retinue" ? ["ours", "bold"] : ["bar", "plain"];
      parts.push(text(MARGIN, y + 14, label, weight));
      parts.push(`<rect class="${fill}" x="${BARS_AT}" y="${y}" width="${width}" height="${BAR}" rx="2"/>`);
      parts.push(text(BARS_AT + width + 8, y + 14, count(perSecond), weight));
      y += ROW;
    }
  }
  const height = y + 16 + MARGIN;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">
<title>Children a second, by runner</title>
<style>${STYLE}</style>
<rect class="page" width="${WIDTH}" height="${height}" rx="8"/>
${parts.join("\n")}
${text(MARGIN, y + 16, machine, "note")}
</svg>
`;
}

/**
 * @param {number} x
 * @param {number} y
 * @param {string} words
 * @param {string} style
 */
function text(x, y, words, style) {
  const escaped = words.replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `<text class="${style}" x="${x}" y="${y}">${escaped}</text>`;
}

/** @param {number} value */
function count(value) {
  return value.toLocaleString("en-US", { maximumFractionDigits: value < 10 ? 1 : 0 });
}
