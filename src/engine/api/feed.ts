import { basename } from "node:path";
import type { BatchInfo } from "../../protocol/batch.js";
import { totalOf } from "../../protocol/entry.js";
import { RetinueError } from "../../protocol/errors.js";
import type { Changes, Row, Run, Tick, WorkflowView } from "../../protocol/feed.js";
import { parseId, subagentId } from "../../protocol/ids.js";
import { cutMiddle, excerpt } from "../../protocol/text.js";
import { infoOf } from "../../store/batches.js";
import type { Store } from "../../store/store.js";
import { type ChildKey, LOGS, type Log, type StoredTraffic } from "../../store/timeline.js";
import { standingOf } from "../views.js";
import { fitColumns, GoalExcerpts } from "./row-text.js";

/** Pages are small, as they are read on the thread that runs the engine's actors. */
const ROWS_PER_PAGE = 1_000;
const STEPS_PER_PAGE = 5_000;
const MAX_RUNS = 50;
/** Older runs are listed too while they run. */
const MAX_RUNNING = 1_000;
const MAX_ERROR_CHARS = 1_000;
const MAX_BATCHES = 100;
const MAX_NAME_CHARS = 160;
const MAX_RESULT_CHARS = 24_000;
const MAX_LOG = { lines: 100, chars: 1_000 };

/** How a workflow's run ended. `dropMark` tells apart the runs that left children out, and is 0 for any other. */
type Ending = Pick<WorkflowView, "error" | "result"> & { dropMark: number };
const NO_ENDING: Ending = { error: null, result: null, dropMark: 0 };

/** What the page shows of a home, all of it from the store, so that it makes no difference which process runs the work. */
export class Feed {
  readonly #store: Store;
  /** A delegation's counts take a pass over its entries, so they are kept for as long as they hold. */
  #known = new Map<string, { stamp: string; run: Run }>();
  /** A result can be large, so it is read once for each of the `Run`s above. */
  readonly #endings = new WeakMap<Run, Ending>();
  readonly #excerpts = new GoalExcerpts();

  constructor(store: Store) {
    this.#store = store;
  }

  /** The newest and those that are running, newest first. */
  runs(): Run[] {
    const store = this.#store;
    const running = store.ownedRoots(null).filter((id) => store.owners.of(id) !== null);
    const ids = [...new Set([...store.roots(null, MAX_RUNS), ...running.slice(-MAX_RUNNING).reverse()])];
    this.#known = new Map([...this.#known].filter(([id]) => ids.includes(id)));
    return ids.map((id) => this.run(id));
  }

  run(id: string): Run {
    const store = this.#store;
    const running = store.owners.of(id) !== null;
    const record = store.delegation(id);
    if (record?.depth !== 1) throw unknown(id);
    const { createdAt, endedAt } = record;
    const stamp = `${endedAt} ${store.lastSeq(id)}`;
    const known = this.#known.get(id);
    if (!running && known?.stamp === stamp) return known.run;
    const { status, counts, pending, workflow } = standingOf(store, id, Date.now());
    const tasks = totalOf(counts) + pending;
    const goal = workflow
      ? excerpt(workflow.name ?? basename(workflow.file ?? "Workflow"), MAX_NAME_CHARS)
      : excerpt(record.plan.origin?.name ?? store.timeline.children([[id, 0]])[0]?.goal ?? "", MAX_NAME_CHARS);
    const session = excerpt(record.session, MAX_NAME_CHARS);
    const { pauses = [], origin } = record.plan;
    const about = { id, session, goal, isFile: origin !== undefined };
    const run = { ...about, status, counts, tasks, createdAt, endedAt, pauses, ...(workflow && { workflow }) };
    if (status === "running") this.#known.delete(id);
    else if (this.#known.size <= MAX_RUNS) this.#known.set(id, { stamp, run });
    return run;
  }

  batches(id: string): BatchInfo[] {
    return this.#store.batches.ofTree(id, MAX_BATCHES).map(infoOf);
  }

  /** Undefined for a run that is no workflow. */
  workflow(run: Run): WorkflowView | undefined {
    if (!run.workflow) return undefined;
    const { error, result } = this.#ending(run);
    const latest = this.#store.timeline.lastLines(run.id, MAX_LOG.lines + 1);
    const lines = latest
      .slice(0, MAX_LOG.lines)
      .map(({ at, message }) => ({ at, message: cutMiddle(message, MAX_LOG.chars) }));
    return { error, result, lines: lines.reverse(), earlier: latest.length > MAX_LOG.lines };
  }

  #ending(run: Run): Ending {
    if (!run.workflow || run.status === "running") return NO_ENDING;
    const known = this.#endings.get(run);
    if (known) return known;
    const { error = null, result = null } = this.#store.workflows.outcome(run.id) ?? {};
    const text = typeof result === "string" ? result : JSON.stringify(result, null, 2);
    const dropMark = this.#store.timeline.hasDropped(run.id) ? (run.endedAt ?? 1) : 0;
    const ending = { error, result: result === null ? null : cutMiddle(text, MAX_RESULT_CHARS), dropMark };
    this.#endings.set(run, ending);
    return ending;
  }

  /** `cursor` is "" at first, and then the last answer's. It holds a row id for each log, one for the traffic, and a `dropMark`. */
  changes(id: string, cursor: string): Changes {
    if (!/^(\d{1,15}(\.\d{1,15}){5})?$/.test(cursor)) {
      throw new RetinueError(
        "bad_input",
        "cursor must be one that an earlier answer gave. Leave it out to start over.",
      );
    }
    const { timeline } = this.#store;
    // Read first, so that a run which reads as ended comes with all its entries.
    const run = this.run(id);
    const logs: Log[] = [...LOGS, "steps"];
    const ends = logs.map((log) => timeline.end(log));
    const given = cursor.split(".").map(Number);
    // A log that has shrunk was pruned, and uses its row ids again.
    const hasShrunk = ends.some((end, at) => end < (given[at] ?? 0));
    // No log says which children a workflow has dropped or taken back.
    const { dropMark } = this.#ending(run);
    const fresh = cursor === "" || hasShrunk || dropMark !== given.at(-1);
    // A child's row is read whole, so at first the tasks alone lead to all there is.
    const from = fresh ? [0, ...ends.slice(1, LOGS.length), 0] : given;
    const span = (at: number, limit: number) => ({ after: from[at] ?? 0, upTo: ends[at] ?? 0, limit });
    const pages = LOGS.map((log, at) => timeline.changed(id, log, span(at, ROWS_PER_PAGE)));
    const keys = new Map<string, ChildKey>(pages.flatMap((page) => page.keys.map((key) => [key.join(), key])));
    const traffic = timeline.traffic(id, span(LOGS.length, STEPS_PER_PAGE));
    const next = [...pages, traffic].map((page) => page.next);
    const rows = this.#rows(id, [...keys.values()]);
    return {
      run,
      workflow: this.workflow(run),
      batches: this.batches(id),
      now: Date.now(),
      rows,
      errors: this.errors(rows),
      ticks: traffic.ticks.map(tickOf),
      fresh,
      more: next.some((last, at) => last !== ends[at]),
      cursor: [...next, dropMark].join("."),
    };
  }

  /** Every child of a tree, read a page at a time. */
  *rows(id: string): Generator<Row> {
    const { timeline } = this.#store;
    for (let after = 0, upTo = timeline.end("tasks"); after < upTo; ) {
      const { keys, next } = timeline.changed(id, "tasks", { after, upTo, limit: ROWS_PER_PAGE });
      yield* this.#rows(id, keys);
      after = next;
    }
  }

  /** For each error code among the rows, the message of one child that ended with it. */
  errors(rows: readonly Row[]): Changes["errors"] {
    const examples = new Map(rows.flatMap((row) => (row.code === null ? [] : [[row.code, row]])));
    return [...examples].map(([code, { id, task }]) => {
      const { error = "" } = this.#store.entry(parseId(id).delegation, task) ?? {};
      return [code, cutMiddle(error, MAX_ERROR_CHARS)];
    });
  }

  #rows(root: string, keys: readonly ChildKey[]): Row[] {
    const children = this.#store.timeline.children(keys);
    const goals = this.#excerpts.of(
      root,
      children.map(({ goal }) => goal),
    );
    return children.map(({ delegation, parent, ...rest }, at) => ({
      ...rest,
      id: subagentId(delegation, rest.task),
      parent: parent && subagentId(...parent),
      goal: goals[at] ?? "",
      columns: fitColumns(rest.columns),
    }));
  }

  /** All the traffic of a tree, in pages. */
  *ticks(id: string): Generator<Tick[]> {
    const { timeline } = this.#store;
    for (let after = 0, upTo = timeline.end("steps"); after < upTo; ) {
      const { ticks, next } = timeline.traffic(id, { after, upTo, limit: STEPS_PER_PAGE });
      yield ticks.map(tickOf);
      after = next;
    }
  }
}

/** Only the host is shown, as the rest of a URL can hold an account's name or a key. */
function tickOf([at, baseUrl, ...counts]: StoredTraffic): Tick {
  return [at, URL.canParse(baseUrl) ? new URL(baseUrl).host : "unknown", ...counts];
}

export function unknown(id: string): RetinueError {
  return new RetinueError("unknown_id", `There is no "${excerpt(id, 80)}" in this home. It may have been pruned.`);
}
