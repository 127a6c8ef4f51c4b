import { resolve } from "node:path";
import type { TaskInput } from "../../protocol/task.js";
import { inputOf } from "../../tasks/files/input.js";
import { STANDARD_INPUT } from "../../tasks/files/lines.js";
import { type InputFlags, readTaskFile, type TaskFile } from "../../tasks/files/read.js";
import { type LiveInput, readCall } from "../../tasks/input.js";

/** Reads and checks the tasks of a file, for `Session.delegateFile` or a dry run. `inputs` are the named files' paths. */
export async function readTasks(path: string | undefined, flags: InputFlags): Promise<TaskFile & { inputs: string[] }> {
  return { ...(await readTaskFile(path, flags)), inputs: inputsOf(path, flags) };
}

/** Opens standard input for `Session.delegateLive`. No task is read until the call asks for one. */
export async function streamTasks(
  path: string | undefined,
  flags: InputFlags,
): Promise<{ input: LiveInput; inputs: string[] }> {
  const { openStream } = await import("../../tasks/files/stream.js");
  return { input: await openStream(path, flags), inputs: inputsOf(path, flags) };
}

function inputsOf(path: string | undefined, flags: InputFlags): string[] {
  return [path, flags.context, flags.outputSchema].flatMap((each) =>
    each === undefined || each === STANDARD_INPUT ? [] : resolve(each),
  );
}

/** Reads a file's tasks into memory, as leaves without routing parameters. `context` is what they share, and `matched` what `--each` found. */
export async function readPlainTasks(
  path: string | undefined,
  flags: InputFlags,
): Promise<{ context: string | null; tasks: TaskInput[]; matched: string[]; warnings: string[] }> {
  const file = await readTaskFile(path, flags);
  const { context, source } = readCall(inputOf(file.tasks, []));
  const tasks: TaskInput[] = [];
  for (let page = await source.next(); page; page = await source.next()) {
    for (const { goal, context, images, schema } of page) tasks.push({ goal, context, images, output_schema: schema });
  }
  return { context, tasks, matched: file.matched, warnings: file.warnings };
}
