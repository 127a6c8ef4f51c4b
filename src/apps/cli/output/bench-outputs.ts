import { accessSync, constants, existsSync, fstatSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, RetinueError } from "../../../protocol/errors.js";

const STREAMS = { "standard output": 1, "standard error": 2 };

/**
 * Refuses a page that can't be written, and an output that is the same file as an input or another output, under any
 * name or link. `inputs` are paths by what they are, where `-` is standard input.
 */
export function checkOutputs(page: string | undefined, inputs: Record<string, readonly (string | undefined)[]>): void {
  const outputs = new Map<string | null, string>();
  for (const [name, descriptor] of Object.entries(STREAMS)) outputs.set(identityOf(descriptor), name);
  if (page !== undefined) {
    writing(page, () => {
      const isFolder = statSync(page, { throwIfNoEntry: false })?.isDirectory();
      if (page === "" || page.endsWith("/") || isFolder) throw new Error("it names no file");
      accessSync(existsSync(page) ? page : dirname(page), constants.W_OK);
    });
    const identity = identityOf(page);
    if (identity && outputs.has(identity)) clash(`--html ${page}`, `where ${outputs.get(identity)} goes`);
    outputs.set(identity, `--html ${page}`);
  }
  for (const [what, paths] of Object.entries(inputs)) {
    for (const path of paths.flatMap((each) => each ?? [])) {
      const identity = identityOf(path === "-" ? 0 : path);
      const output = identity && outputs.get(identity);
      if (output) clash(output.startsWith("--") ? output : `The file that takes ${output}`, what);
    }
  }
}

export function writePage(page: string, text: string): void {
  writing(page, () => writeFileSync(page, text));
}

/** Null for what is not a plain file, such as a terminal or a pipe. One that can't be read is its reader's to report. */
function identityOf(file: string | number): string | null {
  try {
    const stats = typeof file === "number" ? fstatSync(file, { bigint: true }) : statSync(file, { bigint: true });
    return stats.isFile() ? `${stats.dev}:${stats.ino}` : null;
  } catch {
    return null;
  }
}

function clash(output: string, what: string): never {
  throw new RetinueError("bad_usage", `${output} is also ${what}. Choose another name.`);
}

function writing(page: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    const fix = "Name a file in a folder that you can write to.";
    throw new RetinueError("bad_usage", `--html: ${page} can't be written (${messageOf(error)}). ${fix}`);
  }
}
