import { isThrottle, policyOf } from "../../protocol/error-codes.js";
import { type Cause, type Estimate, endedIn, type Failure, type Figures } from "./report.js";
import { hasRisen, type Share } from "./statistics.js";

/** An overloaded server gives these, and so does a faulty one. Only their share at each level tells which. */
const AMBIGUOUS = new Set([
  ...["server_error", "unreachable", "no_sockets", "connection", "stream_cut", "bad_stream", "bad_response"],
  ...["stalled", "timeout", "empty", "child_crashed"],
]);
const STOPS = new Set(["budget", "max_failures", "stopped", "engine_closed"]);

function shareOf(code: string, levels: readonly Figures[]): Share {
  const errors = levels.flatMap((level) => level.errors).filter((error) => error.code === code);
  return {
    count: errors.reduce((sum, { count }) => sum + count, 0),
    of: levels.reduce((sum, level) => sum + endedIn(level), 0),
  };
}

/** Whether the load of `levels[at]` made children fail with this code. */
function isShed(code: string, levels: readonly Figures[], at: number): boolean {
  const here = shareOf(code, levels.slice(at, at + 1));
  if (isThrottle(code)) return here.count > 0;
  return AMBIGUOUS.has(code) && hasRisen(shareOf(code, levels.slice(0, at)), here);
}

function causeOf(code: string, levels: readonly Figures[]): Cause {
  if (levels.some((_, at) => isShed(code, levels, at))) return "load";
  if (AMBIGUOUS.has(code)) return levels.length > 1 && code !== "unreachable" ? "any_load" : "unknown";
  return STOPS.has(code) || policyOf(code).concerns !== "request" ? "setup" : "task";
}

/** One for each error code of the whole sweep, the commonest first. */
export function failuresOf(levels: readonly Figures[]): Failure[] {
  const errors = levels.flatMap((level) => level.errors);
  const firsts = errors.filter((error, at) => errors.findIndex(({ code }) => code === error.code) === at);
  return firsts
    .map(({ code, message }) => ({ code, count: shareOf(code, levels).count, cause: causeOf(code, levels), message }))
    .sort((a, b) => b.count - a.count);
}

export function shedsChildren(levels: readonly Figures[], at: number): boolean {
  return levels[at]?.errors.some(({ code }) => isShed(code, levels, at)) ?? false;
}

/** The share of children that complete when the load is no obstacle. */
export function completingShare(levels: readonly Figures[]): Estimate {
  const anyway = failuresOf(levels).filter(({ cause }) => cause === "task" || cause === "any_load");
  const count = levels.reduce((sum, level) => sum + endedIn(level), 0);
  const value = 1 - anyway.reduce((sum, failure) => sum + failure.count, 0) / count;
  return { value, error: Math.sqrt((value * (1 - value)) / count), count };
}
