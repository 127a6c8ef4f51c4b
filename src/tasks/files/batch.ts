import { DelegationError } from "../../protocol/errors.js";
import { type JsonObject, kindOf, parseJson } from "../../protocol/json.js";
import { MAX_TASKS, readCall } from "../input.js";
import { readTask } from "../task.js";
import { columnsOf, fieldsOf, fieldValue } from "./fields.js";
import { SPLIT_IT } from "./limits.js";
import type { Columns } from "./lookup.js";
import { type Field, FileFault, keyOf, listed, type Node, type ObjectNode, quoted, type Sink } from "./node.js";
import type { Template } from "./template.js";

/** What a template may call a line of plain text, or a text in a list. */
const LINE_NAMES = ["line", "text"];

/** Makes tasks of what a format reads, checks each, and hands it on. It keeps none. */
export class Batch implements Sink {
  count = 0;
  /** Whether the tasks' parameters are cells, which have no types yet. */
  hasCells = false;
  /** The rows in which every value that the template names is blank. */
  readonly blanks = { count: 0, firstLine: 0 };
  readonly warnings: { line: number; message: string }[] = [];
  readonly wanted: readonly string[];
  readonly hasTemplate: boolean;
  readonly #template: Template | undefined;
  readonly #limit: number;
  readonly #keep: (task: JsonObject) => void;
  #shared: Field[] = [];
  #documents = 0;

  constructor(keep: (task: JsonObject) => void, template?: Template, limit = Number.POSITIVE_INFINITY) {
    this.#keep = keep;
    this.#template = template;
    this.hasTemplate = template !== undefined;
    this.#limit = limit;
    this.wanted = template?.names ?? ["goal"];
  }

  get isFull(): boolean {
    return this.count >= this.#limit;
  }

  warn(line: number, message: string): void {
    this.warnings.push({ line, message });
  }

  document(node: Node): void {
    const tasks = node.kind === "object" ? node.fields.find(({ name }) => keyOf(name) === "tasks") : undefined;
    const isColumn = this.#template && tasks?.node.kind !== "list";
    if (node.kind === "object" && tasks && !isColumn && !isNull(tasks.node)) this.#addWrapped(node, tasks);
    else for (const item of node.kind === "list" ? node.items : [node]) this.item(item);
    const [shared] = this.#shared;
    if (++this.#documents > 1 && shared) {
      throw new FileFault(
        shared.line,
        `${quoted(shared.name)} beside "tasks" applies to the whole file, which has other tasks too. ` +
          'Put them all under one "tasks", or move the field into its tasks.',
      );
    }
  }

  /** `unkept` are further values for the template, which stay out of the task's metadata. */
  item(node: Node, unkept: Columns = []): void {
    const { line } = node;
    if (this.isFull) return;
    if (this.count === MAX_TASKS) throw new FileFault(line, `There are more than ${MAX_TASKS} tasks. ${SPLIT_IT}`);
    const object = node.kind === "object" ? node : this.#wrap(node);
    const fields = this.#template ? [] : fieldsOf(object);
    const task = this.#template ? this.#filled(this.#template, object, unkept) : this.#taskOf(fields, object);
    located(line, fields, () => readTask(task, this.count, { role: "leaf" }));
    this.#keep(task);
    this.count++;
  }

  /** The fields beside `tasks`, checked. */
  shared(): JsonObject {
    const shared = objectFrom(this.#shared);
    located(undefined, this.#shared, () => readCall({ ...shared, tasks: [{ goal: "any" }] }));
    return shared;
  }

  #addWrapped(wrapper: ObjectNode, { node, line }: Field): void {
    if (node.kind !== "list") {
      throw new FileFault(line, `"tasks" is ${kindOfNode(node)}. Make it a list, with one item for each task.`);
    }
    this.#shared.push(...fieldsOf(wrapper).filter(({ name }) => name !== "tasks"));
    for (const item of node.items) this.item(item);
  }

  #wrap(node: Node): ObjectNode {
    const { line } = node;
    if (node.kind !== "scalar" || isNull(node) || !(typeof node.value === "string" || node.guessed || this.#template)) {
      throw new FileFault(
        line,
        `Task ${this.count} is ${kindOfNode(node)}. Write the goal as text, or an object with a "goal", or remove it.`,
      );
    }
    const name = this.#template ? (this.wanted.find((each) => LINE_NAMES.includes(each)) ?? "line") : "goal";
    return { kind: "object", line, fields: [{ name, line, node }] };
  }

  #filled(template: Template, row: ObjectNode, unkept: Columns): JsonObject {
    const columns = columnsOf(row, template);
    const { goal, blank } = template.fill([...columns, ...unkept], row.line);
    if (goal.trim() === "") {
      throw new FileFault(
        row.line,
        "Every value that --goal names is blank, so there is no goal. Fill the row in, or remove it.",
      );
    }
    if (blank && this.blanks.count++ === 0) this.blanks.firstLine = row.line;
    const id = columns.find(([name]) => name.toLowerCase() === "id")?.[1];
    return { goal, id: id === "" ? undefined : id, metadata: Object.fromEntries(columns) };
  }

  #taskOf(fields: Field[], { line, isRow, fields: written }: ObjectNode): JsonObject {
    if (this.count === 0 && !fields.some(({ name }) => name === "goal")) {
      const names = listed(written.map(({ name }) => name));
      throw new FileFault(
        line,
        `There is no ${isRow ? '"goal" column' : '"goal" or "tasks" field'}${names && `, only ${names}`}. ` +
          'Add one, or make the goal from the others, as in --goal "Summarise {{COLUMN}}".',
      );
    }
    if (!isRow) return objectFrom(fields);
    this.hasCells = true;
    return Object.fromEntries(fields.map((field) => [field.name, cellValue(field.name, String(fieldValue(field)))]));
  }
}

/** Gives a fault that the engine's own checks find the line of its field. */
function located(line: number | undefined, fields: Field[], check: () => void): void {
  try {
    check();
  } catch (error) {
    if (!(error instanceof DelegationError)) throw error;
    throw new FileFault(fields.find(({ name }) => name === error.field)?.line ?? line, error.message);
  }
}

/** What a cell means as a task's field. A blank one is absent. */
function cellValue(name: string, text: string): unknown {
  if (text.trim() === "") return name === "goal" ? "" : undefined;
  return (name === "metadata" || name === "images") && /^\s*[[{]/.test(text) ? (parseJson(text) ?? text) : text;
}

function objectFrom(fields: Field[]): JsonObject {
  return Object.fromEntries(fields.map((field) => [field.name, fieldValue(field)]));
}

function isNull(node: Node): boolean {
  return node.kind === "scalar" && node.value === null;
}

function kindOfNode(node: Node): string {
  if (node.kind === "scalar") return isNull(node) ? "empty" : kindOf(node.value);
  return node.kind === "list" ? "a list" : "an object";
}
