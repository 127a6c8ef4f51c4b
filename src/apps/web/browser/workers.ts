import { meter } from "../../charts/bars.js";
import { figure } from "../../charts/figures.js";
import { type Content, html, type Markup } from "../../charts/markup.js";
import type { FleetView, WorkerLoad } from "../shapes.js";

export function workerList(fleet: FleetView): Content {
  if (fleet.state === "looking") return html`<h2>Workers</h2><p class="note">Asking Redis…</p>`;
  if (fleet.state === "away") return html`<h2>Workers</h2><p class="away">${fleet.error}</p>`;
  const { workers, count, running, slots } = fleet;
  if (count === 0) {
    return html`<h2>Workers</h2><p class="note">No workers. Start one with <code>retinue worker</code>.</p>`;
  }
  const cut = workers.length < count ? ` · the first ${figure(workers.length)} of ${figure(count)} workers` : "";
  return html`<h2>Workers <span class="soft">${figure(running)} of ${figure(slots)} slots in use${cut}</span></h2>
<ul>${workers.map(itemOf)}</ul>`;
}

function itemOf({ name, running, slots, draining, setAside }: WorkerLoad): Markup {
  return html`<li><span><bdi class="clip" title="${name}">${name}</bdi>${draining ? html`<span class="pill draining">draining</span>` : ""}
<span class="soft">${figure(running)}/${figure(slots)}</span></span>${meter([{ tone: draining ? "draining" : "running", value: running }], slots)}${setAside ? html`<p class="away">Set aside: <bdi>${setAside}</bdi></p>` : ""}</li>`;
}
