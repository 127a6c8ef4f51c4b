import type { Role } from "./entry.js";
import type { Problem } from "./errors.js";
import { field, type ToolField, textField } from "./fields.js";
import { type JsonObject, textChars } from "./json.js";
import type { StandardSchema } from "./json-schema/standard.js";
import { keysOf, type Values } from "./schema.js";

const ROLES: Role[] = ["leaf", "orchestrator"];

/**
 * A task's fields, in the order of the tool's parameters. `Task`, the input checks, the tool's parameters and the names
 * that no backend can declare all come from this table. `TaskInput` publishes it, and the checker holds the two together.
 */
export const TASK = {
  goal: textField("goal", "What to do, and what to report back."),
  context: textField("context", "What this subagent needs to know: paths, errors, constraints."),
  /** As JSON text. */
  schema: field("output_schema", (fields) => fields.schema(), {
    type: "object",
    description: "A JSON Schema that the answer must meet.",
  }),
  images: field("images", (fields) => fields.images(), {
    type: "array",
    items: { type: "string" },
    description: "Paths in the workspace, or URLs, to show it.",
  }),
  id: field("id", (fields, key) => fields.copy(key), {
    type: "string",
    description: "Your own name for the task, echoed in its result.",
  }),
  group: field("group", (fields) => fields.group(), {
    type: "string",
    description: "Tasks of one group are reported together, when all have ended.",
  }),
  role: field(
    "role",
    (fields, key) => fields.word(key, ROLES, "must be leaf or orchestrator. Describe a persona in the context."),
    {
      type: "string",
      enum: ROLES,
      description: "An orchestrator may delegate in its turn. The default is leaf.",
    },
  ),
  metadata: field("metadata", (fields, key) => fields.copy(key)),
} satisfies Record<string, ToolField<unknown, keyof Declared<TaskInput>>>;

/** An interface without its index signature. */
type Declared<Input> = { [Key in keyof Input as string extends Key ? never : Key]: Input[Key] };

export const TASK_FIELDS = keysOf(TASK);

/** One task, as a caller writes it. A null value counts as absent. */
export interface TaskInput {
  /** What the child is to do. It can't be blank. */
  goal: string;
  /** What the child needs to know. It sees nothing of its caller's conversation. */
  context?: string | null;
  /** A JSON Schema that the answer must meet, its JSON text, or a Standard Schema that gives one. */
  output_schema?: JsonObject | string | null | true | { readonly "~standard": unknown };
  /** Images to show the child, as URLs or as paths in the workspace. */
  images?: string[] | string | null;
  /** In the background, the tasks of one group are delivered together, as one unit. */
  group?: string | number | null;
  /** `leaf`, which is the default, or `orchestrator`, which may delegate tasks itself. */
  role?: Role | null;
  /** Your name for the task. It is copied to the entry, and never shown to the child. */
  id?: unknown;
  /** Any JSON of your own. It is copied to the entry, and never shown to the child. */
  metadata?: unknown;
  /** Parameters that the active backend declares. */
  [parameter: string]: unknown;
}

/** The input of `delegate_task`: `tasks`, or one task written at the top level. */
export interface DelegateInput extends Partial<TaskInput> {
  tasks?: Iterable<TaskInput> | AsyncIterable<TaskInput> | string | null;
}

/** A task that has passed the input checks. */
export interface Task extends Partial<Values<typeof TASK>> {
  goal: string;
  role: Role;
  /** Set when `schema` came from a Standard Schema, which must pass the answer too. That is among the `Validators`. */
  validated?: true;
  /** Every other field. Routing accepts only those that the backend declares. */
  parameters?: JsonObject;
  /** Why a task that arrived in a stream failed the checks. It is refused without being routed. */
  fault?: Problem;
  /** These two are a workflow's: what its `agent` call is found by on a resume, and what its progress is grouped by. */
  callKey?: string;
  stage?: string | undefined;
  /** Set when it is read back from the store. Otherwise a task's index is its position. */
  index?: number;
  prior?: Prior | undefined;
}

/** Where a call's tasks came from, for a reader who did not start it. */
export interface Origin {
  /** A file as it was named, "standard input", or the patterns of `--each`. */
  name: string;
  template?: string | undefined;
}

/** By task index, the Standard Schemas of a call. They are code, so they are never stored. */
export type Validators = (StandardSchema | undefined)[];

/** What the store knows of a task that is taken up again. */
export interface Prior {
  /** The attempt that begins, or goes on, now. */
  attempt: number;
  /** The number of its stored route, if it had one. */
  route: number | undefined;
  label: string | undefined;
  /** Its key when it was last stored, if it had one. */
  key: string | undefined;
  steps: number;
  /** Whether it has run, and so counts against `max_tasks` already. */
  begun: boolean;
  /** Its completion unit, unless that has been offered. */
  unit: { number: number; id: string } | null;
  /** Whether it had failed by itself, so that its last answer is not to stand. */
  retry: boolean;
  /** What it is continued with. */
  message: string | undefined;
  /** The messages that it had not read when it was suspended. */
  steers: string[] | undefined;
}

/** A page of tasks or entries ends once it holds this much. */
export const PAGE_CHARS = 4 * 1024 * 1024;
/** So that a page has at most 256 tasks. */
const LEAST_TASK_CHARS = PAGE_CHARS / 256;

/** What a task counts for in a page or a buffer. Its schema is left out, as tasks mostly share one. */
export function sizeOf({ goal, context, images, id, metadata, parameters }: Omit<Task, "schema">): number {
  return Math.max(LEAST_TASK_CHARS, textChars([goal, context, images, id, metadata, parameters]));
}

/** A call's tasks, a page at a time. */
export interface TaskSource {
  /** The call is stopped, so `next` should wait for nothing that only running the tasks needs. */
  hurry?(): void;
  /** Whether more may come for ever. If not, a stopped call still reads the rest, so that each task has its entry. */
  endless: boolean;
  /** Whether the delegation has all its tasks once this source has ended. */
  completes: boolean;
  /** The call exists, and its children start, only once every task is stored. So a crash leaves all of it or none. */
  storeFirst?: true;
  /** Its first page is empty, and the call is stored with that. */
  startsEmpty?: true;
  /** All of it, when it is at hand. */
  pages?: readonly Task[][];
  /** Null after the last page. Called again only once it has resolved. */
  next(): Promise<Task[] | null>;
  close(): void;
}

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: JsonObject;
}

export const DELEGATE_TOOL = "delegate_task";

/** For one top-level call and all its descendants. */
export interface BudgetLimits {
  maxTokens?: number;
  maxCostUsd?: number;
  maxTasks?: number;
  /** Of top-level tasks, in one run. */
  maxFailures?: number;
}

export interface BudgetInput {
  max_tokens?: number;
  max_cost_usd?: number;
  max_tasks?: number;
  max_failures?: number;
}

export interface Spending {
  tokens: number;
  costUsd: number;
  tasks: number;
}
