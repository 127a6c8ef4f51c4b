import type { Tick } from "../../../protocol/feed.js";
import { type Period, strip, timeAxis } from "../../charts/bars.js";
import { duration, figure, percent } from "../../charts/figures.js";
import { html, type Markup } from "../../charts/markup.js";

const COLUMNS = 72;
const OUTCOMES = ["answered", "throttled", "failed"] as const;

/** The requests to each host over time. */
export function endpoints(ticks: readonly Tick[], period: Period): Markup {
  const width = (period.to - period.from) / COLUMNS;
  const rows = [...new Set(ticks.map(([, name]) => name))].sort().map((name) => {
    const own = ticks.filter((tick) => tick[1] === name);
    const slices = Array.from({ length: COLUMNS }, (): Tick[] => []);
    for (const tick of own) {
      slices[Math.max(0, Math.min(COLUMNS - 1, Math.floor((tick[0] - period.from) / width)))]?.push(tick);
    }
    const columns = slices.map(sums).map((counts, at) => ({
      label: `At ${duration(at * width)}: ${inWords(counts)}`,
      parts: OUTCOMES.map((tone, which) => ({ tone, value: counts[which] ?? 0 })),
    }));
    const [answered = 0, throttled = 0, failed = 0] = sums(own);
    const share = throttled > 0 ? ` · ${percent(throttled / (answered + throttled + failed))} throttled` : "";
    return html`<div class="row"><div><div class="clip">${name} <span class="soft">${share}</span></div><div class="clip soft">${inWords([answered, throttled, failed])}</div></div>${strip(`Requests to ${name} over time`, columns)}</div>`;
  });
  const legend = OUTCOMES.map((tone) => html`<span><i class="dot ${tone}"></i> ${tone}</span>`);
  return html`<section id="endpoints" class="card" tabindex="0" aria-label="Endpoints"><div class="row"><h2>Endpoints</h2><div class="legend soft">${legend}</div></div>${rows}<div class="row"><span></span>${timeAxis(period)}</div></section>`;
}

/** In the order of `OUTCOMES`. */
export function sums(ticks: readonly Tick[]): number[] {
  return ([2, 3, 4] as const).map((at) => ticks.reduce((sum, tick) => sum + tick[at], 0));
}

function inWords(counts: readonly number[]): string {
  return OUTCOMES.flatMap((name, at) => (at === 0 || counts[at] ? `${figure(counts[at] ?? 0)} ${name}` : [])).join(
    ", ",
  );
}
