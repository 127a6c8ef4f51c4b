import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { findWorkspace } from "../../config/home.js";
import { DelegationError, RetinueError } from "../../protocol/errors.js";
import { Fields } from "../../protocol/fields.js";
import type { JsonObject } from "../../protocol/json.js";
import type { Origin } from "../../protocol/task.js";
import { excerpt, plural } from "../../protocol/text.js";
import { Batch } from "./batch.js";
import { fieldValue } from "./fields.js";
import { isWorkbook, readerOf } from "./formats.js";
import type { FileTasks } from "./input.js";
import { LIMITS } from "./limits.js";
import { contentOf, isBlank, linesOf, peek, STANDARD_INPUT, unfenced, wholeText } from "./lines.js";
import { FileFault, type Node, rowOf } from "./node.js";
import { discardSpool, Spool } from "./spool.js";
import { Template } from "./template.js";

export interface InputFlags {
  each?: string[];
  format?: string;
  encoding?: string;
  sheet?: string;
  goal?: string;
  context?: string;
  outputSchema?: string;
  limit?: number;
  workspace?: string;
}

export interface TaskFile {
  tasks: FileTasks;
  /** The files that `--each` found. */
  matched: string[];
  /** Whether the goals name those files without their `{{content}}`, so that each child must read its own. */
  givesOnlyPaths: boolean;
  warnings: string[];
}

/** Reads and checks all the tasks that the flags describe. A fault is a `bad_input` error that says where it is. */
export async function readTaskFile(path: string | undefined, flags: InputFlags = {}): Promise<TaskFile> {
  checkUsage(path, flags);
  const { context: contextPath, outputSchema: schemaPath } = flags;
  const context = contextPath && (await within(contextPath, () => readContext(contextPath)));
  const schema = schemaPath && (await within(schemaPath, () => readSchema(schemaPath)));
  const template = flags.goal === undefined ? undefined : new Template(flags.goal);
  const spool = new Spool();
  const batch = new Batch((task) => spool.add(task), template, flags.limit);
  try {
    const matched = path === undefined ? await addMatches(flags, batch) : [];
    const shared = path === undefined ? {} : await within(path, () => addFile(path, flags, batch));
    if (context) shared.context = [context, shared.context].filter(Boolean).join("\n\n");
    if (schema) shared.output_schema = schema;
    const { descriptor, tail } = spool;
    const tasks = {
      descriptor,
      tail,
      count: batch.count,
      hasCells: batch.hasCells,
      shared,
      origin: originOf(path, flags),
    };
    const givesOnlyPaths = matched.length > 0 && !batch.wanted.includes("content");
    const warnings = [...warningsOf(batch, template, path), ...(givesOnlyPaths ? unreadable(matched, flags) : [])];
    return { tasks, matched, givesOnlyPaths, warnings };
  } catch (error) {
    discardSpool(spool);
    throw error;
  }
}

export function originOf(path: string | undefined, { each = [], sheet, goal }: InputFlags): Origin {
  const name = path === STANDARD_INPUT ? "standard input" : (path ?? each.join(" "));
  return { name: sheet === undefined ? name : `${name}, sheet ${sheet}`, template: goal };
}

export function checkUsage(
  path: string | undefined,
  { each, goal, context, outputSchema, encoding, sheet }: InputFlags,
): void {
  const refuse = (message: string): never => {
    throw new RetinueError("bad_usage", message);
  };
  if (path === undefined && !each) {
    refuse('Name a file of tasks, or - for standard input, or use --each. For one task: echo "GOAL" | retinue run -');
  }
  if (path !== undefined && each) {
    refuse("Give a file of tasks or --each, not both. Put the pattern in quotes, so that the shell leaves it whole.");
  }
  if (each && sheet !== undefined) refuse("--sheet is for an .xlsx file of tasks, and not for --each. Leave it out.");
  if (each && goal === undefined) refuse('--each needs a goal, such as --goal "Review {{path}}".');
  if (context?.includes(" ") && !existsSync(context)) {
    refuse(`--context takes a file, and there is none named "${excerpt(context, 80)}". Save the instructions in one.`);
  }
  try {
    new TextDecoder(encoding);
  } catch {
    refuse(`--encoding ${encoding} is not known. Use a name such as utf-16le, windows-1252, shift_jis or gb18030.`);
  }
  if ([path, context, outputSchema].filter((each) => each === STANDARD_INPUT).length > 1) {
    refuse("Only one input can be standard input. Put the others in files.");
  }
}

export function placeOf(path: string, line?: number): string {
  return (path === STANDARD_INPUT ? "stdin" : path) + (line ? `:${line}` : "");
}

export async function within<Result>(path: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof FileFault || error instanceof DelegationError)) throw error;
    throw new RetinueError(
      "bad_input",
      `${placeOf(path, error instanceof FileFault ? error.line : 0)}: ${error.message}`,
    );
  }
}

async function addFile(
  path: string,
  { format, sheet, encoding = "utf-8" }: InputFlags,
  batch: Batch,
): Promise<JsonObject> {
  if (isWorkbook(path, format)) {
    await (await import("./xlsx.js")).readXlsx(path, sheet, batch);
    if (batch.count > 0) return {};
    throw new FileFault(
      undefined,
      "The sheet holds no tasks. Add a row below its header, or name another with --sheet.",
    );
  }
  if (sheet !== undefined) throw new FileFault(undefined, "Only an .xlsx file has sheets. Leave out --sheet.");
  const lines = unfenced(linesOf(path, encoding));
  try {
    const { head, all } = await peek(lines, LIMITS.headLines);
    await (await readerOf(path, format, head, batch))(all, batch, head);
    if (batch.count > 0) return batch.shared();
    const cause = head.every(isBlank) ? "is empty" : "holds no tasks";
    throw new FileFault(undefined, `The file ${cause}. Add a task, such as {"goal": "Summarise README.md"}, or a row.`);
  } finally {
    await lines.return(undefined);
  }
}

/** Paths are relative to the workspace, as the children's tools read them. */
async function addMatches({ each = [], workspace, encoding = "utf-8" }: InputFlags, batch: Batch): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const cwd = findWorkspace(workspace);
  const ignore = each.some((pattern) => pattern.includes("node_modules")) ? [] : ["**/node_modules/**"];
  const options = { cwd, ignore, followSymbolicLinks: false };
  const exclusions = each.filter((pattern) => pattern.startsWith("!"));
  const [forFolders, forFiles] = [true, false].map((isFolder) =>
    each.filter((pattern) => !pattern.startsWith("!") && pattern.endsWith("/") === isFolder),
  );
  const match = async (patterns: string[] = [], more: object = {}): Promise<string[]> =>
    patterns.length === 0 ? [] : glob([...patterns, ...exclusions], { ...options, ...more });
  const folders = await match(forFolders, { onlyDirectories: true, expandDirectories: false });
  const paths = [...(await match(forFiles)), ...folders.map((path) => path.replace(/\/$/, ""))].sort();
  const hasContent = batch.wanted.includes("content");
  await within(`--each ${each.join(" ")}`, async () => {
    const kind = forFiles?.length === 0 ? "folder" : "file";
    if (paths.length === 0) throw new FileFault(undefined, `No ${kind} in ${cwd} matches. Check the pattern.`);
    if (hasContent && folders.length > 0) {
      throw new FileFault(undefined, "A folder has no {{content}}. Match files, or use only {{path}}.");
    }
    if (!hasContent) for (const path of paths) batch.item(rowOf(0, ["path"], [path]));
  });
  for (const path of hasContent ? paths : []) {
    if (batch.isFull) break;
    await within(path, async () =>
      batch.item(rowOf(0, ["path"], [path]), [["content", await contentOf(resolve(cwd, path), encoding)]]),
    );
  }
  return paths.map((path) => resolve(cwd, path));
}

function unreadable(matched: string[], { workspace }: InputFlags): string[] {
  const root = findWorkspace(workspace);
  const outside = matched.find((path) => relative(root, path).split(sep)[0] === "..");
  if (outside === undefined) return [];
  return [
    `--each matches ${outside}, which is outside the workspace, so a child can't read it. Name its project with --workspace, or put {{content}} in --goal.`,
  ];
}

export async function readContext(path: string): Promise<string> {
  const context = new Fields({ context: await wholeText(linesOf(path), "Shorten it.") }, undefined).text("context");
  if (context === undefined) throw new FileFault(undefined, "The file is empty. Write the instructions in it.");
  return context.trimEnd();
}

export async function readSchema(path: string): Promise<string> {
  const text = await wholeText(unfenced(linesOf(path)), "Shorten it.");
  const nodes: Node[] = /\.ya?ml$/i.test(path) ? (await import("./yaml.js")).yamlDocuments(text) : [];
  if (nodes.length === 0) (await import("./json.js")).jsonValues(text, 1, { document: (node) => nodes.push(node) });
  const [node, second] = nodes;
  const value = node && !second ? fieldValue({ name: "output_schema", line: node.line, node }) : undefined;
  const schema = new Fields({ output_schema: value }, undefined).schema();
  if (!schema) throw new FileFault(second?.line, 'The file must hold one JSON Schema, such as {"type": "object"}.');
  return schema;
}

function warningsOf({ blanks, count, warnings }: Batch, template: Template | undefined, path = ""): string[] {
  const all = warnings.map(({ line, message }) => `${placeOf(path, line)}: ${message}`);
  if (template?.names.length === 0 && count > 1) {
    all.push("--goal names no {{column}}, so every task has the same goal and sees nothing of its row.");
  }
  if (blanks.count > 0) {
    all.push(
      `${placeOf(path, blanks.firstLine)}: every value that --goal names is blank in ${plural(blanks.count, "row")}, of which this is the first. ` +
        "They run as they are. Remove any that is not data, such as a row of totals.",
    );
  }
  return all;
}
