import { figure, percent } from "../charts/figures.js";
import { arrivalSeconds } from "./knee.js";
import type { Bottleneck, Cause, Level, Mode, NoKnee, Report } from "./report.js";

const LIST = new Intl.ListFormat("en-GB");
/** A run that is advised lasts this many times as long as a child, and this many times as long as the last. */
const ADVISED = { children: 10, longer: 3 };

type Analysis = Pick<Report, "mode" | "cut_short" | "levels" | "knee" | "no_knee" | "failures">;

export function loadName(mode: Mode, load: number | string): string {
  return `${load} ${mode === "closed" ? "at once" : "a second"}`;
}

/** The analysis in sentences: the knee, the failures, and then what held each level back. */
export function findingsOf(analysis: Analysis): string[] {
  const { mode, levels, failures } = analysis;
  const ended = levels.reduce((sum, { completed, failed }) => sum + completed + failed, 0);
  const findings = [
    kneeFinding(analysis),
    ...failures.map(
      ({ code, count, cause, message }) =>
        `${count} failed with ${code}, ${figure((count / ended) * 100)}% of all children. ${CAUSES[cause]} The first said: ${message}`,
    ),
  ];
  for (const limit of new Set(levels.map((level) => level.limited_by))) {
    const held = levels.filter((level) => level.limited_by === limit);
    const last = held.at(-1);
    const where = LIST.format(held.map(({ load }) => String(load)));
    if (limit && last) findings.push(`At ${loadName(mode, where)}, ${LIMITS[limit](last)}`);
  }
  return findings.filter(Boolean);
}

function kneeFinding({ mode, cut_short, levels, knee, no_knee }: Analysis): string {
  const [first, last] = [levels[0], levels.at(-1)];
  if (!first || !last || levels.every((level) => level.completed === 0)) return "No child completed.";
  const flag = mode === "open" ? "--rate" : "--concurrency";
  const at = (level: Level): string => loadName(mode, level.load);
  const gives = (
    level: Level,
    rate = mode === "open" ? level.sustained_per_second : level.children_per_second.median,
  ): string => `${figure(rate)} children a second, at a median of ${figure(level.task_ms?.p50 ?? 0)} ms each`;
  const found = levels.find(({ load }) => load === knee);
  if (found) {
    const next = levels[levels.indexOf(found) + 1];
    const doubt = next && next.standing !== "over" ? ` ${at(next)} is too near the limit to tell.` : "";
    return `The knee is at ${at(found)}: ${gives(found, found.children_per_second.median)}.${doubt} A load of ${last.load} gives ${gives(last)}.`;
  }
  const reasons: Record<NoKnee, string> = {
    cut_short: `No knee is claimed, as the sweep ${cut_short === "failing" ? "ended early on failures. Fix them, and run it again" : "was interrupted. Run it to its end to find one"}.`,
    failures: "No knee is claimed, as children failed for a reason that hides it. Fix that, and run it again.",
    too_short: `The runs were too short to tell where the knee is. ${longerRuns(mode, levels)}`,
    one_level: "",
    below_levels:
      first.standing === "over"
        ? `Even ${at(first)} was too many: it gave ${gives(first)}. Try a lower ${flag}.`
        : `The knee is no higher than about ${at(first)}, the lightest level. To find it, add a lower ${flag}.`,
    above_levels: `${
      mode === "open"
        ? `No backlog showed at ${at(last)}, whose runs gave ${gives(last)}`
        : `Throughput was still rising at ${at(last)}`
    }. To find the knee, add a higher ${flag}.`,
  };
  return no_knee ? reasons[no_knee] : "";
}

function longerRuns(mode: Mode, levels: Level[]): string {
  const most = (read: (level: Level) => number): number => Math.max(...levels.map(read));
  if (mode === "closed") {
    const children = most(({ completed, failed, runs }) => (completed + failed) / runs);
    return `Use --children ${Math.ceil(Math.max(children * ADVISED.longer, most(({ load }) => load) * ADVISED.children))}, or levels that are further apart.`;
  }
  const child = Math.min(...levels.flatMap(({ task_ms }) => task_ms?.p50 ?? [])) / 1_000;
  const seconds = most(arrivalSeconds);
  const advised = Math.ceil(Math.max(child * ADVISED.children, seconds * ADVISED.longer));
  return `A child takes ${figure(child)} s, and they arrived for ${figure(seconds)} s. Use --duration ${advised}.`;
}

const CAUSES: Record<Cause, string> = {
  load: "Load caused it.",
  task: "Load is not the cause: the task, or the model's answer to it, is.",
  any_load: "Load is not the cause: its share did not rise with the load.",
  setup: "Load is not the cause: a key, a quota, a budget or the route is.",
  unknown: "These levels can't tell whether load caused it.",
};

const LIMITS: Record<Bottleneck, (level: Level) => string> = {
  client: ({ busy }) =>
    `the client was the limit, not the endpoint: ${
      busy.worker >= busy.main
        ? `a worker thread was ${percent(busy.worker)} busy. Use more cores, or raise delegation.threads.`
        : `the main thread was ${percent(busy.main)} busy. Split the work among processes.`
    }`,
  simulator: ({ busy }) =>
    `the simulator's own process was the limit: it was ${percent(busy.simulator ?? 0)} busy, so its delays ran long.`,
  machine: ({ busy }) =>
    `this machine was the limit, not the endpoint: its cores were ${percent(busy.machine)} busy, other programs included.`,
  queue: () =>
    "children waited in the client's queue with nothing refused: for a limit in config.yaml, --concurrency, file descriptors, or rate control that was still opening up.",
  endpoint: ({ throttled, requests, failed }) =>
    `the endpoint was the limit: ${
      throttled > 0
        ? `it turned away ${figure((throttled / requests) * 100)}% of requests.`
        : `its answers slowed${failed > 0 ? " or failed" : ""} while the client had time to spare.`
    }`,
};
