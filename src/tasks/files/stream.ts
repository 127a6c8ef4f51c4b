import { RetinueError } from "../../protocol/errors.js";
import { type JsonObject, parseJson } from "../../protocol/json.js";
import { type LiveInput, LiveTasks, UnreadableTask } from "../input.js";
import { Batch } from "./batch.js";
import { jsonValues } from "./json.js";
import { isBlank, linesOf, STANDARD_INPUT } from "./lines.js";
import { FileFault, type Node } from "./node.js";
import { checkUsage, type InputFlags, originOf, placeOf, readContext, readSchema, within } from "./read.js";
import { Template } from "./template.js";

/** The input of a call whose tasks are the JSON Lines of standard input, each read when it arrives. */
export async function openStream(path: string | undefined, flags: InputFlags): Promise<LiveInput> {
  const { context, outputSchema: schema, format = "jsonl", goal } = flags;
  if ((path ?? STANDARD_INPUT) !== STANDARD_INPUT || format !== "jsonl") {
    throw new RetinueError(
      "bad_usage",
      "--stream reads JSON Lines from standard input. For other input, leave it out.",
    );
  }
  checkUsage(STANDARD_INPUT, flags);
  return {
    context: context && (await within(context, () => readContext(context))),
    output_schema: schema && (await within(schema, () => readSchema(schema))),
    tasks: new LiveTasks(
      tasksOf(goal === undefined ? undefined : new Template(goal), flags),
      originOf(STANDARD_INPUT, flags),
    ),
  };
}

async function* tasksOf(
  template: Template | undefined,
  flags: InputFlags,
): AsyncGenerator<JsonObject | UnreadableTask> {
  let [line, count] = [0, 0];
  for await (const text of linesOf(STANDARD_INPUT, flags.encoding ?? "utf-8")) {
    line++;
    if (isBlank(text)) continue;
    yield* taskOf(text.trim(), line, count++, template);
    if (count === flags.limit) return;
  }
}

function taskOf(text: string, line: number, index: number, template?: Template): (JsonObject | UnreadableTask)[] {
  const tasks: JsonObject[] = [];
  const batch = new Batch((task) => tasks.push(task), template);
  batch.count = index;
  try {
    const nodes: Node[] = [];
    jsonValues(text, line, { document: (node) => nodes.push(node) });
    const [node, second] = nodes;
    if (!node || second) throw new FileFault(line, "The line does not hold one task. Put each task on its own line.");
    batch.item(node);
    return tasks;
  } catch (error) {
    if (!(error instanceof FileFault)) throw error;
    return [new UnreadableTask(`${placeOf(STANDARD_INPUT, line)}: ${error.message}`, parseJson(text))];
  }
}
