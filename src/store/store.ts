import { dirname, join } from "node:path";
import type { Isolation } from "../protocol/child.js";
import { cacheSaving, type DelegationSummary, type Entry, type Tokens } from "../protocol/entry.js";
import { parseId } from "../protocol/ids.js";
import type { Step } from "../protocol/transcript.js";
import { Answers } from "./answers.js";
import { StoredBatches } from "./batches.js";
import { Database, type Value } from "./database.js";
import { HELD } from "./failures.js";
import { Locks } from "./locks.js";
import { Owners } from "./owners.js";
import { type PruneListener, type PruneTerms, Pruning } from "./pruning.js";
import type { DelegationRecord, TaskRecord, Write } from "./records.js";
import { Reserve } from "./reserve.js";
import { readEntries, readTask, type StoredTask, taskOf } from "./rows.js";
import { countEntries, NO_ENTRY } from "./selection.js";
import { Timeline } from "./timeline.js";
import { Unfinished } from "./unfinished.js";
import { StoredUnits } from "./units.js";
import { Workflows } from "./workflows.js";
import { applyAll } from "./writes.js";

const ENTRIES_PER_PAGE = 256;

/** Each entry's figures cover its earlier attempts too, so the latest of each task counts, even when a new one runs. */
const TREE_TOTALS = `
  WITH RECURSIVE tree (id) AS (SELECT ? UNION SELECT d.id FROM delegations d JOIN tree ON d.parent_delegation = tree.id)
  SELECT total(input_tokens) AS input, total(cached_tokens) AS cached_input, total(output_tokens) AS output,
    total(cache_write_tokens) AS written, total(cache_saved_usd) AS saved,
    max(estimated) AS estimated, iif(max(cost_usd IS NULL AND input_tokens + output_tokens > 0), NULL, sum(cost_usd)) AS cost
  FROM entries e WHERE delegation IN tree AND (current
    OR NOT EXISTS (SELECT 1 FROM entries WHERE delegation = e.delegation AND task = e.task AND attempt > e.attempt))`;

type TotalsRow = Omit<Tokens, "estimated" | "cache_write"> & {
  written: number;
  saved: number;
  estimated: 0 | 1 | null;
  cost: number | null;
};

export interface StoredDelegation extends DelegationRecord {
  endedAt: number | null;
  /** False when it was cut off while its tasks were read, and the rest of them is not in the store. */
  intact: boolean;
}

type DelegationRow = Omit<StoredDelegation, "parent" | "intact"> & {
  above: string | null;
  task: number;
  call: string;
  intact: 0 | 1;
  staged: 0 | 1;
};

/** Delegations, tasks, transcripts and entries. */
export class Store {
  readonly units: StoredUnits;
  readonly owners: Owners;
  readonly unfinished: Unfinished;
  readonly timeline: Timeline;
  readonly answers: Answers;
  readonly batches: StoredBatches;
  readonly workflows: Workflows;
  readonly #db: Database;
  readonly #reserve: Reserve;

  isOpen = true;

  constructor(path: string, options?: { orRead: boolean }) {
    this.#db = new Database(path, options);
    this.#reserve = new Reserve(path);
    this.units = new StoredUnits(this.#db);
    this.owners = new Owners(this.#db, new Locks(join(dirname(path), "retinue.locks")));
    this.unfinished = new Unfinished(this.#db);
    this.timeline = new Timeline(this.#db);
    this.answers = new Answers(this.#db);
    this.batches = new StoredBatches(this.#db);
    this.workflows = new Workflows(this.#db);
  }

  /** All of the writes, or none. It fails at once when another process holds the store. */
  commit(writes: readonly Write[]): void {
    this.#db.transaction(() => applyAll(this.#db, writes), HELD.blockMs);
    this.#reserve.keep();
  }

  /** Null when a write can be made now. Otherwise see `Database.untilFree`. */
  untilFree(warn: (message: string) => void, isWanted: () => boolean): Promise<void> | null {
    return this.#db.isHeld() ? this.#db.untilFree(warn, isWanted) : null;
  }

  prune(terms: PruneTerms, listener: PruneListener): Promise<number> {
    return new Pruning(this.#db, this.owners, terms, listener).run();
  }

  /** A tree whose root has depth 0 is being pruned, and counts as gone. */
  delegation(id: string): StoredDelegation | undefined {
    const sql = `SELECT id, session, root, depth, plan, created_at AS createdAt, ended_at AS endedAt,
      parent_delegation AS above, parent_task AS task, parent_call AS call, staged,
      whole OR workflow IS NOT NULL OR EXISTS (SELECT 1 FROM backlog WHERE delegation = d.id) AS intact FROM delegations d
      WHERE id = ? AND NOT EXISTS (SELECT 1 FROM delegations WHERE id = d.root AND depth = 0)`;
    const row = this.#db.get<DelegationRow>(sql, [id], "plan");
    if (!row || (row.staged && this.owners.of(id) === null)) return undefined;
    const { above, task, call, intact, staged: _, ...fields } = row;
    return { ...fields, parent: above === null ? null : { delegation: above, task, call }, intact: intact === 1 };
  }

  /** Whether there is such a delegation, unit or child. */
  has(id: string): boolean {
    const { delegation, index, unit } = parseId(id);
    if (unit) return this.#db.exists("units WHERE id = ?", [id]);
    if (index === undefined) return this.#db.exists("delegations WHERE id = ?", [id]);
    return this.#db.exists("tasks WHERE delegation = ? AND task = ?", [delegation, index]);
  }

  /** Top-level delegations, newest first: one session's, or with null everybody's. */
  roots(session: string | null, limit: number): string[] {
    const staged = this.#db.column<string>("SELECT id FROM delegations WHERE staged", []);
    const gone = staged.filter((id) => this.owners.of(id) === null);
    const sql = `SELECT id FROM delegations WHERE ${whose(session)} AND depth = 1 ORDER BY rowid DESC LIMIT ?`;
    const ids = this.#db.column<string>(sql, [session, limit + gone.length]);
    return ids.filter((id) => !gone.includes(id)).slice(0, limit);
  }

  /** One session's top-level delegations, or with null everybody's, that an engine has taken and not given back. It may have died since. */
  ownedRoots(session: string | null): string[] {
    const sql = `SELECT id FROM delegations INDEXED BY delegations_by_session
      WHERE ${whose(session)} AND depth = 1 AND owner IS NOT NULL ORDER BY rowid`;
    return this.#db.column(sql, [session]);
  }

  /** The newest top-level delegations whose ids hold this text. */
  rootsLike(text: string, limit: number): string[] {
    const sql = "SELECT id FROM delegations WHERE depth = 1 AND instr(id, ?) ORDER BY rowid DESC LIMIT ?";
    return this.#db.column<string>(sql, [text, limit]).filter((id) => this.delegation(id));
  }

  /** The delegations whose children had worktrees: those of one tree, or with null all. */
  withWorktrees(root: string | null): { id: string; root: string; isolation: Isolation }[] {
    const sql = `SELECT id, root, plan -> '$.settings.isolation' AS isolation FROM delegations
      WHERE ${root === null ? "" : "root = ? AND"} isolation IS NOT NULL ORDER BY rowid`;
    return this.#db.all<{ id: string; root: string; isolation: Isolation }>(
      sql,
      root === null ? [] : [root],
      "isolation",
    );
  }

  /** The delegations that one child made, oldest first, with the id of the tool call behind each. */
  madeBy(delegation: string, task: number): { id: string; call: string }[] {
    const sql =
      "SELECT id, parent_call AS call FROM delegations WHERE parent_delegation = ? AND parent_task = ? ORDER BY rowid";
    return this.#db.all(sql, [delegation, task]);
  }

  task(delegation: string, task: number): TaskRecord {
    return readTask(this.#db, delegation, task);
  }

  /** By index, those of `count` tasks that are stored and short. */
  smallTasks(delegation: string, from: number, count: number): Record<number, TaskRecord> {
    const sql = `SELECT '{' || coalesce(group_concat('"' || task || '":' || json), '') || '}' AS json FROM tasks
      WHERE delegation = ? AND task >= ? AND task < ? AND octet_length(json) < 16384`;
    const { json } = this.#db.one<{ json: Record<number, StoredTask> }>(sql, [delegation, from, from + count], "json");
    return Object.fromEntries(Object.entries(json).map(([index, task]) => [index, taskOf(task)]));
  }

  taskCount(delegation: string): number {
    const sql = `SELECT max((SELECT count(*) FROM tasks WHERE delegation = ? AND NOT dropped),
      (SELECT total(size) FROM backlog WHERE delegation = ?))`;
    return this.#db.number(sql, [delegation, delegation]);
  }

  /** Whether there is such a task, and it has no entry. */
  isUnfinished(delegation: string, task: number): boolean {
    return this.#db.exists(`tasks t WHERE delegation = ? AND task = ? AND ${NO_ENTRY}`, [delegation, task]);
  }

  /** The first tasks that have no entry, and whether each has a stored step. */
  pending(delegation: string, limit: number): { index: number; goal: string; begun: boolean }[] {
    const sql = `SELECT task, json -> 'goal' AS goal,
      EXISTS (SELECT 1 FROM steps WHERE delegation = t.delegation AND task = t.task) AS begun
      FROM tasks t WHERE delegation = ? AND ${NO_ENTRY} ORDER BY task LIMIT ?`;
    const rows = this.#db.all<{ task: number; goal: string; begun: 0 | 1 }>(sql, [delegation, limit], "goal");
    return rows.map(({ task, goal, begun }) => ({ index: task, goal, begun: begun === 1 }));
  }

  steps(delegation: string, task: number, from = 0): Step[] {
    const sql = "SELECT json FROM steps WHERE delegation = ? AND task = ? AND step >= ? ORDER BY step";
    return this.#db.all<{ json: Step }>(sql, [delegation, task, from], "json").map(({ json }) => json);
  }

  entry(delegation: string, task: number): Entry | undefined {
    return readEntries(this.#db, "entries e WHERE delegation = ? AND task = ? AND current", [delegation, task])[0]
      ?.entry;
  }

  /** A page of entries in the order that they ended. Start from 0, and go on from the last `seq`. */
  entriesAfter(delegation: string, seq: number): { seq: number; entry: Entry }[] {
    const rows = "entries e WHERE delegation = ? AND seq > ? AND current ORDER BY seq LIMIT ?";
    return readEntries(this.#db, rows, [delegation, seq, ENTRIES_PER_PAGE]);
  }

  /** The `seq` of the newest entry of a delegation, a unit or a child, or 0. */
  lastSeq(id: string): number {
    const [scope, values] = entriesOf(id);
    return this.#db.number(`SELECT max(seq) FROM ${scope}`, values);
  }

  /** The commonest ways that the tasks of a delegation, a unit or a child did not complete, with the first of each, which may lack its metadata. */
  causes(id: string, limit: number): { entry: Entry; count: number }[] {
    const [scope, values] = entriesOf(id);
    const sql = `SELECT json AS entry, count FROM entries JOIN (SELECT min(seq) seq, count(*) count FROM ${scope}
      AND current AND status <> 'completed' GROUP BY status, error_code ORDER BY count DESC LIMIT ?) USING (seq)
      ORDER BY count DESC`;
    return this.#db.all(sql, [...values, limit], "entry");
  }

  /** Whether a living engine has more to do on a delegation, a unit or a child. */
  isPending(id: string): boolean {
    const { delegation, index, unit } = parseId(id);
    if (this.owners.of(delegation) === null) return false;
    return index === undefined ? !unit || !this.units.isComplete(id) : this.isUnfinished(delegation, index);
  }

  /** A delegation's entries in task order, read a page at a time. */
  *entries(delegation: string, which: "all" | "completed" | "others" = "all", from = 0): Generator<Entry> {
    const filter = { all: "", completed: "AND status = 'completed'", others: "AND status <> 'completed'" }[which];
    const rows = `entries e WHERE delegation = ? AND task > ? AND current ${filter} ORDER BY task LIMIT ?`;
    // Pages start small, as a reader often stops early.
    for (let after = from - 1, size = 4; ; size = Math.min(size * 4, ENTRIES_PER_PAGE)) {
      const page = readEntries(this.#db, rows, [delegation, after, size]);
      if (page.length === 0) return;
      for (const { entry } of page) {
        after = entry.task_index;
        yield entry;
      }
    }
  }

  summary(delegation: string): DelegationSummary {
    const { estimated, cost, written, saved, ...tokens } = this.#db.one<TotalsRow>(TREE_TOTALS, [delegation]);
    return {
      delegation_id: delegation,
      counts: countEntries(this.#db, delegation),
      reused: this.#db.number("SELECT count(origin) FROM entries WHERE delegation = ? AND current", [delegation]),
      tokens: { ...tokens, ...(written > 0 && { cache_write: written }), ...(estimated === 1 && { estimated: true }) },
      cost_usd: cost === null ? null : Number(cost.toFixed(9)),
      ...cacheSaving(saved),
      total_duration_seconds: this.#db.number("SELECT duration_ms FROM delegations WHERE id = ?", [delegation]) / 1000,
    };
  }

  close(): void {
    this.isOpen = false;
    this.owners.locks.release();
    this.#db.close();
  }
}

/** A condition on a delegation, which takes the session as its value. */
function whose(session: string | null): string {
  return session === null ? "? IS NULL" : "session = ?";
}

/** A table and a condition, with its values. */
function entriesOf(id: string): [string, Value[]] {
  const { delegation, index, unit } = parseId(id);
  if (index !== undefined) return ["entries WHERE delegation = ? AND task = ? AND attempt > 0", [delegation, index]];
  if (!unit) return ["entries WHERE delegation = ?", [delegation]];
  const number = "(SELECT unit FROM units WHERE id = ?)";
  return [`entries INDEXED BY entries_by_unit WHERE delegation = ? AND unit = ${number}`, [delegation, id]];
}
