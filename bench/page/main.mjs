// @ts-check
// Times the live page on a large finished run: how soon it opens, and how quickly it filters.
import { program } from "commander";
import { withLivePage } from "../shared/live-page.mjs";
import { printTable, wholeNumber } from "../shared/report.mjs";

const FAILS_EVERY = 100;
const TEMPLATE = `${"Read the ticket below, and say which team it belongs to. ".repeat(8)}\nTicket: {{text}}`;

/** @type {{ tasks: number }} */
const { tasks } = program
  .name("npm run bench:page --")
  .option("--tasks <n>", "rows", wholeNumber, 100_000)
  .parse()
  .opts();
const rows = Array.from(
  { length: tasks },
  (_, at) => `T-${at}-,Export ${at} ${at % FAILS_EVERY ? "stops" : "fails"},city ${at % 50}`,
);
const job = {
  csv: `id,text,city\n${rows.join("\n")}\n`,
  args: ["--goal", TEMPLATE, "--concurrency", "200"],
  simulator: {
    script: (/** @type {{ goal: string }} */ { goal }) => (goal.endsWith("fails") ? { status: 400 } : "billing"),
  },
};

await withLivePage(job, async (page, link) => {
  page.setDefaultTimeout(600_000);
  /** @type {string[][]} */
  const times = [];
  const began = performance.now();
  await page.goto(link);
  for (const [name, selector] of [
    ["Open, until the first rows", "#rows .row"],
    ["Open, until all rows are in", `#only-all:has-text("${tasks.toLocaleString("en-US")}")`],
  ]) {
    await page.locator(selector).first().waitFor();
    times.push([name, `${Math.round(performance.now() - began)} ms`]);
  }
  const failed = Math.ceil(tasks / FAILS_EVERY);
  for (const [name, selector, text, matches] of [
    ["The first search", "#search", `T-${tasks - 1}-`, 1],
    ["Another search", "#search", "export", tasks],
    ["Filter by cause", "#cause-bad_request", "", failed],
  ]) {
    // The page filters within the event, so this times the work and the layout after it.
    const [ms, said] = await page.locator(String(selector)).evaluate((control, value) => {
      const start = performance.now();
      Object.assign(control, { value }).dispatchEvent(new Event(value ? "input" : "click", { bubbles: true }));
      document.body.getBoundingClientRect();
      return [performance.now() - start, document.getElementById("matches")?.textContent];
    }, text);
    if (!said.startsWith(`${matches.toLocaleString("en-US")} child`)) throw new Error(`${name} gave: ${said}`);
    times.push([String(name), `${Math.round(ms)} ms`]);
  }
  printTable([`A run of ${tasks} tasks`, "Time"], times);
});
