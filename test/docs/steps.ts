import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { marked, type Token } from "marked";
import { ROOT } from "../support/harness.js";

export interface Step {
  /** A command, or the contents of `file`. */
  text: string;
  file?: string;
  /** What the page says that the command prints. */
  output?: string;
}

/** Blocks in these languages may be shown without being run or saved. */
const DATA = ["text", "json", "jsonl", "yaml", "toml", "csv", "diff"];

/** Every token of a page, at any depth, in order. */
export function tokensOf(page: string) {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(readFileSync(join(ROOT, page), "utf8")), (token) => void tokens.push(token));
  return tokens;
}

/** A command goes on until the shell can parse it: past an open quote, a loop or a here-document. */
function commandsIn(block: string) {
  const commands: string[] = [];
  let lines: string[] = [];
  for (const line of block.split("\n")) {
    if (lines.length === 0 && /^\s*(#|$)/.test(line)) continue;
    lines.push(line);
    if (line.endsWith("\\") || spawnSync("bash", ["-n", "-c", lines.join("\n")]).stderr.length > 0) continue;
    commands.push(lines.join("\n"));
    lines = [];
  }
  if (lines.length > 0) throw new Error(`The shell can't parse this command:\n${lines.join("\n")}`);
  return commands;
}

/** What a reader of the page does, in order. The conventions are at the top of follow.ts. */
export function stepsOf(page: string) {
  const steps: Step[] = [];
  for (const token of tokensOf(page)) {
    if (token.type !== "code") continue;
    const [language, mark = ""] = (token.lang ?? "").split(" ");
    if (mark.startsWith("file=")) steps.push({ file: mark.slice("file=".length), text: `${token.text}\n` });
    else if (mark === "output") steps.findLast(({ file }) => !file).output = token.text;
    else if (language === "sh") steps.push(...commandsIn(token.text).map((text) => ({ text })));
    else if (!DATA.includes(language)) {
      throw new Error(`Nothing runs this block of ${page}. Mark it "sh", "text" or "js file=NAME":\n${token.text}`);
    }
  }
  return steps;
}
