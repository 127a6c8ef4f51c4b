import { type JsonObject, objectOf, parseJson } from "../../protocol/json.js";
import {
  type DelegateInput,
  type Origin,
  TASK_FIELDS,
  type TaskInput,
  type ToolDefinition,
} from "../../protocol/task.js";
import { parameterCheck, RESERVED_PARAMETERS } from "../../routing/offer.js";
import { CheckedTasks, type LiveInput, LiveTasks, UnreadableTask } from "../input.js";
import { fieldName } from "./fields.js";
import { type Spooled, spooledTasks } from "./spool.js";

const NUMBER = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

/** Tasks that have been read and checked, as plain data that another process can be given. */
export interface FileTasks extends Spooled {
  count: number;
  origin: Origin;
  /** The top level of the call. */
  shared: JsonObject;
  /** Whether the tasks' parameters are cells, which have no types yet. */
  hasCells: boolean;
}

/** The input of one call, given the backend's parameters. Its tasks can be read once. */
export function inputOf(given: FileTasks, parameters: Iterable<[string, unknown]>): DelegateInput {
  const declared = new Map(parameters);
  const respell = respeller([...declared.keys()]);
  const type = cellTyper(given.hasCells ? declared : []);
  async function* tasks(): AsyncGenerator<TaskInput> {
    for (const task of spooledTasks(given)) {
      respell(task);
      type(task);
      yield task;
    }
  }
  return { ...given.shared, tasks: new CheckedTasks(tasks(), given.origin) };
}

/** The same, with the parameters that a session's tool offers. */
export function inputFor(given: FileTasks, tool: ToolDefinition): DelegateInput {
  return inputOf(given, parametersIn(tool));
}

/** The same, for JSON Lines that are read as they arrive. */
export function liveInputFor(given: LiveInput, tool: ToolDefinition): LiveInput {
  const respell = respeller(parametersIn(tool).map(([name]) => name));
  async function* tasks(): LiveTasks["values"] {
    for await (const task of given.tasks.values) {
      if (!(task instanceof UnreadableTask)) respell(task);
      yield task;
    }
  }
  return { ...given, tasks: new LiveTasks(tasks(), given.tasks.origin) };
}

function parametersIn(tool: ToolDefinition): [string, unknown][] {
  const task = ["properties", "tasks", "items", "properties"].reduce((at, key) => objectOf(at[key]), tool.parameters);
  return Object.entries(task).filter(([name]) => !TASK_FIELDS.includes(name));
}

/** Returns the function that gives a task's fields, which a file reads in any case, the backend's own spelling. */
function respeller(names: string[]): (task: JsonObject) => void {
  const taken = [...RESERVED_PARAMETERS, ...names];
  const spellings = names.map((name) => ({ name, read: fieldName(name) })).filter(({ read }) => !taken.includes(read));
  return (task) => {
    for (const { name, read } of spellings) {
      if (!Object.hasOwn(task, read)) continue;
      task[name] = task[read];
      delete task[read];
    }
  };
}

/**
 * Returns the function that gives a row's parameters their types. A cell stays text wherever its schema takes that
 * text, and one that fits in no reading is left for routing to refuse.
 */
function cellTyper(parameters: Iterable<[string, unknown]>): (task: JsonObject) => void {
  const checks = [...parameters].map(([name, schema]) => ({
    name,
    faultOf: parameterCheck("", name, objectOf(schema)),
  }));
  return (task) => {
    for (const { name, faultOf } of checks) {
      const text = task[name];
      if (typeof text !== "string") continue;
      const typed = typedValue(text.trim());
      task[name] = [text, text.trim()].find((value) => !faultOf(value)) ?? typed ?? text;
    }
  };
}

function typedValue(text: string): unknown {
  if (!NUMBER.test(text)) return parseJson(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
  return Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER ? Number(text) : undefined;
}
