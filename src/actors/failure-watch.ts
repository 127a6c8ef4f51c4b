import type { Entry } from "../protocol/entry.js";
import type { Problem } from "../protocol/errors.js";
import { plural } from "../protocol/text.js";

/** When this many tasks have ended and all have failed alike, the rest are likely to as well. */
const ALIKE_AT_START = 20;

/** Follows how the tasks of one run end, to notice a batch that is going wrong. Only tasks that ran count. */
export class FailureWatch {
  readonly #id: string;
  readonly #maxFailures: number | undefined;
  readonly #warn: (code: string, message: string) => void;
  #failures = 0;
  /** The code of all the tasks that have ended so far, which is empty for a completed one. Null once they differ. */
  #sharedCode: string | null | undefined;

  constructor(id: string, maxFailures: number | undefined, warn: (code: string, message: string) => void) {
    this.#id = id;
    this.#maxFailures = maxFailures;
    this.#warn = warn;
  }

  /** Returns why no more tasks are to start, when this entry is the failure that reaches the limit. */
  add({ status, error_code: code = "", error, exit_reason }: Entry): Problem | undefined {
    if (status === "interrupted" || exit_reason === "budget") return undefined;
    this.#sharedCode = this.#sharedCode === undefined || this.#sharedCode === code ? code : null;
    if (status === "completed") return undefined;
    this.#failures++;
    if (this.#failures === this.#maxFailures) {
      const message = `The task was not started, as ${plural(this.#failures, "task")} had failed, which is the limit that --max-failures sets. Fix the cause, and resume.`;
      return { code: "max_failures", message };
    }
    if (this.#maxFailures === undefined && this.#failures === ALIKE_AT_START && this.#sharedCode !== null) {
      const advice =
        "If the rest will fail too, stop the run now and resume it after a fix. --max-failures stops a run by itself.";
      this.#warn(
        "failing",
        `The first ${ALIKE_AT_START} tasks of ${this.#id} have all failed with ${code}. ${advice} The latest said: ${error}`,
      );
    }
    return undefined;
  }
}
