import type { Run } from "../../../protocol/feed.js";
import { meter } from "../../charts/bars.js";
import { figure } from "../../charts/figures.js";
import { type Content, html } from "../../charts/markup.js";
import { linkTo } from "./place.js";

export const WHEN = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export const WELCOME = html`<section class="card welcome"><h1>Nothing has run in this home yet</h1>
<p class="note">Start some work with <code>retinue run</code>, the library or an MCP host, and it appears here.</p></section>`;

/** The run in view is listed even when it is not among the newest. */
export function runList(runs: readonly Run[], current: Run | undefined): Content {
  const all = !current || runs.some(({ id }) => id === current.id) ? runs : [...runs, current];
  return all.map(({ id, goal, status, counts, tasks, createdAt }) => {
    const parts = Object.entries(counts).map(([tone, value]) => ({ tone, value }));
    return html`<a id="to-${id}" href="${linkTo({ run: id })}" aria-current="${String(id === current?.id)}">
<span><i class="dot ${status}" role="img" aria-label="${status}"></i><bdi class="clip">${goal || id}</bdi></span>${meter(parts, tasks)}
<span class="soft"><span>${figure(counts.completed)} of ${figure(tasks)}</span><span>${WHEN.format(createdAt)}</span></span></a>`;
  });
}
