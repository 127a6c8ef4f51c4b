import type { CheckFunction } from "../protocol/accept.js";
import { defined, isObject, type JsonObject, kindOf } from "../protocol/json.js";
import { keysOf, readFields, type Values } from "../protocol/schema.js";
import { readRouteOption } from "./route-option.js";
import type { Section } from "./section.js";
import { count, number, setting } from "./setting.js";

const MAX_RETRIES = 100;
const MAX_ESCALATIONS = 16;
const MAX_TEXT_CHARS = 30_000;

const ACCEPT = {
  command: setting("command", readText),
  check: setting("check", readCheck),
  retries: count("retries", 0, undefined),
  timeoutSeconds: number("timeout_seconds", 0, undefined),
};

/** The checks of a call. It has only what was set, so that one can be laid over another key by key. */
export type Accept = Partial<Values<typeof ACCEPT>> & { rubric?: string; judgeRoute?: JsonObject };

/** A misspelt key is an error, as passing it over would accept answers unchecked. */
export function readAccept(holder: Section, key: string): Accept {
  const section = holder.section(key);
  section.refuseStrays([...keysOf(ACCEPT), "judge"], "a key of accept");
  const accept: Accept = { ...readFields(section, ACCEPT), ...readJudge(section) };
  if ((accept.retries ?? 0) > MAX_RETRIES) section.fail("retries", `must be at most ${MAX_RETRIES}.`);
  return defined(accept);
}

export function readEscalation(holder: Section, key: string): JsonObject[] | undefined {
  const given = holder.value(key);
  if (given === undefined) return undefined;
  const items = Array.isArray(given) ? given : [given];
  if (items.length > MAX_ESCALATIONS) holder.fail(key, `must have at most ${MAX_ESCALATIONS} routes.`);
  return holder
    .with(key, items.map(spelledOut))
    .sections(key)
    ?.map((route) => readOwnRoute(route));
}

function readJudge(accept: Section): Accept {
  if (!isObject(accept.value("judge"))) return { rubric: readText(accept, "judge") };
  const judge = accept.section("judge");
  judge.refuseStrays(["rubric", "route"], "a key of a judge");
  const route = judge.value("route");
  return {
    rubric: readText(judge, "rubric"),
    judgeRoute: route === undefined ? undefined : readOwnRoute(judge.with("route", spelledOut(route)).section("route")),
  };
}

/** A model's name alone stands for a route. */
function spelledOut(route: unknown): unknown {
  return typeof route === "string" ? { model: route } : route;
}

function readOwnRoute(section: Section): JsonObject {
  const route = readRouteOption(section);
  return Object.keys(route).length > 0 ? route : section.fail("model", "is missing or blank. Give a model's name.");
}

function readText(section: Section, key: string): string | undefined {
  // A blank that came from an unset variable must not turn a check off.
  if (typeof section.data[key] === "string" && section.value(key) === undefined) {
    section.fail(key, "is blank. Fill it in, or leave it out.");
  }
  const text = section.text(key);
  if (text && text.length > MAX_TEXT_CHARS) section.fail(key, `must be at most ${MAX_TEXT_CHARS} characters.`);
  return text;
}

function readCheck(section: Section, key: string): CheckFunction | undefined {
  const check = section.value(key);
  if (check === undefined || isFunction(check)) return check;
  return section.fail(key, `must be a function, not ${kindOf(check)}. For a shell command, use command.`);
}

function isFunction(value: unknown): value is CheckFunction {
  return typeof value === "function";
}
