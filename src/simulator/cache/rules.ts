// The vendors' published rules for caching a prompt's prefix. Places in a prompt are counted in characters.
import { objectOf, textOf } from "../../protocol/json.js";
import { CHARS_PER_TOKEN } from "../history.js";
import type { SimRequest } from "../script.js";
import type { Block } from "./blocks.js";

export interface Lifetime {
  ms: number;
  /** What a written token costs, as a share of the price of input. */
  share: number;
}

/** What one request may read from the cache, and what it writes. Both lists are in the prompt's order. */
export interface Plan {
  minTokens: number;
  lookups: number[];
  writes: { end: number; lifetime: Lifetime }[];
  /** Set where each machine has a cache of its own, and takes only this many requests a minute. */
  machinePerMinute?: number;
}

export const MINUTE_MS = 60_000;
export const FREE_WRITE: Lifetime = { ms: 5 * MINUTE_MS, share: 1 };
const FIVE_MINUTES: Lifetime = { ms: 5 * MINUTE_MS, share: 1.25 };
export const ONE_HOUR: Lifetime = { ms: 60 * MINUTE_MS, share: 2 };
const HALF_HOUR: Lifetime = { ms: 30 * MINUTE_MS, share: 1.25 };
const TWELVE_HOURS: Lifetime = { ms: 720 * MINUTE_MS, share: 2.5 };

const MIN_TOKENS = 1_024;
const CLAUDE_MIN_TOKENS: [RegExp, number][] = [
  [/claude-((opus|fable|mythos)-5|(sonnet|haiku)-5.5)/, 512],
  [/claude-(opus-4.7|3.5-haiku|mythos-preview)/, 2_048],
  [/claude-(haiku-4.5|opus-4.[56])/, 4_096],
];
/** How many blocks or messages before a mark are also looked up. */
const LOOKBACK = 20;
const MAX_WRITES = 4;
const MAX_KEY_CHARS = 64;
const MACHINE_PER_MINUTE = 15;
const WITH_BREAKPOINTS = /gpt-(5\.[6-9]|[6-9])/;

type Placed = Block & { end: number };

export function planOf(request: SimRequest, blocks: readonly Block[]): Plan {
  let end = 0;
  const placed = blocks.map((block) => {
    end += block.text.length;
    return { ...block, end };
  });
  if (request.protocol === "anthropic_messages" || request.model.includes("claude")) return byMarks(request, placed);
  return WITH_BREAKPOINTS.test(request.model) ? byBreakpoints(request, placed) : byIntervals(request, end);
}

/** Why OpenAI would answer 400 to what a request says of the cache, or null. */
export function cacheObjection({ model, body, raw }: SimRequest): string | null {
  if (textOf(body.prompt_cache_key).length > MAX_KEY_CHARS) {
    return `Invalid 'prompt_cache_key': string too long. Expected a string with maximum length ${MAX_KEY_CHARS}.`;
  }
  const field = WITH_BREAKPOINTS.test(model) ? undefined : /"(prompt_cache_(?:breakpoint|options))":/.exec(raw)?.[1];
  return field ? `${field} is not supported on this model.` : null;
}

/** Claude writes only at marks. One on the request itself stands on its last block. */
function byMarks({ model, body }: SimRequest, blocks: readonly Placed[]): Plan {
  const marks = blocks.flatMap(({ control, end }, at) => {
    const mark = control ?? (at === blocks.length - 1 ? body.cache_control : null);
    return mark ? [{ at, end, lifetime: objectOf(mark).ttl === "1h" ? ONE_HOUR : FIVE_MINUTES }] : [];
  });
  const near = blocks.filter((_, place) => marks.some(({ at }) => place <= at && place > at - LOOKBACK));
  const minTokens = CLAUDE_MIN_TOKENS.find(([names]) => names.test(model))?.[1] ?? MIN_TOKENS;
  return { minTokens, lookups: near.map(({ end }) => end), writes: marks };
}

/** From GPT-5.6, OpenAI writes at explicit breakpoints and, unless told not to, at the end of the latest message. */
function byBreakpoints({ body }: SimRequest, blocks: readonly Placed[]): Plan {
  const { mode, ttl } = objectOf(body.prompt_cache_options);
  const endings = mode === "explicit" ? [] : blocks.filter(({ ends }) => ends !== null && ends !== "assistant");
  const among = (some: readonly Placed[]): Placed[] => blocks.filter((one) => one.breakpoint || some.includes(one));
  const writes = among(endings.slice(-1))
    .slice(-MAX_WRITES)
    .map(({ end, breakpoint }) => ({ end, lifetime: (breakpoint?.ttl ?? ttl) === "12h" ? TWELVE_HOURS : HALF_HOUR }));
  return { minTokens: MIN_TOKENS, lookups: among(endings.slice(-LOOKBACK - 1)).map(({ end }) => end), writes };
}

/** OpenAI's earlier models write at regular intervals, for nothing. */
function byIntervals({ model }: SimRequest, chars: number): Plan {
  const step = (model.includes("gpt-5.5") ? 2_048 : 128) * CHARS_PER_TOKEN;
  const lookups = Array.from({ length: Math.floor(chars / step) }, (_, at) => (at + 1) * step);
  const writes = lookups.map((end) => ({ end, lifetime: FREE_WRITE }));
  return { minTokens: MIN_TOKENS, lookups, writes, machinePerMinute: MACHINE_PER_MINUTE };
}
