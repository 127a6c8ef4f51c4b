import { DelegationError, messageOf } from "./errors.js";
import { isObject, type JsonObject, kindOf, MAX_JSON_DEPTH, objectOf, parseJson, textChars } from "./json.js";
import { compileSchema } from "./json-schema/compile.js";
import { mistakeIn } from "./json-schema/mistakes.js";
import type { StandardSchema } from "./json-schema/standard.js";
import { unwrapSchema, validatorIn } from "./json-schema/unwrap.js";
import type { Field } from "./schema.js";

/** For a goal, and for a context: about a million tokens. */
const MAX_TEXT_CHARS = 4_000_000;
const MAX_JSON_CHARS = 1_000_000;
/** It carries the row that a goal was made from. */
const MAX_METADATA_CHARS = 2 * MAX_TEXT_CHARS;
/** The longest that JSON writes one character. */
const MAX_ESCAPE_CHARS = 6;
const MAX_GROUP_CHARS = 200;
const MAX_IMAGES = 8;

/** A field of `delegate_task`. `parameter` is its JSON Schema there, and one without it is not offered to models. */
export type ToolField<Value = unknown, Key = string> = Field<Fields, Value> & { key: Key; parameter?: JsonObject };

export function field<Value, Key extends string>(
  key: Key,
  read: ToolField<Value>["read"],
  parameter?: JsonObject,
): ToolField<Value, Key> {
  return { key, read, parameter };
}

export function textField<Key extends string>(key: Key, description?: string): ToolField<string | undefined, Key> {
  return field(key, (fields) => fields.text(key), { type: "string", ...(description && { description }) });
}

/** Checks one value's fields. `index` is undefined for the top level of a call. */
export class Fields {
  readonly #data: JsonObject;
  readonly #index: number | undefined;

  constructor(data: JsonObject, index: number | undefined) {
    this.#data = data;
    this.#index = index;
  }

  fail(field: string, words: string, code = "bad_input"): never {
    throw new DelegationError(code, `${field} ${words}`, { taskIndex: this.#index, field });
  }

  text(field: string): string | undefined {
    const value = this.#data[field] ?? undefined;
    if (value === undefined) return undefined;
    if (typeof value !== "string") return this.fail(field, `must be text, not ${kindOf(value)}. Put it in quotes.`);
    if (value.length > MAX_TEXT_CHARS) {
      this.fail(field, `is longer than ${MAX_TEXT_CHARS} characters. Put the text in a file for the child to read.`);
    }
    return value.trim() === "" ? undefined : value;
  }

  /** One of some words, in any case. `fix` ends the sentence about any other. */
  word<const Word extends string>(field: string, words: readonly Word[], fix: string): Word | undefined {
    const given = this.text(field)?.trim().toLowerCase();
    return given === undefined ? undefined : (words.find((word) => word === given) ?? this.fail(field, fix));
  }

  number(field: string): number | undefined {
    const value = this.#data[field] ?? "";
    if (value === "") return undefined;
    const read = typeof value === "number" || typeof value === "string" ? Number(value) : Number.NaN;
    return read >= 0 && Number.isFinite(read) ? read : this.fail(field, "must be a number of at least 0.");
  }

  flag(field: string): boolean {
    return String(this.#data[field]) === "true";
  }

  schema(): string | undefined {
    const field = "output_schema";
    const given = this.#data[field] ?? "";
    if (given === "") return undefined;
    const refuse = (words: string): never => this.fail(field, words, "bad_schema");
    const schema = unwrapSchema(typeof given === "string" ? parseJson(given) : given, refuse);
    if (!isObject(schema)) {
      const found = schema === undefined ? "text that is not JSON" : kindOf(schema);
      return this.fail(field, `must be a JSON Schema object such as {"type": "object"}, not ${found}.`);
    }
    const copy = objectOf(this.copy(field, schema));
    const mistake = mistakeIn(copy);
    if (mistake) refuse(mistake);
    const json = JSON.stringify(copy);
    try {
      compileSchema(json);
    } catch (error) {
      if (error instanceof RangeError) refuse(`is too large to compile. ${error.message}.`);
      refuse(`is not a valid JSON Schema (${messageOf(error)}). Correct it.`);
    }
    return json;
  }

  /** The Standard Schema that `schema` is made from, if it has checks of its own to run. */
  validator(): StandardSchema | undefined {
    return validatorIn(this.#data.output_schema);
  }

  group(): string | undefined {
    const { group } = this.#data;
    const name = typeof group === "number" ? String(group) : this.text("group");
    if (name && name.length > MAX_GROUP_CHARS) this.fail("group", `must be at most ${MAX_GROUP_CHARS} characters.`);
    return name;
  }

  images(): string[] | undefined {
    const given = this.#data.images ?? [];
    const images = (Array.isArray(given) ? given : [given]).map((image) =>
      typeof image === "string" ? image.trim() : this.fail("images", `must be paths or URLs, not ${kindOf(image)}.`),
    );
    if (images.length > MAX_IMAGES) this.fail("images", `must be at most ${MAX_IMAGES}. Split the task.`);
    return images.some(Boolean) ? images.filter(Boolean) : undefined;
  }

  /** A copy as plain JSON, so that what the caller changes later changes nothing. */
  copy(field: string, value: unknown = this.#data[field] ?? undefined): unknown {
    if (value === undefined) return undefined;
    if (isRow(value) && textChars(Object.entries(value)) * MAX_ESCAPE_CHARS < limitOf(field))
      return Object.fromEntries(Object.entries(value));
    const copy = parseJson(this.#json(field, value));
    return copy === undefined ? this.fail(field, `must be nested at most ${MAX_JSON_DEPTH} levels deep.`) : copy;
  }

  #json(field: string, value: unknown): string {
    let json: string | undefined;
    try {
      json = JSON.stringify(value);
    } catch (error) {
      this.fail(field, `must be plain JSON (${messageOf(error).split("\n")[0]}).`);
    }
    if (json === undefined) return this.fail(field, `must be plain JSON, not ${kindOf(value)}.`);
    const limit = limitOf(field);
    if (json.length > limit) this.fail(field, `is larger than ${limit} characters. Make it smaller.`);
    return json;
  }
}

function limitOf(field: string): number {
  return field === "metadata" ? MAX_METADATA_CHARS : MAX_JSON_CHARS;
}

/** A plain object of texts, such as a row of a table. Texts can't change, so its copy can share them. */
function isRow(value: unknown): value is Record<string, string> {
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return false;
  return Object.values(value).every((item) => typeof item === "string");
}
