import type { BatchInfo } from "../../../protocol/batch.js";
import { meter } from "../../charts/bars.js";
import { figure } from "../../charts/figures.js";
import { html, type Markup } from "../../charts/markup.js";
import { table } from "../../charts/page.js";

/** The providers' batches, newest first. */
export function batchTable(batches: readonly BatchInfo[]): Markup {
  const rows = batches.map(({ id, provider_id = id, model, status, requests, completed, failed, collected }) => [
    html`<bdi>${provider_id}</bdi>`,
    html`<bdi>${model}</bdi>`,
    html`<bdi>${status}</bdi>${collected ? html` <span class="soft">collected</span>` : ""}`,
    ...[requests, completed, failed].map((count) => figure(count)),
    meter(
      [
        { tone: "completed", value: completed },
        { tone: "failed", value: failed },
      ],
      requests,
    ),
  ]);
  const titles = ["Batch", "Model", "Status", "Requests", "Answered", "Failed", "Progress"];
  return html`<section id="batches" class="card">${table(titles, rows.reverse())}</section>`;
}
