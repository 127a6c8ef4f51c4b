import type { JsonObject } from "../protocol/json.js";
import { API_MODES, type ApiMode, EFFORTS, type Tier } from "../protocol/route.js";
import type { Section } from "./section.js";

/** A model and its endpoint as written anywhere: `model`, `delegation`, a provider, a plugin's route or a fallback. */
export interface RouteSpec {
  model?: string;
  provider?: string;
  /** May hold `${VAR}`. */
  baseUrl?: string;
  /** May hold `${VAR}`, which is also how `key_env` is kept. */
  apiKey?: string;
  apiMode?: ApiMode;
  /** Only the `model` section has these. Values may hold `${VAR}`. */
  headers?: Record<string, string>;
  /** A Hermes setting that we lack, as a message. It is an error only when this route is used. */
  unsupported?: string;
}

/** The spellings of each setting. The first that is set counts. */
export const URL_KEYS = ["base_url", "baseUrl", "url", "api"] as const;
export const MODE_KEYS = ["api_mode", "apiMode", "transport"] as const;
const INLINE_KEY_KEYS = ["api_key", "apiKey"] as const;
const KEY_VARIABLE_KEYS = ["key_env", "api_key_env", "keyEnv"] as const;
export const KEY_KEYS = [...INLINE_KEY_KEYS, ...KEY_VARIABLE_KEYS];

const MODE_ALIASES: [RegExp, ApiMode][] = [
  [/^(chat_?completions|openai|openai_chat)$/, "chat_completions"],
  [/^(codex_|openai_)?responses$/, "codex_responses"],
  [/^(anthropic|messages|anthropic_messages)$/, "anthropic_messages"],
];

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

export function readRouteSpec(section: Section, modelKey = "model"): RouteSpec {
  const provider = section.text("provider")?.toLowerCase();
  const modeKey = section.spelling(...MODE_KEYS);
  const foreign = /^(bedrock|codex.app.server)/i.test(section.text(modeKey) ?? "");
  return {
    model: section.text(modelKey),
    provider: provider === "auto" ? undefined : provider,
    baseUrl: readBaseUrl(section),
    apiKey: readKey(section),
    ...(foreign
      ? { unsupported: section.say(modeKey, `is not supported. Use one of ${API_MODES.join(", ")}.`) }
      : { apiMode: readApiMode(section, modeKey) }),
    ...(section.value("key_cmd") !== undefined &&
      readKey(section) === undefined && {
        unsupported: section.say("key_cmd", "works only under providers.<name>. Move it there, or use key_env."),
      }),
  };
}

/** Whether the route says where its model is served. One that doesn't uses its parent's endpoint. */
export function namesEndpoint({ provider, baseUrl }: RouteSpec): boolean {
  return provider !== undefined || baseUrl !== undefined;
}

/** What is wrong with a base URL, as the end of a sentence about it. */
export function urlFault(url: string): string | undefined {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol)) {
    return "must start with http:// or https://, as in http://127.0.0.1:8080/v1.";
  }
  if (parsed.username || parsed.password) return "must not hold a user name or password. Give the key with key_env.";
  return undefined;
}

export function sameOrigin(a: unknown, b: unknown): boolean {
  if (typeof a !== "string" || typeof b !== "string" || !URL.canParse(a) || !URL.canParse(b)) return false;
  return new URL(a).origin === new URL(b).origin;
}

function readBaseUrl(section: Section): string | undefined {
  const key = section.spelling(...URL_KEYS);
  const url = section.text(key);
  const fault = url === undefined || url.includes("${") ? undefined : urlFault(url);
  return fault ? section.fail(key, fault) : url;
}

function readKey(section: Section): string | undefined {
  const key = section.spelling(...KEY_VARIABLE_KEYS);
  const name = section.text(key);
  if (name !== undefined && !VARIABLE_NAME.test(name)) {
    section.fail(key, "must be the name of a variable, such as MY_KEY, and not the key itself.");
  }
  return section.text(section.spelling(...INLINE_KEY_KEYS)) ?? (name && `\${${name}}`);
}

function readApiMode(section: Section, key: string): ApiMode | undefined {
  const word = section.text(key)?.toLowerCase().replaceAll("-", "_");
  if (word === undefined) return undefined;
  const [, mode] = MODE_ALIASES.find(([spellings]) => spellings.test(word)) ?? [];
  return mode ?? section.fail(key, `must be one of ${API_MODES.join(", ")}.`);
}

export const EFFORT_FIX = `Use one of ${EFFORTS.join(", ")}.`;

/** The level, undefined when unset, or null when it is not one that we know. `{effort}` passes any level through. */
export function readEffort(section: Section, key: string): string | undefined | null {
  const value = section.value(key);
  if (value === undefined) return undefined;
  if (typeof value === "object" && !Array.isArray(value)) {
    const custom = section.section(key);
    return custom.flag("enabled") === false ? "none" : custom.text("effort");
  }
  const word = String(value).trim().toLowerCase();
  if (word === "false" || word === "disabled" || word === "off") return "none";
  return EFFORTS.find((effort) => effort === word) ?? null;
}

const TIER_WORDS: [RegExp, Tier][] = [
  [/^(normal|default|standard|off|none)$/i, "normal"],
  [/^(fast|priority|on)$/i, "fast"],
  [/^ultra(fast)?$/i, "ultrafast"],
];

export function tierOf(word: string): Tier | undefined {
  return TIER_WORDS.find(([words]) => words.test(word))?.[1];
}

export function readTier(section: Section): Tier | null {
  const word = section.text("service_tier");
  return word === undefined
    ? null
    : (tierOf(word) ?? section.fail("service_tier", "must be normal, fast or ultrafast."));
}

/** `request_overrides`: top-level keys and `extra_body` go into the body, `extra_headers` into the headers. */
export interface Overrides {
  body: JsonObject;
  headers: Record<string, string>;
}

export function readOverrides(section: Section): Overrides {
  const { extra_body: _body, extra_headers: _headers, ...fields } = section.data;
  const extras = readExtras(section);
  return { body: { ...fields, ...extras.body }, headers: extras.headers };
}

export function readExtras(section: Section): Overrides {
  return { body: section.section("extra_body").data, headers: readHeaders(section.section("extra_headers")) };
}

export function readHeaders(headers: Section): Record<string, string> {
  return Object.fromEntries(
    Object.keys(headers.data).map((name) => {
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) headers.fail(name, "is not a valid header name.");
      return [name.toLowerCase(), headers.text(name) ?? ""];
    }),
  );
}

/** `custom:My Lab` and `my-lab` name the same entry. */
export function providerKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/^custom:/, "")
    .replaceAll(" ", "-");
}
