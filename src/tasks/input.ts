import { setImmediate } from "node:timers/promises";
import { DelegationError, messageOf, problemOf } from "../protocol/errors.js";
import { Fields } from "../protocol/fields.js";
import { isObject, type JsonObject, kindOf } from "../protocol/json.js";
import { keysOf } from "../protocol/schema.js";
import {
  type Origin,
  PAGE_CHARS,
  sizeOf,
  TASK,
  TASK_FIELDS,
  type Task,
  type TaskInput,
  type TaskSource,
  type Validators,
} from "../protocol/task.js";
import { NO_OFFER, type Offer, parameterCheck } from "../routing/offer.js";
import { CONTROLS, FILLERS } from "./control.js";
import { readTask, type TaskDefaults } from "./task.js";

export const MAX_TASKS = 1_000_000;
/** Models send these along with any call. */
const PASSED_OVER = [...keysOf(CONTROLS), "background", "max_iterations"];
const SHARED = ["tasks", "context", "output_schema", "role"];

export interface CallInput {
  context: string | null;
  source: TaskSource;
  /** It grows as the tasks are read. */
  validators: Validators;
  origin?: Origin;
}

type ReadTask = (value: unknown, index: number) => Task;

/** Tasks that have passed the checks and are too many to hold. All are stored before any starts. */
export class CheckedTasks {
  readonly origin: Origin;
  readonly #values: AsyncIterable<TaskInput>;

  constructor(values: AsyncIterable<TaskInput>, origin: Origin) {
    this.#values = values;
    this.origin = origin;
  }

  [Symbol.asyncIterator](): AsyncIterator<TaskInput> {
    return this.#values[Symbol.asyncIterator]();
  }
}

/** Tasks whose sender may wait for an entry before it sends more, so not even a refusal is held back. */
export class LiveTasks {
  readonly values: AsyncIterable<JsonObject | UnreadableTask>;
  readonly origin: Origin;

  constructor(values: AsyncIterable<JsonObject | UnreadableTask>, origin: Origin) {
    this.values = values;
    this.origin = origin;
  }
}

/** Takes a task's place, to be refused. `written` is what could be parsed of it, for its `id` and `metadata`. */
export class UnreadableTask extends DelegationError {
  readonly written: unknown;

  constructor(message: string, written: unknown) {
    super("bad_input", message);
    this.written = written;
  }
}

export type LiveInput = JsonObject & { tasks: LiveTasks };

/** Checks the input of `delegate_task`. A list is checked whole, so that a bad one starts nothing. */
export function readCall(input: unknown, offer = (): Offer => NO_OFFER): CallInput {
  if (!isObject(input)) {
    throw new DelegationError(
      "bad_input",
      `The input must be an object such as {"tasks": [...]}, not ${kindOf(input)}.`,
    );
  }
  const top = new Fields(input, undefined);
  top.word("action", ["spawn"], "must be left out to start tasks.");
  const tasks = (typeof input.tasks === "string" ? parseTasks(input.tasks, top) : input.tasks) ?? [];
  const isSingle = Array.isArray(tasks) && tasks.length === 0;
  /** A backend's parameter may be named like a control. A filler counts only where the backend would accept it. */
  const isParameter = (key: string, value: unknown): boolean => {
    const schema = offer().parameters.get(key);
    if (!schema || !FILLERS.get(key)?.includes(value)) return schema !== undefined;
    return isSingle && !parameterCheck("", key, schema)(value);
  };
  const own = Object.entries(input).filter(
    ([key, value]) =>
      !SHARED.includes(key) && (value ?? "") !== "" && (!PASSED_OVER.includes(key) || isParameter(key, value)),
  );
  const defaults: TaskDefaults = {
    schema: top.schema(),
    role: TASK.role.read(top, "role") ?? "leaf",
    validator: top.validator(),
  };
  const validators: Validators = [];
  const read: ReadTask = (value, index) => readTask(value, index, defaults, validators);
  const context = top.text("context") ?? null;

  if (isSingle) {
    if (own.length === 0) top.fail("tasks", 'is missing or empty. Send {"tasks": [{"goal": "..."}]}.');
    return { context, validators, source: listSource([Object.fromEntries(own)], read) };
  }
  for (const [key] of own) {
    const where = TASK_FIELDS.includes(key)
      ? "Put it in a task"
      : "If it is a parameter of the backend, put it in a task";
    top.fail(key, `can't be given together with tasks. ${where}, or leave it out.`);
  }
  if (tasks instanceof CheckedTasks)
    return { context, validators, source: pagedSource(tasks, read), origin: tasks.origin };
  if (tasks instanceof LiveTasks) return { context, validators, source: liveSource(tasks, read), origin: tasks.origin };
  if (isAsyncIterable(tasks)) return { context, validators, source: streamSource(tasks, read) };
  if (isIterable(tasks)) return { context, validators, source: listSource(tasks, read) };
  return top.fail("tasks", `must be a list such as [{"goal": "..."}], not ${kindOf(tasks)}.`);
}

function parseTasks(text: string, top: Fields): unknown {
  try {
    return JSON.parse(text.trim() || "null");
  } catch (error) {
    return top.fail("tasks", `is text that is not JSON (${messageOf(error)}). Send a list such as [{"goal": "..."}].`);
  }
}

function listSource(values: Iterable<unknown>, read: ReadTask): TaskSource {
  const pages: Task[][] = [];
  let [count, room] = [0, 0];
  for (const value of values) {
    if (count >= MAX_TASKS) throw tooMany();
    if (room <= 0) {
      pages.push([]);
      room = PAGE_CHARS;
    }
    const task = read(value, count++);
    pages.at(-1)?.push(task);
    room -= sizeOf(task);
  }
  let taken = 0;
  return { endless: false, completes: true, pages, next: async () => pages[taken++] ?? null, close() {} };
}

function pagedSource(values: CheckedTasks, read: ReadTask): TaskSource {
  const iterator = values[Symbol.asyncIterator]();
  let count = 0;
  return {
    endless: false,
    completes: true,
    storeFirst: true,
    async next() {
      // The tasks are read without waiting, so a large file would keep timers and Ctrl-C from being heard.
      if (count > 0) await setImmediate();
      const page: Task[] = [];
      for (let chars = 0; chars < PAGE_CHARS; ) {
        const { done, value } = await iterator.next();
        if (done) break;
        const task = read(value, count++);
        chars += sizeOf(task);
        page.push(task);
      }
      return page.length > 0 ? page : null;
    },
    close() {},
  };
}

/** Tasks start as they arrive, so a bad one is refused alone. */
function streamSource(values: AsyncIterable<unknown>, read: ReadTask): TaskSource {
  const iterator = values[Symbol.asyncIterator]();
  let count = 0;
  return {
    endless: true,
    completes: true,
    async next() {
      const { done, value } = await iterator.next();
      if (done) return null;
      if (count >= MAX_TASKS) throw tooMany();
      const index = count++;
      try {
        return [value instanceof UnreadableTask ? refused(value.written, value) : read(value, index)];
      } catch (error) {
        return [refused(value, error)];
      }
    },
    // The call is over, so there is nobody to tell of a failure.
    close: () => void (async () => iterator.return?.())().catch(() => {}),
  };
}

function liveSource({ values }: LiveTasks, read: ReadTask): TaskSource {
  const source = streamSource(values, read);
  const opening: Task[][] = [[]];
  return { ...source, startsEmpty: true, next: async () => opening.pop() ?? source.next() };
}

function refused(value: unknown, error: unknown): Task {
  return { goal: "", role: "leaf", ...ownFields(value), fault: problemOf(error) };
}

function ownFields(value: unknown): JsonObject {
  try {
    const fields = new Fields(isObject(value) ? value : {}, undefined);
    return { id: fields.copy("id"), metadata: fields.copy("metadata") };
  } catch {
    // They are the fault that the refusal names.
    return {};
  }
}

function tooMany(): DelegationError {
  return new DelegationError("bad_input", `A call takes at most ${MAX_TASKS} tasks. Split them over several calls.`, {
    field: "tasks",
  });
}

function isIterable(value: unknown): value is Iterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.iterator in value;
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof value === "object" && value !== null && Symbol.asyncIterator in value;
}
