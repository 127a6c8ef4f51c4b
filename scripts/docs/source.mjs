// @ts-check
// Reads what the compiled modules don't export: doc comments, and private constants. It relies on the formatter's layout.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";

const MEMBER = /^(?: {2}\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n)? {2}(\w+)(\??): (.*(?:\n {4}.*)*)/gm;

/** @param {string} file */
const read = (file) => readFileSync(`src/${file}`, "utf8");

/**
 * The members of a top-level interface or object. Each must have a doc comment, which is its text in the reference.
 * @param {string} file
 * @param {string} name
 */
export function membersOf(file, name) {
  const [body] = new RegExp(`^(?:export )?(?:const|interface) ${name}\\b.*?^}`, "ms").exec(read(file)) ?? [];
  if (!body) throw new Error(`src/${file} has no ${name}. Update scripts/docs/.`);
  return [...body.matchAll(MEMBER)].map(([, comment, key, optional, value]) => {
    if (!comment) throw new Error(`src/${file}: ${name}.${key} needs a doc comment, for the reference.`);
    const text = comment.replace(/\n +\*?/g, "").replaceAll("](docs/reference/", "](");
    return { key, isOptional: optional === "?", value: value.replace(/[;,]$/, ""), text: text.trim() };
  });
}

/**
 * The value of a top-level constant that is arithmetic on numbers and on other such constants.
 * @param {string} file
 * @param {string} name
 * @returns {number}
 */
export function constant(file, name) {
  const [, from] = new RegExp(`^import {[^}]*\\b${name}\\b[^}]*} from "(.+)\\.js"`, "m").exec(read(file)) ?? [];
  if (from) return constant(join(file, "..", `${from}.ts`), name);
  const [, sum] = new RegExp(`^(?:export )?const ${name} = (.+);$`, "m").exec(read(file)) ?? [];
  if (!sum) throw new Error(`src/${file} has no ${name}. Update scripts/docs/.`);
  return runInNewContext(sum.replace(/\b[A-Z][A-Z_]+/g, (other) => String(constant(file, other))));
}
