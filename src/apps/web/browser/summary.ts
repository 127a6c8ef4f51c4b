import { type ModelFigures, passRate } from "../../../protocol/model-tally.js";
import { compact, dollars, duration, figure, percent } from "../../charts/figures.js";
import { type Content, html, type Markup } from "../../charts/markup.js";
import { facts, table, tiles } from "../../charts/page.js";
import { batchTable } from "./batches.js";
import { adviceList, causeList } from "./causes.js";
import { endpoints, sums } from "./endpoints.js";
import { WHEN } from "./runs.js";
import type { Tree } from "./tree.js";
import { workflowCards } from "./workflow.js";

/** With the year and the zone, for a reader in another place and at a later time. */
const EXACTLY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

type Tile = Parameters<typeof tiles>[0][number];

interface View {
  action: Content;
  /** The error code that the list is filtered by. */
  cause: string;
  isReport: boolean;
}

/** All that stands above the list of children. */
export function summary(tree: Tree, view: View): Content {
  const { run, totals, overview } = tree;
  const ticks = tree.ticks;
  const nested = `Completed, Left to do and the rate count this run's own ${figure(run.tasks)} tasks. Everything else includes the ${figure(totals.nested)} children that those started.`;
  return [
    heading(tree, view),
    causeList(tree, view.cause),
    adviceList(overview.advice),
    tiles([...progressTiles(tree), ...usageTiles(tree)]),
    totals.nested > 0 ? html`<p id="nested" class="note">${nested}</p>` : "",
    about(tree, view.isReport),
    tree.workflow ? workflowCards(tree, tree.workflow) : "",
    tree.batches.length > 0 ? batchTable(tree.batches) : "",
    totals.models.length > 0 ? models(totals.models) : "",
    ticks.length > 0 ? endpoints(ticks, tree.period) : "",
  ];
}

function heading({ run, now }: Tree, { action, isReport }: View): Markup {
  const others = run.isFile ? `${figure(run.tasks)} tasks` : `and ${figure(run.tasks - 1)} more`;
  const more = run.workflow ? "workflow" : run.tasks > 1 ? others : "";
  const began = isReport
    ? `began ${EXACTLY.format(run.createdAt)} · as of ${EXACTLY.format(now)}`
    : WHEN.format(run.createdAt);
  return html`<header><div><h1><bdi class="clip">${run.goal || run.id}</bdi> <span class="soft">${more}</span></h1>
<p class="note"><code>${run.id}</code> · session <bdi>${run.session}</bdi> · ${began}</p></div>
<span class="pill ${run.status}">${run.status}</span>${action}</header>`;
}

/** These count the run's own tasks, as `retinue status` does. */
function progressTiles(tree: Tree): Tile[] {
  const { run, totals, period } = tree;
  const { completed, failed, timeout, error } = run.counts;
  const failures = failed + timeout + error;
  const { running = 0, queued = 0 } = totals.states;
  const atWork = tree.batches.some(({ collected }) => !collected) ? "running or in a batch" : "running";
  const idle = tree.left > 0 ? "can be resumed" : "nothing is running";
  const rate = `${figure((Math.max(0, completed - totals.reused) * 60_000) / period.to)} a minute`;
  const reused = totals.reused > 0 ? `; ${figure(totals.reused)} reused` : "";
  return [
    {
      label: "Completed",
      value: figure(completed),
      detail: `of ${figure(run.tasks)}${failures > 0 ? `; ${figure(failures)} failed` : ""}${reused}`,
    },
    {
      label: "Left to do",
      value: figure(tree.left),
      detail: run.status === "running" ? `${figure(running)} ${atWork}, ${figure(queued)} queued` : idle,
    },
    { label: "Elapsed", value: duration(period.to), detail: run.pauses.length > 0 ? `${rate}, without pauses` : rate },
  ];
}

function usageTiles({ totals, ticks }: Tree): Tile[] {
  const { input, output, cached, saved, cost, priced, unpriced, checks, escalated } = totals;
  const [, throttled = 0] = sums(ticks);
  const all: Tile[] = [
    { label: "Requests", value: figure(totals.requests), detail: `${figure(throttled)} throttled` },
    { label: "Tokens", value: compact(input + output), detail: `${compact(input)} in, ${compact(output)} out` },
    {
      label: "Cost",
      value: priced > 0 ? dollars(cost) : "–",
      detail: unpriced > 0 ? `${figure(unpriced)} without a price` : `${dollars(cost / (priced || 1))} a child`,
    },
  ];
  if (cached > 0 || saved !== 0) {
    const saving =
      saved > 0
        ? `, which saved ${dollars(saved)}`
        : saved < 0
          ? `; writing cost ${dollars(-saved)} more than it saved`
          : "";
    all.push({ label: "Cached", value: percent(cached / (input || 1)), detail: `of the input${saving}` });
  }
  if (checks.passed + checks.failed > 0) {
    all.push({ label: "Passed checks", value: figure(checks.passed), detail: `${figure(checks.failed)} did not` });
  }
  if (escalated > 0) all.push({ label: "Escalated", value: figure(escalated), detail: "to another model" });
  return all;
}

/** What the run was asked to do. A report has it open, for a reader who did not start the run. */
function about({ run, overview, totals }: Tree, isOpen: boolean): Markup {
  const named = { Input: overview.input, Script: run.workflow?.file, Model: totals.routes.join(", ") };
  const pairs = [
    ...Object.entries(named).flatMap(([name, value]) => (value ? [[name, html`<bdi>${value}</bdi>`] as const] : [])),
    ...overview.texts.map(([name, text]) => [name, html`<pre tabindex="0">${text}</pre>`] as const),
  ];
  return html`<details id="about" class="card"${isOpen ? html` open` : ""}><summary>What was asked</summary>${facts(pairs)}</details>`;
}

function models(all: readonly ModelFigures[]): Markup {
  const rows = all.map(({ model, judge, tasks, passed, cost_usd }) => [
    html`<bdi>${model}</bdi>${judge ? html` <span class="soft">judge</span>` : ""}`,
    figure(tasks),
    passed === null ? "" : `${figure(passed)} (${passRate(passed, tasks)})`,
    cost_usd === null ? "–" : dollars(cost_usd),
  ]);
  return html`<section id="models" class="card">${table(["Model", "Tasks", "Passed", "Cost"], rows)}</section>`;
}
