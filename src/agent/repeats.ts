import { isObject, type JsonObject, objectOf, parseJson, textOf } from "../protocol/json.js";
import type { ToolCall, ToolStep } from "../protocol/transcript.js";

/** So many repeated rounds come before a child is told, and as many again before it is ended. */
const MAX_REPEATS = 3;
/** A child that sleeps between its checks is polling, and what it waits for may take long. */
const MAX_REPEATS_WHILE_WAITING = 30;
const WAITING = /(?<![a-z])(?:sleep|wait|watch|poll)(?![a-z])/i;

/** What one call, by its tool and arguments, has given so far. */
interface History {
  /** For each result, the stretch in which it last came. */
  results: Map<string, number>;
  latest: string;
  /** How many files the child had written by then. */
  writes: number;
}

/**
 * Counts the rounds of tool calls that bring nothing new. A round with something new begins a stretch. Within a
 * stretch, each earlier call may be made once more, as the tests are after an edit, and only then is it a repeat.
 */
export class Repeats {
  /** Whether the child has been told, in this stretch, that it repeats itself. */
  told = false;
  readonly #calls = new Map<string, History>();
  #stretch = 0;
  #repeats = 0;
  #writes = 0;
  #waiting = false;

  get stuck(): boolean {
    return this.#repeats >= (this.#waiting ? MAX_REPEATS_WHILE_WAITING : MAX_REPEATS);
  }

  noteTold(): void {
    this.told = true;
    this.#repeats = 0;
  }

  /** `results` are in the order of `calls`. */
  addRound(calls: readonly ToolCall[], results: readonly ToolStep[]): void {
    const round = calls.map((call, at) => {
      const args = objectOf(parseJson(call.args));
      const key = `${call.name} ${call.broken ?? sortedJson(args)}`;
      const waits = WAITING.test(`${call.name} ${textOf(args.command)} ${textOf(args.action)}`);
      return { key, waits, text: results[at]?.text ?? "", history: this.#calls.get(key) };
    });
    if (round.some(({ history, text }) => this.#isNew(history, text))) {
      this.#stretch++;
      this.#repeats = 0;
      this.told = false;
      this.#waiting = false;
    } else if (round.every(({ history, text }) => history?.results.get(text) === this.#stretch)) this.#repeats++;

    this.#writes += results.filter(({ effect }) => effect && "wrote" in effect).length;
    for (const { key, waits, text } of round) {
      const seen = this.#calls.get(key)?.results ?? new Map<string, number>();
      this.#calls.set(key, { results: seen.set(text, this.#stretch), latest: text, writes: this.#writes });
      this.#waiting ||= waits;
    }
  }

  /** A return to an earlier result is new too, unless the child brought it about by writing files back and forth. */
  #isNew(history: History | undefined, text: string): boolean {
    if (!history?.results.has(text)) return true;
    return text !== history.latest && history.writes === this.#writes;
  }
}

/** A replacer makes `JSON.stringify` several times slower, and most calls have one plain argument. */
function sortedJson(args: JsonObject): string {
  const values = Object.values(args);
  return JSON.stringify(args, values.length > 1 || typeof values[0] === "object" ? withSortedKeys : undefined);
}

function withSortedKeys(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
