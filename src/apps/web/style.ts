import { ROW_PX } from "./shapes.js";

/** Laid over the charts' `STYLE`. An element's state is a class, which sets `--tone`. */
export const PAGE_STYLE = `
:root { --bad: #dc2643; --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; }
@media (prefers-color-scheme: dark) { :root { --bad: #fb7185; } }
.running { --tone: var(--c0); } .completed, .answered { --tone: var(--c1); } .failed, .error { --tone: var(--bad); }
.timeout { --tone: var(--c3); } .partial, .interrupted, .throttled, .draining { --tone: var(--c2); }
.queued, .suspended { --tone: var(--soft); }
/* The tones themselves are too light for text. */
.pill, .block { --toned-ink: color-mix(in srgb, var(--tone, var(--soft)) 65%, var(--ink)); }
[hidden], #notice:empty, .report nav, .report #skip { display: none !important; }
body { display: flex; height: 100vh; border: 0; font-size: 13px; font-variant-numeric: tabular-nums; }
button, input { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--rule); border-radius: 8px;
  padding: 5px 11px; white-space: nowrap; }
button { cursor: pointer; }
button:hover { border-color: var(--soft); }
#skip { position: fixed; top: -60px; left: 8px; z-index: 1; }
#skip:focus { top: 8px; }
/* A block of its own, as a control character in its text can end a mere isolate. */
bdi { display: inline-block; max-width: 100%; vertical-align: bottom; }
:focus-visible { outline: 2px solid var(--c0); outline-offset: -2px; }
code, pre { font: 12px/1.55 var(--mono); }
.clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; min-width: 0; }
.soft { color: var(--soft); }
.dot { display: inline-block; flex: none; width: 8px; height: 8px; border-radius: 50%; background: var(--tone); }
.dot.queued { background: none; box-shadow: inset 0 0 0 1.5px var(--tone); }
.pill { padding: 2px 9px; border-radius: 99px; font-size: 12px; font-weight: 600; white-space: nowrap; color: var(--toned-ink);
  background: color-mix(in srgb, var(--tone) 14%, transparent); }
.meter { display: block; width: 100%; height: 4px; border-radius: 2px; background: var(--rule); }
.meter rect, .strip rect, .lane rect { fill: var(--tone); }

nav { flex: 0 0 232px; min-width: 0; overflow-y: auto; padding: 18px 10px; background: var(--card); border-right: 1px solid var(--rule); }
.brand { display: flex; gap: 9px; align-items: center; margin: 0 10px 16px; font-size: 17px; font-weight: 700; letter-spacing: -.02em; }
.brand svg { width: 24px; }
nav a { display: grid; grid-template-columns: minmax(0, 1fr); gap: 5px; padding: 10px; border-radius: 10px; color: inherit; text-decoration: none; }
nav a:hover, nav a[aria-current=true] { background: var(--tint); }
nav a > span { display: flex; gap: 7px; align-items: center; }
nav bdi { font-weight: 550; }
nav .soft { justify-content: space-between; font-size: 12px; }

main { flex: 1; display: flex; flex-direction: column; gap: 12px; min-width: 0; max-width: none; margin: 0; padding: 18px 22px; overflow-y: auto; }
#summary { display: grid; gap: 12px; grid-template-columns: minmax(0, 1fr); }
#notice { margin: 0; padding: 8px 14px; border-radius: 10px; background: color-mix(in srgb, var(--c2) 16%, transparent); }
#sign-in, .welcome { margin: 16vh auto 0; max-width: 480px; }
#sign-in h1, .welcome h1 { display: block; font-size: 16px; }
#sign-in input { margin: 12px 8px 0 0; width: 70%; }
header { display: flex; gap: 10px; align-items: center; }
header > div { flex: 1; min-width: 0; }
h1 { display: flex; gap: 8px; margin: 0 0 2px; font-size: 21px; line-height: 1.3; }
h1 .soft { flex: none; }
h2 { font-size: 14px; }
.stop { color: var(--bad); font-weight: 600; border-color: color-mix(in srgb, var(--bad) 45%, transparent); }
.stop[aria-disabled] { color: var(--soft); border-color: var(--rule); cursor: default; }
[aria-pressed=true] { background: var(--tint); border-color: var(--c0); }
dialog { width: 440px; padding: 20px; color: inherit; background: var(--card); border: 1px solid var(--rule); border-radius: 12px; }
dialog::backdrop { background: #0008; }
.buttons { display: flex; gap: 8px; justify-content: end; }
#causes, #advice, #about { padding: 10px 16px; }
#causes ul { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 8px 14px; max-height: 30vh; margin: 6px 0 2px; padding: 0; overflow-y: auto; }
#causes li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: start; }
#causes button { text-align: left; }
#causes p, #advice p { margin: 0; }
#causes .message { color: var(--soft); unicode-bidi: plaintext; }
#advice p { margin-top: 6px; }
.command { padding: 2px 6px; border-radius: 6px; background: var(--tint); user-select: all; }
summary { font-weight: 600; cursor: pointer; }
#about dl { grid-template-columns: fit-content(30%) minmax(0, 1fr); font-size: 13px; }
#about pre { max-height: 120px; margin: 0; overflow-y: auto; white-space: pre-wrap; unicode-bidi: plaintext; }
.tiles { gap: 12px; grid-template-columns: repeat(auto-fit, minmax(128px, 1fr)); }
.tiles > div { padding: 10px 12px; }
.tiles strong { font-size: 22px; line-height: 1.3; }
.tiles span { font-size: 12px; }

main { container-type: inline-size; }
.row { display: grid; grid-template-columns: minmax(0, 27%) var(--cells,) 88px minmax(0, 11%) 48px 58px 50px minmax(0, 1fr); gap: 12px;
  align-items: center; height: ${ROW_PX}px; padding: 0 16px; white-space: nowrap; }
.with-columns { --cells: minmax(0, 13%); }
.cells { display: grid; grid-auto-flow: column; grid-auto-columns: minmax(0, max-content); gap: 10px; min-width: 0; color: var(--soft); }
.number { text-align: right; }
#models, #stages, #batches { padding: 4px 16px; }
#models .scroll, #stages .scroll, #batches .scroll { max-height: 24vh; }
#models table, #stages table, #batches table { margin: 0; }
#models th, #models td, #stages th, #stages td, #batches th, #batches td { padding-block: 4px; }
#stages td:last-child, #batches td:last-child { width: 36%; vertical-align: middle; }
.card.text { padding: 10px 16px; }
.text h2 .soft { margin-left: 8px; font-size: 12px; font-weight: 400; }
.text > div { max-height: 18vh; overflow-y: auto; }
.text pre { margin: 4px 0 0; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
#error h2 { color: var(--bad); }
#log > div { display: flex; flex-direction: column-reverse; }
#endpoints { padding: 10px 0; max-height: 30vh; }
#endpoints, #columns, #list { overflow: hidden auto; scrollbar-gutter: stable; scrollbar-width: thin; }
#endpoints .row { height: auto; padding-block: 2px; grid-template-columns: minmax(0, 32%) minmax(0, 1fr); }
#endpoints .axis { margin: -6px 0 -8px; }
.legend { display: flex; gap: 14px; justify-content: end; font-size: 12px; }
.strip { display: block; width: 100%; height: 40px; border-bottom: 1px solid var(--rule); }
#workers { flex: none; padding: 12px 16px; max-height: 24vh; overflow-y: auto; }
#workers h2 .soft { margin-left: 8px; font-size: 12px; font-weight: 400; }
#workers p { margin: 4px 0 0; }
#workers .away { color: var(--bad); }
#workers ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(200px, 1fr)); gap: 8px 24px; margin: 6px 0 2px; padding: 0; list-style: none; }
#workers li > span { display: flex; gap: 8px; align-items: center; height: 26px; white-space: nowrap; }
#workers bdi { margin-right: auto; }
#summary:has(.welcome) { order: 1; }
#children { flex: 1 0 auto; display: flex; flex-direction: column; min-height: 360px; padding: 0; overflow: hidden; }
.tools { display: flex; gap: 10px; padding: 12px 16px 6px; align-items: start; }
#filters { flex: 1; display: flex; flex-wrap: wrap; gap: 6px; }
#filters button { border-radius: 99px; }
#search { width: 250px; }
#matches { padding: 0 16px; }
#columns { flex: none; color: var(--soft); font-size: 12px; border-bottom: 1px solid var(--rule); overflow-y: hidden; }
#list { flex: 1 1 0; }
#extent { overflow: hidden; }
#rows .row { cursor: pointer; }
#rows .row:hover, #rows [aria-selected=true] { background: var(--tint); }
#rows [aria-selected=true] { box-shadow: inset 3px 0 var(--c0); }
#list:focus-visible .active { outline: 2px solid var(--c0); outline-offset: -2px; }
.goal { display: flex; align-items: center; height: 100%; min-width: 0; }
.goal .text { flex: 0 1 auto; }
.goal i { flex: 0 0 14px; height: 100%; margin-left: 6px; border-left: 1px solid var(--rule); }
.fold { flex: 0 0 16px; color: var(--soft); }
.tag { flex: none; max-width: 40%; margin-right: 8px; padding: 0 6px; border-radius: 6px; font-size: 12px; background: var(--tint); }
.index { flex: none; margin-right: 8px; color: var(--soft); font-size: 12px; }
.lane, .axis { display: block; width: 100%; height: ${ROW_PX}px; overflow: visible; }
.lane line { stroke: var(--rule); }
.lane.suspended rect { opacity: .5; }
.axis text { fill: var(--soft); }

aside { flex: 0 0 min(420px, 34vw); display: flex; flex-direction: column; min-width: 0; background: var(--card); border-left: 1px solid var(--rule); }
#child-header { padding: 14px 20px; border-bottom: 1px solid var(--rule); }
#transcript { flex: 1 1 0; padding: 0 20px 18px; overflow-y: auto; }
aside dl { margin: 14px 0; font-size: 13px; gap: 3px 18px; }
.block { margin-top: 10px; padding: 8px 12px; border-radius: 10px; background: var(--page); }
.block .block { padding: 6px 0 0; border-top: 1px solid var(--rule); border-radius: 0; }
.block h3 { display: flex; justify-content: space-between; gap: 8px; margin: 0; font-size: 12px; font-weight: 600; color: var(--toned-ink); }
.block time { flex: none; font-weight: 400; color: var(--soft); }
.block pre { margin: 3px 0 0; white-space: pre-wrap; unicode-bidi: plaintext; }
.block.task > pre, .block.model > pre, .block.problem > pre { font: inherit; }
.block.result > pre, .block.call > pre { max-height: 180px; overflow-y: auto; }
.block.model { --tone: var(--c0); background: var(--tint); }
.block.result { --tone: var(--soft); } .block.call { --tone: var(--c1); } .block.problem { --tone: var(--bad); }

@container (max-width: 1000px) {
  .row { grid-template-columns: minmax(0, 34%) var(--cells,) 88px minmax(0, 11%) 48px minmax(0, 1fr); }
  .widest { display: none; }
}
@container (max-width: 640px) {
  .row { grid-template-columns: minmax(0, 1fr) 88px; }
  .wide, .cells, .lane, #columns .axis, .axis text:nth-child(even) { display: none; }
  #causes ul, #endpoints .row { grid-template-columns: minmax(0, 1fr); }
  #causes button { justify-self: start; margin-bottom: 4px; }
  .tools { flex-direction: column; align-items: stretch; }
  #search { width: auto; }
  #children { min-height: 440px; }
}
@media (max-width: 900px) {
  body { flex-direction: column; }
  nav { flex: none; padding: 10px; border: 0; }
  nav .brand { display: none; }
  #runs { display: flex; overflow-x: auto; }
  nav a { flex: 0 0 200px; }
  main { padding: 12px; }
  aside { position: fixed; inset: 0; }
}
@media (prefers-reduced-motion: no-preference) {
  .live .dot.running { animation: pulse 1.6s infinite; }
  @keyframes pulse { 50% { opacity: .35; } }
}
`;
