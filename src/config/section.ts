import { RetinueError } from "../protocol/errors.js";
import { isObject, type JsonObject, kindOf } from "../protocol/json.js";
import { nearestHint, nearestName } from "../protocol/nearest.js";

export type Path = readonly (string | number)[];
/** Says where a value was written, such as `config.yaml:12`. */
export type Locate = (path: Path) => string;

const FLAG_WORDS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/**
 * One mapping of settings, read key by key into typed values. Null and blank text count as unset. A wrong value
 * throws an error that names its place, its key and the fix, and never quotes text, which may be a key.
 */
export class Section {
  readonly data: JsonObject;
  readonly #locate: Locate;
  readonly #path: Path;

  constructor(data: JsonObject, locate: Locate, path: Path = []) {
    this.data = data;
    this.#locate = locate;
    this.#path = path;
  }

  value(key: string): unknown {
    const value = Object.hasOwn(this.data, key) ? this.data[key] : undefined;
    return value === null || (typeof value === "string" && value.trim() === "") ? undefined : value;
  }

  /** The first of several spellings that is set. */
  spelling(first: string, ...others: string[]): string {
    return [first, ...others].find((key) => this.value(key) !== undefined) ?? first;
  }

  text(key: string): string | undefined {
    const value = this.value(key);
    if (value === undefined || typeof value === "string") return value?.trim();
    return this.fail(key, `must be text, not ${kindOf(value)}. Put it in quotes.`);
  }

  number(key: string, min: number, kind: "number" | "whole number" = "number"): number | undefined {
    const value = this.value(key);
    if (value === undefined) return undefined;
    const number = typeof value === "string" ? Number(value) : value;
    const isOfKind = kind === "number" ? Number.isFinite : Number.isSafeInteger;
    if (typeof number === "number" && isOfKind(number) && number >= min) return number;
    return this.fail(key, `must be a ${kind} of at least ${min}, not ${shown(value)}.`);
  }

  count(key: string, min: number): number | undefined {
    return this.number(key, min, "whole number");
  }

  flag(key: string): boolean | undefined {
    const value = this.value(key);
    if (value === undefined) return undefined;
    return FLAG_WORDS.get(String(value).toLowerCase()) ?? this.fail(key, `must be true or false, not ${shown(value)}.`);
  }

  /** A lone name counts as a list of one. */
  names(key: string): string[] | undefined {
    const value = this.value(key);
    if (value === undefined) return undefined;
    return (Array.isArray(value) ? value : [value]).map((item) =>
      typeof item === "string" ? item.trim() : this.fail(key, `must be a list of names, and holds ${kindOf(item)}.`),
    );
  }

  /** The keys that are not known. One set to null counts as absent, as that is how `retinue config set` undoes a slip. */
  strayKeys(known: readonly string[]): string[] {
    return Object.keys(this.data).filter((key) => !known.includes(key) && (this.data[key] ?? null) !== null);
  }

  /** `unread` keys belong to another program. They give no warning, and are never suggested. */
  warnOfStrays(known: readonly string[], warn: (message: string) => void, unread: readonly string[] = []): void {
    for (const key of this.strayKeys([...known, ...unread])) {
      warn(this.say(key, `is not a setting, and is ignored.${nearestHint(nearestName(key, known))}`));
    }
  }

  /** `what` ends the sentence "It is not". */
  refuseStrays(known: readonly string[], what: string): void {
    for (const key of this.strayKeys(known)) {
      this.fail(key, `is not ${what}.${nearestHint(nearestName(key, known)) || ` Use ${known.join(", ")}.`}`);
    }
  }

  section(key: string): Section {
    return this.#child(this.value(key) ?? {}, [key]);
  }

  /** A copy in which one key has another value, such as the long form of what was written. */
  with(key: string, value: unknown): Section {
    return new Section({ ...this.data, [key]: value }, this.#locate, this.#path);
  }

  /** A lone mapping counts as a list of one. */
  sections(key: string): Section[] | undefined {
    const value = this.value(key);
    if (value === undefined) return undefined;
    return Array.isArray(value) ? value.map((item, at) => this.#child(item, [key, at])) : [this.section(key)];
  }

  /** A sentence about one key, led by where it was written. */
  say(key: string, words: string): string {
    return this.#say([key], words);
  }

  fail(key: string, words: string): never {
    throw new RetinueError("bad_config", this.say(key, words));
  }

  #say(keys: Path, words: string): string {
    const path = [...this.#path, ...keys];
    return `${this.#locate(path)}: ${path.join(".")} ${words}`;
  }

  #child(value: unknown, keys: Path): Section {
    if (isObject(value)) return new Section(value, this.#locate, [...this.#path, ...keys]);
    throw new RetinueError("bad_config", this.#say(keys, `must be a mapping of keys to values, not ${kindOf(value)}.`));
  }
}

function shown(value: unknown): string {
  return typeof value === "number" || typeof value === "boolean" ? String(value) : kindOf(value);
}
