import type { BatchInfo } from "../../../protocol/batch.js";
import { totalOf } from "../../../protocol/entry.js";
import type { Row, Run, Tick, WorkflowView } from "../../../protocol/feed.js";
import { elapsedAt } from "../../../protocol/pauses.js";
import type { Period } from "../../charts/bars.js";
import type { Overview, Totals, Update } from "../shapes.js";
import { stateOf, totalsOf } from "../totals.js";
import { Traffic } from "../traffic.js";

export const MAX_ROWS = 200_000;

/** One delegation and its descendants, built up from changes. Its periods are in elapsed time, which leaves out pauses. */
export class Tree {
  readonly rows = new Map<string, Row>();
  /** A message for each error code. */
  readonly errors = new Map<string, string>();
  run: Run;
  overview: Overview;
  workflow: WorkflowView | undefined;
  batches: BatchInfo[] = [];
  cursor = "";
  now = 0;
  /** Rises whenever the rows or their states change. */
  version = 0;
  /** Whether there are more children than `MAX_ROWS`. */
  overflows = false;
  #traffic = new Traffic();
  /** A report's, which cover the rows that it left out too. */
  readonly #givenTotals: Totals | undefined;
  /** These two are made when they are needed, and are null once they are out of date. */
  #totals: Totals | null = null;
  #families: Map<string | null, string[]> | null = null;

  constructor(first: Update, totals?: Totals) {
    [this.run, this.overview, this.#givenTotals] = [first.run, first.overview, totals];
    this.apply(first);
  }

  get totals(): Totals {
    this.#totals ??= this.#givenTotals ?? totalsOf(this.rows.values(), this.run);
    return this.#totals;
  }

  /** The ids under each parent, in order. A child whose parent is not here goes at the top. */
  get families(): ReadonlyMap<string | null, readonly string[]> {
    if (this.#families) return this.#families;
    const families = new Map<string | null, string[]>();
    for (const { id, parent } of [...this.rows.values()].sort((a, b) => a.call - b.call || a.task - b.task)) {
      const key = parent !== null && this.rows.has(parent) ? parent : null;
      const family = families.get(key) ?? [];
      families.set(key, family);
      family.push(id);
    }
    this.#families = families;
    return families;
  }

  get period(): Period {
    const { endedAt, status } = this.run;
    const end = status === "running" ? this.now : Math.max(endedAt ?? 0, this.totals.lastAt);
    return { from: 0, to: Math.max(1, this.elapsedAt(end)) };
  }

  get ticks(): Tick[] {
    return this.#traffic.ticks;
  }

  /** How many of the run's own tasks are still to end, or can be resumed. */
  get left(): number {
    const { status, tasks, counts } = this.run;
    return status === "running" ? tasks - totalOf(counts) : this.overview.resumable;
  }

  apply({ run, overview, workflow, batches, now, rows, errors, ticks, fresh, cursor }: Update): void {
    if (fresh || rows.length > 0 || run.status !== this.run.status)
      [this.#totals, this.version] = [null, this.version + 1];
    [this.run, this.overview, this.now, this.cursor] = [run, overview, now, cursor];
    [this.workflow, this.batches] = [workflow, batches];
    if (fresh) {
      this.rows.clear();
      [this.#traffic, this.#families, this.overflows] = [new Traffic(), null, false];
    }
    this.#traffic.add(ticks.map(([at, ...rest]): Tick => [this.elapsedAt(at), ...rest]));
    for (const [code, message] of errors) this.errors.set(code, message);
    for (const row of rows) {
      const known = this.rows.has(row.id);
      if (!known) this.#families = null;
      if (known || this.rows.size < MAX_ROWS) this.rows.set(row.id, row);
      else this.overflows = true;
    }
  }

  elapsedAt(at: number): number {
    return elapsedAt(at, this.run.createdAt, this.run.pauses);
  }

  /** Takes the id of the run or of a child. */
  isRunning(id: string): boolean {
    return this.run.status === "running" && (id === this.run.id || this.rows.get(id)?.status === null);
  }

  /** When a child was at work. Null if it never was. */
  spanOf(row: Row): Period | null {
    if (row.startedAt === null) return null;
    const from = this.elapsedAt(row.startedAt);
    const to = stateOf(row, this.run) === "running" ? this.period.to : this.elapsedAt(row.lastAt ?? 0);
    return { from, to: Math.max(from, to) };
  }
}
