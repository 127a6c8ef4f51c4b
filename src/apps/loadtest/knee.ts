// Brackets the capacity. A level is within it when some level was seen to complete more children a second than it
// asks for, from the first start to the last end: no server can beat its capacity over a whole run, however short.
// A level is over it when its latency shows a backlog. The knee is claimed only when those two bounds are close.
import { completingShare, failuresOf, shedsChildren } from "./failures.js";
import { type Estimate, endedIn, type Figures, type Mode, type NoKnee, type Standing } from "./report.js";
import { doubtOf, marginOf, pooled, STANDARD_ERRORS } from "./statistics.js";

/** Latency that grows by less than this share of the time passing is level. */
const LEVEL_GROWTH = 0.03;
/** How many times as long as a child the arrivals must last, for a backlog to be believed, and for the lack of one. */
const LONG_ENOUGH = { backlog: 2, none: 5 };
/** Against the lighter levels of a closed loop. Under `clearly`, more load still buys nearly its share. */
const SLOWER = { measurably: 1.03, clearly: 1.25 };
/** What a rate limiter is taken to let through at once, on top of its rate. */
const BURST_SECONDS = 1;

export interface Bracket {
  /** For each level. */
  standings: Standing[];
  knee: number | null;
  no_knee: NoKnee | null;
}

/** How long each run's arrivals lasted, in an open loop. */
export const arrivalSeconds = (level: Figures): number => endedIn(level) / level.runs / level.load;

/** Whether a closed loop's runs were so short that most of their time went on emptying. */
const isOneRound = (level: Figures): boolean => endedIn(level) < 2 * level.load * level.runs;

/** Whether a level of a closed loop gives well under its share of what a lighter one gives. */
export function isClearlySlower(levels: readonly Figures[], at: number): boolean {
  return slowdownOf(levels, at).seen >= SLOWER.clearly;
}

export function bracket(mode: Mode, measured: readonly Figures[], isCutShort: boolean): Bracket {
  // Children that a spent budget or a bad key ends at once put no load on the endpoint.
  const blocking = failuresOf(measured).flatMap(({ code, cause }) => (cause === "setup" ? code : []));
  const spoiled = measured.findIndex(
    ({ partial, errors }) => partial || errors.some(({ code }) => blocking.includes(code)),
  );
  const levels = spoiled < 0 ? measured : measured.slice(0, spoiled);
  const known = standingsOf(mode, levels);
  const standings = measured.map((_, at) => known[at] ?? "unmeasured");
  const none = (no_knee: NoKnee): Bracket => ({ standings, knee: null, no_knee });
  if (isCutShort) return none("cut_short");
  if (measured.every(({ completed }) => completed === 0)) return none("failures");

  const over = known.indexOf("over");
  const hasBent = mode === "open" || levels.some((_, at) => isClearlySlower(levels, at) || shedsChildren(levels, at));
  if (over < 0 || !hasBent) {
    if (spoiled >= 0) return none("failures");
    if (known.at(-1) === "too_short") return none("too_short");
    if (mode === "closed" && levels.length === 1) return none("one_level");
    const isHidden = mode === "closed" && levels.some((level, at) => isOneRound(level) || isClearlySlower(levels, at));
    return none(isHidden ? "too_short" : "above_levels");
  }
  const within = known.lastIndexOf("within", over);
  // With two levels between the bounds, the knee could be two levels too low.
  if (over - within > 2) return none("too_short");
  const knee = levels[within];
  if (knee) return { standings, knee: knee.load, no_knee: null };
  return none(known[0] === "too_short" ? "too_short" : "below_levels");
}

function standingsOf(mode: Mode, levels: readonly Figures[]): Standing[] {
  const proofs = proofsOf(levels);
  const isProven = (asked: number, doubt: number): boolean =>
    proofs.some(({ rate, luck }) => asked * (1 + Math.hypot(doubt, luck)) <= rate);
  const completing = completingShare(levels);
  // A saturated level whose children take three times as long has at least three times too many.
  const ceilings = levels.map(({ load }, at) => {
    const { least } = slowdownOf(levels, at);
    return least >= SLOWER.measurably ? load / least : Number.POSITIVE_INFINITY;
  });
  return levels.map((level, at): Standing => {
    if (shedsChildren(levels, at)) return "over";
    if (level.completed === 0) return "unmeasured";
    if (mode === "open") {
      if (isProven(level.load * completing.value, doubtOf(completing))) return "within";
      const standing = openStanding(level);
      // A backlog that a heavier level does not have was chance.
      const isBelied = levels.some((other, place) => place > at && !shedsChildren(levels, place) && !isGrowing(other));
      return standing === "over" && isBelied ? "too_short" : standing;
    }
    // Little's law gives the rate that this many children would make if none of them waited.
    const unhindered = unhinderedIn(levels.slice(0, at + 1));
    const asked = (level.load * (1 - level.failed_time_share) * 1_000) / unhindered.value;
    if (isProven(asked, doubtOf(unhindered))) return "within";
    if (level.load > Math.min(...ceilings)) return "over";
    return isOneRound(level) ? "too_short" : "unproven";
  });
}

function isGrowing({ latency_growth: growth }: Figures): boolean {
  return growth.value - marginOf(growth) > LEVEL_GROWTH;
}

function openStanding(level: Figures): Standing {
  const { latency_growth: growth, first_result_seconds: first, child_ms } = level;
  const seconds = arrivalSeconds(level);
  if (isGrowing(level) && seconds >= LONG_ENOUGH.backlog * first) return "over";
  const isLong = seconds * 1_000 >= LONG_ENOUGH.none * child_ms.value;
  return isLong && growth.value <= LEVEL_GROWTH ? "unproven" : "too_short";
}

/** What each level completed a second, and the share of that which luck with quick answers could explain. */
function proofsOf(levels: readonly Figures[]): { rate: number; luck: number }[] {
  const usual = unhinderedIn(levels);
  const variation = doubtOf(usual) * Math.sqrt(usual.count);
  const burst = levels.some(({ throttled }) => throttled > 0) ? BURST_SECONDS : 0;
  return levels.map(({ sustained_per_second, run_seconds, completed, failed_time_share }) => ({
    rate: (sustained_per_second * run_seconds) / (run_seconds + burst),
    luck: Math.hypot(variation, STANDARD_ERRORS * Math.sqrt(failed_time_share)) / Math.sqrt(completed),
  }));
}

/** The time of a child that waits for nothing: the mean of the lightest levels, up to the first that is slower. */
function unhinderedIn(levels: readonly Figures[]): Estimate {
  const means: Estimate[] = [];
  for (const { child_ms } of levels.filter(({ completed }) => completed > 0)) {
    if (means.length > 0 && ratioOf(child_ms, pooled(means)).least > 1) break;
    means.push(child_ms);
  }
  return pooled(means);
}

/** How many times as long a level's children took as those of the lighter levels. Not a number for the lightest. */
function slowdownOf(levels: readonly Figures[], at: number): { seen: number; least: number } {
  return ratioOf(levels[at]?.child_ms ?? pooled([]), unhinderedIn(levels.slice(0, at)));
}

function ratioOf(one: Estimate, other: Estimate): { seen: number; least: number } {
  const seen = one.value / other.value;
  return { seen, least: seen / (1 + Math.hypot(doubtOf(one), doubtOf(other))) };
}
