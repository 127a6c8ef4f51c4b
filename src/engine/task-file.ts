import { realpathSync, statSync } from "node:fs";
import { confine } from "../agent/tools/workspace.js";
import { messageOf } from "../protocol/errors.js";
import { Fields } from "../protocol/fields.js";
import { type JsonObject, listOf } from "../protocol/json.js";
import type { ToolDefinition } from "../protocol/task.js";
import type { Parts } from "./calls.js";

export interface Prepared {
  input: unknown;
  warnings: string[];
  /** Frees the file's tasks, whether or not they were read. */
  done?(): void;
}

/** A call's input, with the tasks of its `task_file` if it names one. A model chose the path, so it is confined. */
export async function withTaskFile(
  args: JsonObject,
  tool: ToolDefinition,
  { workspace, config }: Parts,
): Promise<Prepared> {
  const { task_file: _, goal_template: _template, limit: most, ...rest } = args;
  const fields = new Fields(args, undefined);
  const [given, template] = [fields.text("task_file"), fields.text("goal_template")];
  if (given === undefined) {
    return template === undefined ? { input: rest, warnings: [] } : fields.fail("goal_template", "needs a task_file.");
  }
  if (listOf(rest.tasks).length > 0)
    fields.fail("task_file", "can't be given together with tasks. Send one of the two.");
  const limit = (most ?? "") === "" ? undefined : Number(most);
  if (limit !== undefined && !(Number.isInteger(limit) && limit > 0))
    fields.fail("limit", "must be a whole number of at least 1.");
  let path: string;
  try {
    path = confine(given, { workspace, closedPaths: [realpathSync(config().home)] });
    if (!statSync(path, { throwIfNoEntry: false })?.isFile())
      throw new Error(`"${given}" is not a file in ${workspace}.`);
  } catch (error) {
    return fields.fail("task_file", `can't be read: ${messageOf(error)}`);
  }
  const [{ readTaskFile }, { inputFor }, { discardSpool }] = await Promise.all([
    import("../tasks/files/read.js"),
    import("../tasks/files/input.js"),
    import("../tasks/files/spool.js"),
  ]);
  const { tasks, warnings } = await readTaskFile(path, { goal: template ?? fields.text("goal"), limit });
  const input = inputFor(tasks, tool);
  const context = [fields.text("context"), input.context].filter(Boolean).join("\n\n");
  const own = Object.entries(rest).filter(([name, value]) => name !== "goal" && (value ?? "") !== "");
  return {
    input: { ...input, ...Object.fromEntries(own), context, tasks: input.tasks },
    warnings,
    done: () => discardSpool(tasks),
  };
}
