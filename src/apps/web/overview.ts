import type { StoredRun } from "../../engine/api/stored-run.js";
import { parseJson } from "../../protocol/json.js";
import { cutMiddle } from "../../protocol/text.js";
import type { Overview } from "./shapes.js";

const MAX_TEXT_CHARS = 24_000;

/** Says what to do about a delegation that is not running, in sentences that may each end with a command. */
export type Advise = (run: StoredRun) => string[];

export function overviewOf(run: StoredRun, isRunning: boolean, advise: Advise): Overview {
  const { origin, context } = run.record.plan;
  const schema = run.isWorkflow ? undefined : run.schema(0);
  // Tasks that come from a template share their schema. Others may each have their own.
  const isShared = origin?.template !== undefined;
  const texts = {
    Template: origin?.template,
    Context: context,
    [isShared ? "Schema" : "Schema of the first task"]: schema && JSON.stringify(parseJson(schema), null, 2),
  };
  return {
    input: origin?.name ?? null,
    texts: Object.entries(texts).flatMap(([name, text]): Overview["texts"] =>
      text ? [[name, cutMiddle(text, MAX_TEXT_CHARS)]] : [],
    ),
    resumable: isRunning ? 0 : run.resumable(),
    advice: isRunning ? [] : advise(run),
  };
}
