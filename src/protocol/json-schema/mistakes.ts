import { distance } from "fastest-levenshtein";
import { isObject, type JsonObject, listOf, objectOf } from "../json.js";
import { excerpt } from "../text.js";

// JSON Schema ignores the keywords that it does not know, so a mistaken schema is often a valid one that lets any
// answer pass. An unknown keyword may as well be somebody's annotation, so only those that show a mistake count here.

const words = (list: string): string[] => list.split(" ");

const TYPES = words("object array string number integer boolean null");
const HOLD_SCHEMAS = words(
  "items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else",
);
const HOLD_NAMED_SCHEMAS = words("properties patternProperties dependentSchemas dependencies");
const DEFINITIONS = words("$defs definitions");
const BOUNDS = words(
  "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties",
);
const CONSTRAINTS = new Set([
  ...words("type enum const required dependentRequired pattern uniqueItems $ref $dynamicRef"),
  ...HOLD_SCHEMAS,
  ...HOLD_NAMED_SCHEMAS,
  ...BOUNDS,
]);
const ANNOTATIONS = new Set(
  words(
    "$schema $id $anchor $dynamicAnchor $vocabulary $comment $async title description default examples example deprecated readOnly writeOnly format nullable contentEncoding contentMediaType contentSchema",
  ),
);
/** A schema with one of these says what its value holds. */
const CONTENTS = words("properties patternProperties additionalProperties enum const $ref allOf anyOf oneOf");

const isTypeName = (value: unknown): boolean => typeof value === "string" && TYPES.includes(value);
const looksLikeSchema = (value: unknown): boolean =>
  isObject(value) &&
  (isTypeName([value.type].flat()[0]) || ["enum", "anyOf", "oneOf"].some((key) => Array.isArray(value[key])));
const isListOfSchemas = (value: unknown): boolean => listOf(value).some(isObject);

type Fits = (value: unknown, schema: JsonObject) => boolean;

/** A near miss of one of these keywords is a misspelling only if its value is one that the keyword takes. */
const SPELLINGS: [keyword: string, fits: Fits][] = [
  ["type", (value) => isTypeName([value].flat()[0])],
  ["properties", isObject],
  [
    "required",
    (value, { properties }) =>
      listOf(value).some((name) => !isObject(properties) || Object.hasOwn(properties, String(name))),
  ],
  ["additionalProperties", (value) => value === false || isObject(value)],
  ["items", looksLikeSchema],
  ["enum", Array.isArray],
  ["pattern", (value) => typeof value === "string"],
  ["uniqueItems", (value) => value === true],
  ["$ref", (value) => typeof value === "string" && value.startsWith("#/")],
  ["anyOf", isListOfSchemas],
  ["oneOf", isListOfSchemas],
  ["allOf", isListOfSchemas],
  ...BOUNDS.map((keyword): [string, Fits] => [keyword, (value) => typeof value === "number"]),
];

const EXAMPLE = '{"type": "object", "properties": {"label": {"type": "string"}}, "required": ["label"]}';

/** Why a schema does not constrain what its author meant it to, and the fix. The words follow the name of its field. */
export function mistakeIn(root: JsonObject): string | undefined {
  const mistake = mistakeUnder(root, "$");
  const keys = Object.keys(root);
  if (mistake || keys.some((key) => CONSTRAINTS.has(key))) return mistake;
  const stray = keys.find(isUnknown);
  if (stray !== undefined) {
    return `constrains nothing, as ${quoted(stray)} is not a keyword of JSON Schema. Describe the answer with a schema such as ${EXAMPLE}, or give {} for any JSON.`;
  }
  if (!keys.some((key) => DEFINITIONS.includes(key))) return undefined;
  return 'constrains nothing, as it has only definitions. Add a "$ref" to the one that the answer must meet.';
}

function mistakeUnder(schema: unknown, path: string): string | undefined {
  if (!isObject(schema)) return undefined;
  for (const [key, value] of Object.entries(schema)) {
    let mistake = isUnknown(key) ? mistakeOf(key, schema, path) : undefined;
    for (const [place, inner] of subschemas(key, value)) mistake ??= mistakeUnder(inner, `${path}.${place}`);
    if (mistake) return mistake;
  }
  return undefined;
}

export function subschemas(keyword: string, value: unknown): [place: string, schema: unknown][] {
  const named = HOLD_NAMED_SCHEMAS.includes(keyword) || DEFINITIONS.includes(keyword);
  if (!named && !HOLD_SCHEMAS.includes(keyword)) return [];
  if (!named && !Array.isArray(value)) return [[keyword, value]];
  return Object.entries(named ? objectOf(value) : listOf(value)).map(([name, inner]) => [`${keyword}.${name}`, inner]);
}

function mistakeOf(key: string, schema: JsonObject, path: string): string | undefined {
  const value = schema[key];
  const found = `has ${quoted(key)}${path === "$" ? "" : ` at ${excerpt(path, 200)}`}`;
  if (key === "~standard" || key === "_def" || (key === "def" && typeof objectOf(value).type === "string")) {
    return `${found}, so a part of it comes from a library such as zod. Write the whole schema with that library, or convert it to JSON Schema first.`;
  }
  const meant = misspelt(key, schema);
  if (meant) return `${found}, which is not a keyword and so constrains nothing. Write "${meant}".`;

  const open = schema.type === undefined || schema.type === "object";
  if (!open || CONTENTS.some((keyword) => keyword in schema)) return undefined;
  const describesFields =
    looksLikeSchema(value) ||
    Object.values(objectOf(value)).some(looksLikeSchema) ||
    (isTypeName(value) && !/type$/i.test(key));
  if (!describesFields) return undefined;
  return `${found}, which is not a keyword and so constrains nothing. Put the fields under "properties", as in ${EXAMPLE}.`;
}

function isUnknown(key: string): boolean {
  return !CONSTRAINTS.has(key) && !ANNOTATIONS.has(key) && !DEFINITIONS.includes(key) && !/^x-/i.test(key);
}

/** The keyword that `key` was meant to be, if the schema lacks it. */
function misspelt(key: string, schema: JsonObject): string | undefined {
  const letters = key.slice(0, 40).toLowerCase().replace(/[_-]/g, "");
  const [nearest] = SPELLINGS.filter(([, fits]) => fits(schema[key], schema))
    .map(([keyword]) => ({ keyword, edits: distance(letters, keyword.toLowerCase()) }))
    .filter(({ keyword, edits }) => edits <= (keyword === "enum" ? 1 : 2))
    .sort((a, b) => a.edits - b.edits);
  return nearest && !(nearest.keyword in schema) ? nearest.keyword : undefined;
}

function quoted(key: string): string {
  return JSON.stringify(excerpt(key, 60));
}
