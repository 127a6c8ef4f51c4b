import type { Terms } from "../../actors/setups.js";
import { type CallSettings, configFor, readCallSettings, storedSettings } from "../../config/call-options.js";
import type { Config } from "../../config/config.js";
import { overlay } from "../../config/overlay.js";
import type { CheckFunction } from "../../protocol/accept.js";
import type { ChildSettings } from "../../protocol/child.js";
import { digestOf } from "../../protocol/digest.js";
import { RetinueError } from "../../protocol/errors.js";
import { defined, isObject, type JsonObject, kindOf, objectOf } from "../../protocol/json.js";
import { remembered } from "../../protocol/remembered.js";
import type { ResolvedRoute } from "../../protocol/route.js";
import { type CallRouting, checkedRouting, routesOf } from "../../protocol/routing.js";
import type { Task } from "../../protocol/task.js";
import { excerpt } from "../../protocol/text.js";
import type { Plan } from "../../store/records.js";
import { CommandTemplate } from "../../tasks/checks/command-template.js";
import type { Parts } from "../calls.js";
import { toolSettings } from "../plan.js";
import { termsFor, vettedRouting } from "../setups.js";

const OPTIONS = ["route", "toolsets", "accept", "escalateTo", "stage"];
const MAX_STAGE_CHARS = 200;
const MAX_REMEMBERED = 10_000;

/** What the `agent` calls with equal options share. */
export interface Variant {
  /** What these options add to a call's key. Credentials play no part in it, and nor does `escalateTo`. */
  keyPart(task: Task): unknown[];
  /** Opened only once one of its tasks is to run. It throws or rejects when the options can't be used. */
  open(): CallRouting | Promise<CallRouting>;
}

export interface VariantParts extends Pick<Parts, "secrets" | "hostTools" | "fleet"> {
  plan: Plan;
  /** The workflow's own. */
  options: CallSettings;
  config: Config;
  routingFor(config: Config): CallRouting;
  /** The `check` function of a task that has not ended. */
  checkOf(index: number): CheckFunction | undefined;
}

/** Reads the options of a workflow's `agent` calls, and keeps what each route that they lead to is run under. */
export class Variants {
  readonly #parts: VariantParts;
  readonly #variants = new Map<string, Variant>();
  readonly #routings = new Map<string, CallRouting>();
  readonly #settings = new Map<string, Promise<ChildSettings>>();
  readonly #terms = new WeakMap<ResolvedRoute, Terms>();

  constructor(parts: VariantParts) {
    this.#parts = parts;
  }

  readonly termsOf = (route: ResolvedRoute): Terms => {
    const terms = this.#terms.get(route);
    if (!terms) throw new Error("the route belongs to no agent call");
    return terms;
  };

  /** Throws for an option that is unknown or wrong. */
  read(given: unknown = {}): { variant: Variant; stage: string | undefined; check: CheckFunction | undefined } {
    if (!isObject(given))
      throw new RetinueError("bad_input", `agent's options must be an object, not ${kindOf(given)}.`);
    const { stage, ...options } = given;
    if (stage !== undefined && (typeof stage !== "string" || stage.length > MAX_STAGE_CHARS)) {
      throw new RetinueError("bad_input", `stage must be text of at most ${MAX_STAGE_CHARS} characters.`);
    }
    const { check } = objectOf(options.accept);
    // A function that is written inline is a new one for each call, with the same text.
    const name = JSON.stringify(options) + (isCheck(check) ? check : "");
    if (this.#variants.size >= MAX_REMEMBERED) this.#variants.clear();
    const variant = remembered(this.#variants, name, () => this.#variantOf(options));
    return { variant, stage: stage || undefined, check: isCheck(check) ? check : undefined };
  }

  #variantOf(given: JsonObject): Variant {
    const stray = Object.keys(given).find((key) => !OPTIONS.includes(key) && given[key] !== undefined);
    if (stray !== undefined) {
      throw new RetinueError(
        "bad_input",
        `agent has no option "${excerpt(stray, 80)}". It takes ${OPTIONS.join(", ")}. A field of the task, such as output_schema, goes beside its goal.`,
      );
    }
    const own = readCallSettings(defined(given), [], () => {});
    const { check, command } = own.accept ?? {};
    const { route, toolsets, accept } = storedSettings(own, this.#parts.secrets);
    const digest = digestOf(JSON.stringify([route, toolsets, { ...accept, timeoutSeconds: undefined }, `${check}`]));
    const template = command === undefined ? undefined : new CommandTemplate(command);
    let routing: ReturnType<Variant["open"]> | undefined;
    const open = (): ReturnType<Variant["open"]> => {
      routing ??= this.#open(own).then((opened) => {
        routing = opened;
        return opened;
      });
      return routing;
    };
    return { keyPart: (task) => [digest, template?.variables(task)], open };
  }

  async #open(own: CallSettings): Promise<CallRouting> {
    const { plan, options, secrets, fleet, routingFor } = this.#parts;
    const route = own.route ? overlay(options.route ?? {}, own.route) : options.route;
    const config = configFor(this.#parts.config, defined({ route, toolsets: own.toolsets }));
    const settings = own.toolsets
      ? await remembered(this.#settings, String(own.toolsets), () => this.#settingsUnder(config))
      : plan.settings;
    const accept = {
      ...options.accept,
      ...own.accept,
      ...(own.accept?.check && { check: this.#ownCheck(own.accept.check) }),
    };
    const terms = termsFor(
      settings,
      { route, accept, escalateTo: own.escalateTo ?? options.escalateTo },
      config,
      secrets,
    );

    if (this.#routings.size >= MAX_REMEMBERED) this.#routings.clear();
    const shared = remembered(this.#routings, JSON.stringify(route ?? null), () => routingFor(config));
    // Terms are found by their route, so each variant has its own copies.
    const copies = new WeakMap<ResolvedRoute, ResolvedRoute>();
    const copying = checkedRouting(shared, (routed) =>
      "route" in routed ? { ...routed, route: remembered(copies, routed.route, () => ({ ...routed.route })) } : routed,
    );
    const vetted = vettedRouting(copying, terms, plan.budget, fleet);
    await vetted.ready;
    return checkedRouting(vetted, (routed) => {
      if ("route" in routed) for (const each of routesOf(routed)) this.#terms.set(each, terms);
      return routed;
    });
  }

  async #settingsUnder(config: Config): Promise<ChildSettings> {
    const { plan, secrets, hostTools } = this.#parts;
    const tools = toolSettings(config, plan.settings, secrets);
    const hosted = await hostTools.definitions(tools.mcpServers, config);
    return { ...plan.settings, instructions: undefined, terminal: undefined, ...tools, hostTools: hosted };
  }

  /** Calls each task's own function. It reads as `first` does, as a check is known by its text. */
  #ownCheck(first: CheckFunction): CheckFunction {
    const check: CheckFunction = (entry, context) => (this.#parts.checkOf(entry.task_index) ?? first)(entry, context);
    return Object.assign(check, { toString: () => String(first) });
  }
}

function isCheck(value: unknown): value is CheckFunction {
  return typeof value === "function";
}
