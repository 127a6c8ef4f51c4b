import { DelegationError } from "../protocol/errors.js";
import { Fields } from "../protocol/fields.js";
import { isStandard } from "../protocol/json-schema/standard.js";
import type { Task, TaskSource, Validators } from "../protocol/task.js";
import type { DelegationRecord } from "../store/records.js";

const MAX_REMEMBERED_CALLS = 1_000;

/** What a resume's `output_schema` is told, when that is a function. */
export interface SchemaContext {
  task_index: number;
  goal: string;
  id: unknown;
  metadata: unknown;
}

/** Whether a resume must look among these tasks for some that need a validator. A stream can't tell beforehand. */
export function mayNeedValidators({ endless }: TaskSource, validators: Validators): boolean {
  return endless || validators.length > 0;
}

/** The Standard Schemas of the newest calls that have ended. The store has only a mark on each task that had one. */
export class KeptValidators {
  readonly #byCall = new Map<string, Validators>();

  remember(id: string, validators: Validators): void {
    if (validators.length === 0) return;
    this.#byCall.delete(id);
    this.#byCall.set(id, validators);
    const [oldest = id] = this.#byCall.keys();
    if (this.#byCall.size > MAX_REMEMBERED_CALLS) this.#byCall.delete(oldest);
  }

  recall(id: string): Validators {
    return this.#byCall.get(id) ?? [];
  }
}

/**
 * The validators that a resume's `output_schema` brings for the tasks in `pages`. Throws when one of those needs a
 * validator that is neither brought nor `known`.
 */
export function broughtValidators(
  { id, plan }: DelegationRecord,
  pages: Iterable<Task[]>,
  given: unknown,
  known: Validators,
): Validators {
  const validatorFor = chooserOf(given);
  const brought: Validators = [];
  for (const page of plan.mayNeedValidators ? pages : []) {
    for (const task of page) {
      const { index = 0, validated } = task;
      const validator = validated && validatorFor(task);
      if (validator) brought[index] = validator;
      else if (validated && !known[index]) throw missing(id, index, given);
    }
  }
  return brought;
}

/** One schema is for the tasks whose JSON Schema it gives. A function says itself which task gets which. */
function chooserOf(given: unknown): (task: Task) => Validators[number] {
  if (given === undefined || given === null) return () => undefined;
  if (typeof given === "function" && !isStandard(given)) {
    return ({ index = 0, goal, id, metadata }) => {
      const context: SchemaContext = { task_index: index, goal, id, metadata };
      return new Fields({ output_schema: given(context) }, index).validator();
    };
  }
  const fields = new Fields({ output_schema: given }, undefined);
  const words = "of a resume must be the Standard Schema that the tasks were given, or a function that returns it.";
  const validator = fields.validator() ?? fields.fail("output_schema", words, "bad_schema");
  const json = fields.schema();
  return ({ schema }) => (schema === json ? validator : undefined);
}

function missing(id: string, index: number, given: unknown): DelegationError {
  const fix =
    given === undefined || given === null
      ? "Pass it again from a program, as in session.resume(id, {output_schema})."
      : "output_schema is a different schema. For tasks with different schemas, or a schema that has changed, pass a function that returns each task's.";
  return new DelegationError(
    "missing_check",
    `Task ${index} of ${id} was given a Standard Schema, whose own checks can't be stored. ${fix}`,
  );
}
