import type { RateLimit, RateLimits } from "../protocol/route.js";
import { ALL_VENDORS } from "./vendors/index.js";
import type { LimitHeaders } from "./vendors/vendor.js";

export type Headers = Record<string, string | string[] | undefined>;

const DECIMAL = /^\d+(\.\d+)?$/;
const HTTP_DATE = /^[A-Z][a-z]+,? .*\d{2}:\d{2}:\d{2}/;
const BODY_DELAY =
  /(?:retryDelay\\?"\s*:\s*\\?"|(?:try again|retry) (?:in|after) )((?:[\d.]{1,20} ?[a-z]{1,12} ?){1,4})/i;
const DURATION_PART = /(\d+(?:\.\d+)?) ?(ms|mil|[hms])/gi;
const UNIT_MS: Record<string, number> = { ms: 1, mil: 1, s: 1_000, m: 60_000, h: 3_600_000 };
const MINUTE_MS = 60_000;
const KINDS = (["requests", "tokens", "inputTokens", "outputTokens"] as const).map((kind) => ({
  kind,
  candidates: ALL_VENDORS.map(({ rateLimits }) => rateLimits?.[kind]).filter((names) => names !== undefined),
}));

/** Reads `12ms`, `6m0s` or `40 seconds`. */
function durationMs(text: string): number | undefined {
  const parts = [...text.toLowerCase().matchAll(DURATION_PART)];
  if (parts.length === 0) return undefined;
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}

/** The wait that a server asks for, in milliseconds, or undefined when it gives none that makes sense. */
export function retryHint(headers: Headers, body: string, nowMs: number): number | undefined {
  const ms = header(headers, "retry-after-ms");
  if (DECIMAL.test(ms)) return Number(ms);
  const after = header(headers, "retry-after");
  if (DECIMAL.test(after)) return Number(after) * 1000;
  // Date.parse alone would read "-3" as a day in 2001.
  if (HTTP_DATE.test(after) && Date.parse(after) > nowMs) return Date.parse(after) - nowMs;
  return durationMs(BODY_DELAY.exec(body)?.[1] ?? "");
}

export function header(headers: Headers, name: string): string {
  const value = headers[name];
  return (Array.isArray(value) ? value[0] : value)?.trim() ?? "";
}

/** The allowances that a response's headers state, if any. */
export function limitsOf(headers: Headers): RateLimits | undefined {
  let limits: RateLimits | undefined;
  for (const { kind, candidates } of KINDS) {
    const stated = firstStated(headers, candidates);
    if (stated) limits = { ...limits, [kind]: stated };
  }
  return limits;
}

function firstStated(headers: Headers, candidates: readonly LimitHeaders[]): RateLimit | undefined {
  for (const names of candidates) {
    if (headers[names[0]] === undefined) continue;
    const [remaining = "", limit = "", reset = ""] = names.map((name) => header(headers, name));
    const limited = DECIMAL.test(limit) && Number(limit) > 0;
    // Azure says -1, or 0 of 0, when it does not know.
    if (!DECIMAL.test(remaining) || (Number(remaining) === 0 && limit !== "" && !limited)) continue;
    // Mistral and xAI state no reset. Their limits are for a minute, and the soonest is that of an even refill.
    const refillMs = Math.ceil(Math.max(0, 1 - Number(remaining) / Number(limit)) * MINUTE_MS);
    const resetMs = reset === "" && limited ? refillMs : untilReset(reset);
    return {
      remaining: Number(remaining),
      ...(limited && { limit: Number(limit) }),
      ...(resetMs !== undefined && { resetMs }),
    };
  }
  return undefined;
}

/** Reads a duration, a number of seconds or an RFC 3339 time. */
function untilReset(text: string): number | undefined {
  if (DECIMAL.test(text)) return Number(text) * 1000;
  if (!/^\d{4}-/.test(text)) return text.startsWith("-") ? undefined : durationMs(text);
  const at = Date.parse(text);
  return Number.isNaN(at) ? undefined : Math.max(0, at - Date.now());
}

export function lowerCased(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}
