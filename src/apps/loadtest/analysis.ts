import { failuresOf, shedsChildren } from "./failures.js";
import { findingsOf } from "./findings.js";
import { bracket, isClearlySlower } from "./knee.js";
import type { Bottleneck, Figures, Level, Mode, Report } from "./report.js";
import { hasRisen, type Share } from "./statistics.js";

/** A thread that is busy for this share of the time has no more to give. */
const SATURATED = 0.85;
/** A thread that waits for a core counts as busy, so a full machine that slows ours shows in them too. */
const CONTENDED = { machine: 0.9, thread: 0.5 };
const QUEUE_SHARE = 0.2;
/** Against the lightest level. A client that works in bursts can make answers seem a little slower, but not a lot. */
const SLOWER = { little: 1.2, lot: 1.5 };

export function analyse(
  mode: Mode,
  measured: readonly Figures[],
  cut_short: Report["cut_short"] = null,
): Pick<Report, "levels" | "knee" | "no_knee" | "failures" | "findings"> {
  const { standings, knee, no_knee } = bracket(mode, measured, cut_short !== null);
  const usual = throttledIn(measured.filter((_, at) => standings[at] === "within"));
  const levels = measured.map((level, at): Level => {
    const standing = standings[at] ?? "unmeasured";
    const heldBack = standing === "over" && (mode === "open" || isClearlySlower(measured, at));
    // An endpoint that turns away the same share of a load that it can carry is not at its limit.
    const isUnusual = usual.count === 0 || hasRisen(usual, throttledIn([level]));
    const refused = (level.throttled > 0 && (heldBack || isUnusual)) || shedsChildren(measured, at);
    const limited_by = bottleneckOf(level, at > 0 ? measured[0] : undefined, { heldBack, refused });
    return { ...level, standing, limited_by };
  });
  const found = { levels, knee, no_knee, failures: failuresOf(measured) };
  return { ...found, findings: findingsOf({ mode, cut_short, ...found }) };
}

function throttledIn(levels: readonly Figures[]): Share {
  const sum = (key: "throttled" | "requests"): number => levels.reduce((total, level) => total + level[key], 0);
  return { count: sum("throttled"), of: sum("requests") };
}

function bottleneckOf(
  level: Figures,
  lightest: Figures | undefined,
  { heldBack, refused }: { heldBack: boolean; refused: boolean },
): Bottleneck | null {
  const { busy, queue_ms, answer_ms, task_ms } = level;
  if (!task_ms || !queue_ms) return null;
  const client = Math.max(busy.main, busy.worker);
  if (client >= SATURATED) return "client";
  if ((busy.simulator ?? 0) >= SATURATED) return "simulator";
  if (refused) return "endpoint";
  if (!heldBack) return null;
  if (busy.machine >= CONTENDED.machine && Math.max(client, busy.simulator ?? 0) >= CONTENDED.thread) return "machine";
  const queued = queue_ms.mean >= QUEUE_SHARE * task_ms.mean;
  if (!lightest?.answer_ms || !answer_ms) return queued ? "queue" : "endpoint";
  const slower = answer_ms.mean / lightest.answer_ms.mean;
  if (slower >= SLOWER.lot) return "endpoint";
  if (client >= CONTENDED.thread) return "client";
  if (queued) return "queue";
  return slower >= SLOWER.little ? "endpoint" : null;
}
