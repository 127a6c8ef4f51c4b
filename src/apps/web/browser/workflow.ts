import type { WorkflowView } from "../../../protocol/feed.js";
import { meter } from "../../charts/bars.js";
import { duration, figure } from "../../charts/figures.js";
import { type Content, html, type Markup } from "../../charts/markup.js";
import { table } from "../../charts/page.js";
import { STATES, type StageTotals } from "../shapes.js";
import type { Tree } from "./tree.js";

const MAX_STAGES = 100;

/** What a workflow has besides its children: its stages, its error or result, and its latest log lines. */
export function workflowCards(tree: Tree, view: WorkflowView): Content {
  const { run } = tree;
  const { stages } = tree.totals;
  const { error, result, lines, earlier } = view;
  const log = lines.map(({ at, message }) => `${duration(tree.elapsedAt(at)).padStart(8)}  ${message}`);
  const whole = earlier
    ? html` <span class="soft">The latest lines. <code>retinue log ${run.id}</code> has the rest.</span>`
    : "";
  return [
    error === null ? "" : textCard("error", run.status === "failed" ? "Error" : "Why it ended", error),
    stages.length > 0 ? stageTable(stages.slice(-MAX_STAGES)) : "",
    result === null ? "" : textCard("result", "Result", result),
    log.length > 0 ? textCard("log", html`Log${whole}`, log.join("\n")) : "",
  ];
}

function textCard(id: string, title: Content, text: string): Markup {
  return html`<section id="${id}" class="card text"><h2>${title}</h2><div tabindex="0"><pre>${text}</pre></div></section>`;
}

function stageTable(stages: readonly StageTotals[]): Markup {
  const rows = stages.map(({ stage, tasks, states }) => {
    const { completed = 0, failed = 0, timeout = 0, error = 0, running = 0 } = states;
    const begun = STATES.filter((state) => state !== "queued" && state !== "suspended" && state !== "running");
    const parts = [...begun.map((tone) => ({ tone, value: states[tone] ?? 0 })), { tone: "running", value: running }];
    return [
      stage === null ? html`<span class="soft">no stage</span>` : html`<bdi>${stage}</bdi>`,
      ...[tasks, completed, failed + timeout + error, running].map((count) => figure(count)),
      meter(parts, tasks),
    ];
  });
  return html`<section id="stages" class="card">${table(["Stage", "Tasks", "Completed", "Failed", "Running", "Progress"], rows)}</section>`;
}
