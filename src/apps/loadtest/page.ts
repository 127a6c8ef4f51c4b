import { figure, percent } from "../charts/figures.js";
import { type LineChart, lineChart, type Point, type Series } from "../charts/line-chart.js";
import { type Content, html, type Markup } from "../charts/markup.js";
import { card, facts, grid, page, table, tiles } from "../charts/page.js";
import type { Comparison } from "./compare.js";
import { loadName } from "./findings.js";
import type { Level, NoKnee, Percentiles, Report } from "./report.js";
import { factsOf, hasSteadyRates, regressionsOf, tablesOf } from "./tables.js";

const NO_KNEE: Record<NoKnee, string> = {
  cut_short: "the sweep ended early",
  failures: "failures hide it",
  too_short: "the runs were too short to tell",
  one_level: "one level can't show it",
  below_levels: "the levels were too heavy",
  above_levels: "the levels were too light",
};
const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]";
const RIGHT_TO_LEFT_RUN = new RegExp(`${RIGHT_TO_LEFT}(?:[^<>A-Za-z\\n]*${RIGHT_TO_LEFT})?`, "gu");

const duration = (ms: number): string => (ms < 1_000 ? `${figure(ms)} ms` : `${figure(ms / 1_000)} s`);

export function reportPage(report: Report, comparison: Comparison | null): string {
  const { levels, knee, target } = report;
  const best =
    levels.find(({ load }) => load === knee) ??
    levels.toSorted((a, b) => b.sustained_per_second - a.sustained_per_second)[0];
  const isKnee = ([load]: readonly Content[]): boolean => load === String(knee);
  const tables = tablesOf(report, comparison).map(({ title, head, rows }) =>
    card(title, "", table(head, rows, isKnee)),
  );
  const findings = [...regressionsOf(report, comparison), ...report.findings, ...report.warnings].map(
    (finding) => html`<li>${finding}</li>`,
  );
  const text = page({
    kicker: `Retinue bench · ${target.name} · ${report.started_at.slice(0, 10)}`,
    title: titleOf(report, best),
    body: [
      best ? headline(report, best) : [],
      findings.length > 0 ? html`<ul class="findings">${findings}</ul>` : [],
      best ? grid(charts(report, comparison)) : [],
      tables,
      card("Method", "", facts(factsOf(report))),
    ].flat(),
  });
  return isolated(text);
}

/**
 * Keeps the names of files and models, and an endpoint's messages, from reordering the figures around them. Unicode's
 * isolates work in the middle of a sentence and in the page's title, where an element could not go.
 */
function isolated(text: string): string {
  return text.replace(/\p{Bidi_Control}/gu, "").replace(RIGHT_TO_LEFT_RUN, "\u2068$&\u2069");
}

/** Without a knee, an open loop's rate of arrival is not known to be one that the endpoint can keep up. */
function titleOf({ mode, knee, no_knee }: Report, best: Level | undefined): string {
  if (!best?.completed) return "No child completed";
  if (no_knee === "cut_short" || no_knee === "too_short" || no_knee === "failures")
    return `No knee: ${NO_KNEE[no_knee]}`;
  const rate = mode === "open" && knee === null ? best.sustained_per_second : best.children_per_second.median;
  const how =
    mode === "open" ? `at a median of ${duration(best.task_ms?.p50 ?? 0)}` : `with ${loadName(mode, best.load)}`;
  return `${figure(rate)} children a second, ${how}`;
}

function headline({ mode, knee, no_knee, levels }: Report, best: Level): Markup {
  const latency = (label: string, of: Percentiles | null) =>
    of
      ? { label, value: duration(of.p50), detail: `median; p99 ${duration(of.p99)}` }
      : { label, value: "-", detail: "" };
  const sum = (count: "completed" | "failed"): number => levels.reduce((total, level) => total + level[count], 0);
  return tiles([
    {
      label: "Knee",
      value: knee === null ? "Not found" : figure(knee),
      detail: no_knee ? NO_KNEE[no_knee] : `children ${mode === "open" ? "a second" : "at once"}`,
    },
    {
      label: "Output",
      value: hasSteadyRates(mode, best) ? figure(best.output_tokens_per_second.median) : "-",
      detail: "tokens a second",
    },
    latency("First token", best.first_token_ms),
    latency("Whole task", best.task_ms),
    { label: "Client CPU", value: duration(best.cpu_ms_per_child), detail: "for each child" },
    { label: "Failed", value: figure(sum("failed")), detail: `of ${figure(sum("failed") + sum("completed"))} in all` },
  ]);
}

function charts({ mode, levels, knee, target, failures }: Report, comparison: Comparison | null): Markup[] {
  const x: LineChart["x"] = {
    label: mode === "closed" ? "children at once" : "children arriving each second",
    log: true,
    ticks: levels.map(({ load }) => load),
  };
  const mark = knee === null ? undefined : { x: knee, label: "knee" };
  const chart = (title: string, note: string, series: Series[], y: LineChart["y"]): Markup =>
    card(title, note, lineChart({ title, x, y, series, mark }));
  const line = (name: string, read: (level: Level) => number | null | undefined): Series => ({
    name,
    points: levels.map((level) => ({ x: level.load, y: read(level) ?? Number.NaN })),
  });
  const saved = (name: string, key: string): Series[] => {
    const points = comparison?.levels.map(({ load, changes }) => ({ x: load, y: changes[key]?.before ?? Number.NaN }));
    return points ? [{ name, points, dashed: true }] : [];
  };
  const latency = (key: "task_ms" | "first_token_ms" | "queue_ms"): Series[] =>
    (["p50", "p90", "p99"] as const).map((name) => line(name, (level) => level[key]?.[name]));
  const rates = levels
    .filter((level) => hasSteadyRates(mode, level))
    .map(({ load, children_per_second: { median, min, max } }): Point => ({ x: load, y: median, range: [min, max] }));
  const failing = (codes: string[]) => (level: Level) =>
    level.errors.reduce((sum, { code, count }) => sum + (codes.includes(code) ? count : 0), 0) /
    (level.completed + level.failed);
  const [commonest, ...rarer] = failures.map(({ code }) => code);
  const shares = { format: (share: number) => `${figure(share * 100)}%`, atLeast: 0.04 };
  const time = { format: duration };
  return [
    chart(
      "Children a second",
      `The median run. The band spans the slowest and the fastest.${mode === "open" ? " Sustained is from the first start to the last end." : ""}`,
      [
        { name: "this run", points: rates },
        ...(mode === "open" ? [line("sustained", (level) => level.sustained_per_second)] : []),
        ...saved("saved run", "children_per_second"),
      ],
      {},
    ),
    chart(
      "Whole task",
      "From the intended start to the stored result.",
      [...latency("task_ms"), ...saved("saved p50", "task_p50_ms")],
      time,
    ),
    chart(
      "Time to first token",
      "From sending each request: the endpoint's share.",
      [...latency("first_token_ms"), ...saved("saved p50", "first_token_p50_ms")],
      time,
    ),
    chart("Queue wait", "A child's waits for a slot and for permits, back-off included.", latency("queue_ms"), time),
    chart(
      "Who was busy",
      "A thread near 100% is the limit, whatever the endpoint could do.",
      [
        line("main", ({ busy }) => busy.main),
        line("busiest worker", ({ busy }) => busy.worker),
        ...(target.simulator ? [line("simulator", ({ busy }) => busy.simulator)] : []),
        { ...line("machine", ({ busy }) => busy.machine), dashed: true },
      ],
      { format: percent, atLeast: 1 },
    ),
    chart(
      "Requests that failed",
      "As a share of all that were sent.",
      [
        line("429, 503 or 529", ({ throttled, requests }) => throttled / requests),
        line("others, sent again", ({ retried, requests }) => retried / requests),
        line("ended a child", ({ failed, requests }) => Math.min(1, failed / requests)),
      ],
      shares,
    ),
    ...(commonest === undefined
      ? []
      : [
          chart(
            "Children that failed",
            `As a share of each level's children. The commonest error is ${commonest}.`,
            [
              line(commonest, failing([commonest])),
              ...(rarer.length > 0 ? [line(rarer.length > 1 ? "other errors" : rarer.join(), failing(rarer))] : []),
            ],
            shares,
          ),
        ]),
  ];
}
