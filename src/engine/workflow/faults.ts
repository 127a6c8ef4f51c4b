// Says what is wrong in a workflow's own code, and where.
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { messageOf, RetinueError } from "../../protocol/errors.js";
import { MAX_JSON_DEPTH } from "../../protocol/json.js";
import { CODE_FOLDER } from "../../protocol/package-files.js";
import { excerpt } from "../../protocol/text.js";

const MAX_JSON_CHARS = 64_000_000;
const MAX_MESSAGE_CHARS = 2_000;
/** A frame of a stack, or the line that Node puts above the stack of an error in a module's text. */
const PLACE = /^(?:\s+at (?:.*? \(|async )?)?((?:file:\/\/|\/|\w:\\).*?):(\d+)(?::\d+\)?)?$/gm;

/** `file:line` of the innermost frame in the script's file, or else in any code that is neither ours nor a package's. */
export function placeIn(stack: string, script: string | undefined): string | undefined {
  const places = [...stack.matchAll(PLACE)].map(([, where = "", line]) => ({
    file: where.startsWith("file:") ? fileURLToPath(where) : where,
    line,
  }));
  const place =
    places.find(({ file }) => file === script) ??
    places.find(({ file }) => !file.startsWith(CODE_FOLDER) && !/[\\/]node_modules[\\/]/.test(file));
  return place && `${place.file}:${place.line}`;
}

/** What a script threw, led by its place. A script can throw anything. */
export function describeThrown(error: unknown, script: string | undefined): string {
  const place = (error instanceof Error ? placeIn(error.stack ?? "", script) : undefined) ?? script;
  const kind =
    error instanceof Error && !(error instanceof RetinueError) && error.name !== "Error" ? `${error.name}: ` : "";
  const words = typeof error === "object" && !(error instanceof Error) ? inspect(error) : messageOf(error);
  return `${place ? `${place}: ` : ""}${kind}${excerpt(words, MAX_MESSAGE_CHARS)}`;
}

/** Throws unless the value comes back from JSON with nothing lost. `what` begins the sentence about it. */
export function checkJson(value: unknown, what: string): void {
  const fault = faultIn(value, 0);
  if (fault) {
    const path = fault.path.reverse().join("");
    const message = `${what} ${fault.kind}${path && ` at ${excerpt(path, 200)}`}, which JSON can't hold. ${fault.fix}`;
    throw new RetinueError("not_json", message);
  }
  if ((JSON.stringify(value)?.length ?? 0) > MAX_JSON_CHARS) {
    throw new RetinueError("not_json", `${what} over ${MAX_JSON_CHARS} characters of JSON. Put that in a file.`);
  }
}

/** The path has its innermost key first. */
function faultIn(given: unknown, depth: number): { kind: string; fix: string; path: string[] } | undefined {
  const fault = (kind: string, fix = "Use plain objects, lists, text and numbers.") => ({ kind, fix, path: [] });
  if (depth > MAX_JSON_DEPTH) return fault("a cycle, or a value nested too deeply,");
  if (typeof given === "number") return Number.isFinite(given) ? undefined : fault(String(given), "Use null or text.");
  if (["function", "symbol", "bigint"].includes(typeof given)) return fault(`a ${typeof given}`);
  if (typeof given !== "object" || given === null) return undefined;
  if ("toJSON" in given && typeof given.toJSON === "function") return faultIn(given.toJSON(), depth + 1);
  if (given instanceof Promise) return fault("a promise", "Await it.");
  if (given instanceof Error) return fault("an error", "Use its message.");
  // An instance of a class is held as its fields. These kinds have their contents elsewhere.
  const kind = Object.prototype.toString.call(given).slice("[object ".length, -1);
  if (kind !== "Object" && kind !== "Array") return fault(`a ${kind}`);
  for (const [key, item] of Object.entries(given)) {
    const found = faultIn(item, depth + 1);
    found?.path.push(kind === "Array" ? `[${key}]` : `.${key}`);
    if (found) return found;
  }
  return undefined;
}
