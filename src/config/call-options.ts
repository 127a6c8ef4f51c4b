import type { AcceptInput } from "../protocol/accept.js";
import { defined, isObject, type JsonObject } from "../protocol/json.js";
import { nearestHint, nearestName } from "../protocol/nearest.js";
import type { RouteOption } from "../protocol/route.js";
import { keysOf, readFields, type Values } from "../protocol/schema.js";
import { MASK, type Secrets } from "../protocol/secrets.js";
import type { BudgetInput } from "../protocol/task.js";
import { excerpt } from "../protocol/text.js";
import { readAccept, readEscalation } from "./accept.js";
import type { Config } from "./config.js";
import { BUDGET_KEYS, checkToolsets, readBudget, readDefaultRoute } from "./delegation.js";
import { overlay } from "./overlay.js";
import { DEFAULT_ROUTE_KEYS, readRouteOption } from "./route-option.js";
import { Section } from "./section.js";
import { type Setting, setting } from "./setting.js";
import { readTerminal } from "./terminal.js";

/** What a program sets for one call and its descendants. A model's arguments can't set these. */
export interface CallSettingsInput<Output = unknown> {
  /** Laid over `delegation.budget`, or on a resume over the call's own. */
  budget?: BudgetInput;
  /** The default route, laid over the same keys of `delegation`. On a resume, the tasks are routed afresh. */
  route?: RouteOption;
  /** The children's tools, in place of `delegation.toolsets`. A resumed call keeps those that it began with. */
  toolsets?: readonly string[];
  /** Laid over `delegation.accept` key by key, or on a resume over the call's own. */
  accept?: AcceptInput<Output>;
  /** Where a task that fails starts afresh, in order. A model's name alone keeps the task's endpoint. */
  escalateTo?: string | RouteOption | readonly (string | RouteOption)[];
  /** Whether a task takes the answer of an equal one that completed before, if nothing that it read has changed. */
  reuse?: boolean;
  /** Whether requests go through the endpoint's batch API, at half the price, and take up to a day. */
  batch?: boolean;
  /** Whether each child works in a Git worktree of its own. A resumed call stays as it began. */
  worktrees?: boolean;
  /** A command that is run once in each new worktree, such as `npm ci`. It turns `worktrees` on, unless that is false. */
  worktreeSetup?: string;
}

/** But for `route`, `budget` and `accept`, which are merged, an option takes the place of its namesake in `DelegationConfig`. */
const CALL_SETTINGS = {
  budget: setting("budget", (options, key) => defined(readBudget(options, key))),
  route: setting(
    "route",
    ifGiven((options, key) => readRouteOption(options.section(key))),
  ),
  toolsets: setting("toolsets", (options, key) => options.names(key)),
  accept: setting("accept", ifGiven(readAccept)),
  escalateTo: setting("escalateTo", readEscalation),
  reuse: setting("reuse", (options, key) => options.flag(key)),
  batch: setting("batch", (options, key) => options.flag(key)),
  worktrees: setting("worktrees", (options, key) => options.flag(key)),
  worktreeSetup: setting("worktreeSetup", (options, key) => options.text(key)),
} satisfies Record<keyof CallSettingsInput, Setting<unknown>>;

/** A call's options, checked. */
export type CallSettings = Partial<Values<typeof CALL_SETTINGS>>;

const optionsSection = (data: JsonObject): Section => new Section(data, () => "The options");

/** `others` are the method's own options, which are not stored. An unknown option is passed over with a warning. */
export function readCallSettings(given: object, others: string[], warn: (message: string) => void): CallSettings {
  const options = optionsSection({ ...given });
  const known = [...keysOf(CALL_SETTINGS), ...others];
  for (const stray of options.strayKeys(known).map((key) => excerpt(key, 80))) {
    const nearest = nearestName(stray, [...known, ...DEFAULT_ROUTE_KEYS, ...BUDGET_KEYS]);
    const within = nearest && BUDGET_KEYS.includes(nearest) ? "budget" : "route";
    const place = !nearest || known.includes(nearest) ? nearest : `${within}: {${nearest}}`;
    warn(options.say(stray, `is not an option, and is ignored.${nearestHint(place)}`));
  }
  return defined(readFields(options, CALL_SETTINGS));
}

function ifGiven<Value>(read: Setting<Value>["read"]): Setting<Value | undefined>["read"] {
  return (options, key) => (options.value(key) === undefined ? undefined : read(options, key));
}

/** The config as one call sees it. */
export function configFor(base: Config, { route, budget, accept, worktrees, ...others }: CallSettings): Config {
  const { root, env, mcpServers } = base;
  const limits = { ...base.delegation.budget, ...budget };
  const delegation = {
    ...base.delegation,
    ...others,
    worktreeIsolation: worktrees ?? (others.worktreeSetup !== undefined || base.delegation.worktreeIsolation),
    budget: limits,
    accept: { ...base.delegation.accept, ...accept },
  };
  if (route)
    Object.assign(delegation, readDefaultRoute(optionsSection(overlay(root.section("delegation").data, route))));
  if (!others.toolsets) return { ...base, base, delegation };
  checkToolsets(optionsSection({}), others.toolsets, [...mcpServers.keys()]);
  return { ...base, base, delegation, terminal: others.toolsets.includes("terminal") ? readTerminal(root, env) : null };
}

/** The settings as they are stored. Functions are masked, and so are keys and headers, unless they only name a variable. */
export function storedSettings(settings: CallSettings, secrets: Secrets): CallSettings {
  const mask = (value: unknown): unknown => (/^(\s*|(Bearer )?\$\{\w+\})$/.test(String(value ?? "")) ? value : MASK);
  const hide = (key: string, value: unknown): unknown => {
    if (typeof value === "function") return MASK;
    if (/^api_?key$/i.test(key)) {
      // The key may stand in an address too.
      if (mask(value) === MASK) secrets.add(String(value).trim());
      return mask(value);
    }
    if (!key.endsWith("headers") || !isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, text]) => [name, mask(text)]));
  };
  return JSON.parse(secrets.stringify(JSON.parse(JSON.stringify(settings, hide))));
}

/** Whether a stored option lacks something. */
export function isMasked(option: unknown): boolean {
  return option !== undefined && JSON.stringify(option)?.includes(MASK) === true;
}
