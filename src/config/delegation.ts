import { deepFreeze, type JsonObject } from "../protocol/json.js";
import { nearestName } from "../protocol/nearest.js";
import { SECTION_ROUTE_KEYS } from "../protocol/route.js";
import { keysOf, readFields, type Values } from "../protocol/schema.js";
import type { BudgetLimits } from "../protocol/task.js";
import { type Accept, readAccept, readEscalation } from "./accept.js";
import { HERMES_DELEGATION_KEYS } from "./hermes.js";
import { readFallbacks } from "./models.js";
import { DEFAULT_ROUTE_KEYS } from "./route-option.js";
import { EFFORT_FIX, readEffort, readOverrides, readRouteSpec } from "./route-spec.js";
import type { Section } from "./section.js";
import { count, flag, number, setting } from "./setting.js";

const TOOLSETS = ["read", "write", "terminal"];

const BUDGET = {
  /** The most tokens that one delegation and its descendants may use. */
  maxTokens: count("max_tokens", 0, undefined),
  /** The most that they may cost, in US dollars. */
  maxCostUsd: number("max_cost_usd", 0, undefined),
  /** The most tasks that they may start. */
  maxTasks: count("max_tasks", 0, undefined),
  /** No more tasks start once this many have failed in one run. */
  maxFailures: count("max_failures", 1, undefined),
};

/** The `delegation` section, apart from the keys that decide where a task runs. `npm run docs` publishes the comments. */
const DELEGATION = {
  /** How many children run at once in the whole engine. The rest wait in a queue. */
  maxConcurrentChildren: count("max_concurrent_children", 1, 10),
  /** How many levels of children there may be. */
  maxSpawnDepth: setting("max_spawn_depth", (section, key) => section.count(key, 0) || 1, 1),
  /** If this is false, no child may delegate. */
  orchestratorEnabled: flag("orchestrator_enabled", true),
  /** The most turns that one child may take. */
  maxIterations: count("max_iterations", 1, 250),
  /** How often a failed request is sent again. */
  maxRetries: count("max_retries", 0, 3),
  /** The most tokens in one reply of the model. */
  maxOutputTokens: count("max_output_tokens", 1, undefined),
  /** How long a child may go without progress. 0 is no limit. */
  childTimeoutSeconds: number("child_timeout_seconds", 0, 600),
  /** With `auto`, the server is asked to enforce output schemas. With `prompt`, they are only in the prompt. */
  structuredOutput: setting("structured_output", readStructuredOutput, "auto"),
  /** Whether each background task without a `group` is a unit of its own. */
  independentCompletions: flag("independent_completions", false),
  /** How much of one answer a parent model is shown. 0 is no limit. The store keeps all of it. */
  maxSummaryChars: count("max_summary_chars", 0, 24_000),
  /** The children's [tools](docs/reference/tools.md): `read`, `write`, `terminal` and the names of MCP servers. */
  toolsets: setting("toolsets", (section, key) => section.names(key) ?? ["read"], ["read"]),
  /** Whether each child gets a Git [worktree](docs/reference/worktrees.md). */
  worktreeIsolation: flag("worktree_isolation", false),
  /** A command that prepares each new worktree. */
  worktreeSetup: setting("worktree_setup", (section, key) => section.text(key), ""),
  /** The folder that holds the worktrees. */
  worktreeRoot: setting("worktree_root", (section, key) => section.text(key), ""),
  /** The limits on what each delegation may spend. */
  budget: setting("budget", readBudget, {}),
  /** Whether tasks [reuse](docs/reference/reuse.md) earlier answers that are still good. */
  reuse: flag("reuse", false),
  /** Whether requests go through the provider's [batch API](docs/reference/batch.md). */
  batch: flag("batch", false),
  /** The [checks](docs/reference/checks.md) that each top-level answer must pass. */
  accept: setting("accept", readConfiguredAccept, {}),
  /** The routes on which a failed task starts again. */
  escalateTo: setting("escalate_to", (section, key) => readEscalation(section, key) ?? [], []),
  /** How many threads run children: by default one less than the cores, up to 4. It is read only at the start. */
  threads: count("threads", 1, undefined),
};

export const DELEGATION_DEFAULTS: Readonly<JsonObject> = {
  backend: "default",
  backends: {},
  ...Object.fromEntries(SECTION_ROUTE_KEYS.map((key) => [key, ""])),
  request_overrides: {},
  fallback_providers: null,
  ...Object.fromEntries(Object.values(DELEGATION).map(({ key, written }) => [key, written])),
};
export const BUDGET_KEYS = keysOf(BUDGET);

export type DelegationConfig = ReturnType<typeof readDefaultRoute> & Values<typeof DELEGATION>;

export function readDelegation(
  section: Section,
  mcpServers: string[],
  warn: (message: string) => void,
): DelegationConfig {
  section.warnOfStrays([...Object.keys(DELEGATION_DEFAULTS), ...DEFAULT_ROUTE_KEYS], warn, HERMES_DELEGATION_KEYS);
  if (readEffort(section, "reasoning_effort") === null) {
    warn(section.say("reasoning_effort", `is not a level, so the parent's applies. ${EFFORT_FIX}`));
  }
  const delegation = { ...readFields(section, DELEGATION), ...readDefaultRoute(section) };
  return { ...delegation, toolsets: usableToolsets(section, delegation.toolsets, mcpServers, warn) };
}

/** A config that also serves Hermes may name its toolsets. `file` has a match here, and the others are left out. */
function usableToolsets(
  section: Section,
  written: string[],
  mcpServers: string[],
  warn: (message: string) => void,
): string[] {
  const known = [...TOOLSETS, ...mcpServers];
  const names = new Set(
    written.flatMap((name) => (name === "file" && !known.includes(name) ? ["read", "write"] : name)),
  );
  const usable = [...names].filter((name) => nearestName(name, known) !== undefined);
  checkToolsets(section, usable, mcpServers);
  for (const name of [...names].filter((name) => !usable.includes(name))) {
    warn(
      section.say(
        "toolsets",
        `names "${name}", which is not a toolset here, and is left out. There are ${known.join(", ")}.`,
      ),
    );
  }
  return usable;
}

/** The settings that decide where a task runs. */
export function readDefaultRoute(section: Section) {
  const overrides = readOverrides(section.section("request_overrides"));
  const route = readRouteSpec(section);
  const backend = section.text("backend")?.toLowerCase() ?? "default";
  const written = Object.fromEntries(Object.entries(section.data).filter(([, value]) => (value ?? null) !== null));
  return {
    backend,
    route,
    overrides,
    fallbacks: readFallbacks(section, "fallback_providers"),
    effort: readEffort(section, "reasoning_effort") ?? undefined,
    /** The section with its defaults filled in, as providers are given it. */
    section: deepFreeze<JsonObject>(
      structuredClone({ ...DELEGATION_DEFAULTS, ...written, backend, api_key: route.apiKey ?? "" }),
    ),
  };
}

export function checkToolsets(section: Section, toolsets: string[], mcpServers: string[]): void {
  const known = [...TOOLSETS, ...mcpServers];
  for (const name of toolsets.filter((name) => !known.includes(name))) {
    section.fail("toolsets", `names "${name}", which is not a toolset. Use ${known.join(", ")}, or none at all.`);
  }
}

function readStructuredOutput(section: Section, key: string): "auto" | "prompt" {
  const mode = section.text(key)?.toLowerCase() ?? "auto";
  return mode === "auto" || mode === "prompt" ? mode : section.fail(key, "must be auto or prompt.");
}

/** Plugins are given a copy of the section, which a function can't be part of. */
function readConfiguredAccept(section: Section, key: string): Accept {
  const accept = readAccept(section, key);
  if (accept.check) section.section(key).fail("check", "is a function, which only a call's options can give.");
  return accept;
}

/** A misspelt limit is an error, as passing it over would spend without one. */
export function readBudget(holder: Section, key: string): BudgetLimits {
  const section = holder.section(key);
  section.refuseStrays(BUDGET_KEYS, "a limit");
  return readFields(section, BUDGET);
}
