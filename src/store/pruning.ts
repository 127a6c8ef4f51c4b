import { setTimeout } from "node:timers/promises";
import { StoredBatches } from "./batches.js";
import type { Database } from "./database.js";
import type { Owners } from "./owners.js";

/** What one transaction removes. It starts small enough for a full disk, and grows with the room that was freed. */
const STEP_BYTES = { least: 128 * 1024, most: 4 * 2 ** 20, shareOfFreed: 1 / 4 };
/** A row counts for this much more than its text, which bounds the rows of a transaction too. */
const ROW_BYTES = 512;
const ROWS_PER_STATEMENT = 256;
const DELEGATIONS_PER_STATEMENT = 64;
const LISTED = "(SELECT value FROM json_each(?))";

/** Each table that holds rows of a delegation, with its column for that and an expression for a row's size. */
const TABLES = `
  SELECT t.name, iif(t.name = 'delegations', 'id', 'delegation') AS key,
    group_concat(iif(c.type IN ('INTEGER', 'REAL'), NULL, 'ifnull(octet_length("' || c.name || '"), 0)'), ' + ') AS size
  FROM store.sqlite_schema t, pragma_table_info(t.name, 'store') c WHERE t.type = 'table'
  GROUP BY t.name HAVING max(c.name = 'delegation') OR t.name = 'delegations' ORDER BY t.name = 'delegations'`;

export interface PruneTerms {
  /** Only trees that last ended, or else began, at or before this time go. */
  beforeMs: number;
  unfinished: boolean;
  unacknowledged: boolean;
  dryRun: boolean;
}

export type Verdict = "pruned" | "running" | "unfinished" | "unacknowledged";

export interface PruneListener {
  /** Hears what became of each top-level delegation that is old enough. */
  judged(id: string, verdict: Verdict): void;
  warn(message: string): void;
}

interface Root {
  rowid: number;
  id: string;
  depth: 0 | 1;
  endedAt: number | null;
  owner: string | null;
}

/**
 * One prune. It sets the `depth` of an old tree's root to 0, which hides the whole tree at once, and then removes its
 * rows in short transactions. If it is cut off, the next prune finishes that.
 */
export class Pruning {
  readonly #db: Database;
  readonly #owners: Owners;
  readonly #terms: PruneTerms;
  readonly #listener: PruneListener;
  readonly #pageBytes: number;
  #freedBytes = 0;

  constructor(db: Database, owners: Owners, terms: PruneTerms, listener: PruneListener) {
    this.#db = db;
    this.#owners = owners;
    this.#terms = terms;
    this.#listener = listener;
    this.#pageBytes = db.pragma("page_size");
  }

  /** Resolves with the bytes that were given back to the disk. */
  async run(): Promise<number> {
    const { beforeMs, dryRun } = this.#terms;
    const sql = `SELECT rowid, id, depth, ended_at AS endedAt, owner FROM delegations
      WHERE rowid < ? AND (depth = 0 OR (depth = 1 AND coalesce(ended_at, created_at) <= ?)) ORDER BY rowid DESC LIMIT ?`;
    if (!dryRun) this.#makeRoom();
    for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
      const roots: Root[] = this.#db.all(sql, [before, beforeMs, this.#stepPages()]);
      before = roots.at(-1)?.rowid;
      // Outside any transaction, as it reads every task.
      const verdicts = new Map(roots.filter(({ depth }) => depth === 1).map((root) => [root, this.#judge(root.id)]));
      const chosen = dryRun ? [] : roots.filter((root) => (verdicts.get(root) ?? "pruned") === "pruned");
      if (chosen.length > 0) {
        await this.#step(() => {
          for (const root of chosen) if (!this.#hide(root)) verdicts.set(root, "running");
        });
      }
      for (const [{ id }, verdict] of verdicts) this.#listener.judged(id, verdict);
      const hidden = chosen.filter((root) => verdicts.get(root) !== "running");
      if (hidden.length > 0) await this.#remove(hidden.map(({ id }) => id));
    }
    if (dryRun) return 0;
    await this.#step(() => this.#owners.sweep());
    await this.#remove([]);
    this.#db.checkpoint("TRUNCATE");
    return this.#freedBytes;
  }

  #judge(id: string): Verdict {
    if (this.#owners.of(id) !== null) return "running";
    if (this.#db.exists("delegations WHERE id = ? AND staged", [id])) return "pruned";
    const settled =
      "SELECT 1 FROM entries WHERE delegation = t.delegation AND task = t.task AND current AND NOT resumable";
    const left = [
      "backlog WHERE delegation = ?",
      "delegations WHERE id = ? AND workflow IS NOT NULL AND outcome ->> 'status' IS NOT 'completed'",
      `tasks t WHERE delegation = ? AND NOT dropped AND NOT EXISTS (${settled})`,
    ];
    if (!this.#terms.unfinished && left.some((rows) => this.#db.exists(rows, [id]))) return "unfinished";
    const offered = this.#db.exists("units JOIN offers USING (id) WHERE delegation = ?", [id]);
    return offered && !this.#terms.unacknowledged ? "unacknowledged" : "pruned";
  }

  /** False when an engine has taken the tree up since it was judged. */
  #hide({ id, endedAt, owner }: Root): boolean {
    const changed = "delegations WHERE id = ? AND (ended_at IS NOT ? OR owner IS NOT ?)";
    if (this.#db.exists(changed, [id, endedAt, owner])) return false;
    const units = "SELECT u.id FROM delegations d JOIN units u ON u.delegation = d.id WHERE root = ?";
    this.#db.run(`DELETE FROM offers WHERE id IN (${units})`, [id]);
    for (const { batch } of new StoredBatches(this.#db).open(id)) {
      const file = batch.file === undefined ? "" : `, and delete the file ${batch.file}`;
      this.#listener.warn(
        `${id} had not collected the batch ${batch.provider_id ?? batch.id}. If that still runs, cancel it at the provider${file}.`,
      );
    }
    this.#db.run("UPDATE store.delegations SET depth = 0 WHERE id = ?", [id]);
    return true;
  }

  /**
   * Shrinks the file as it goes. SQLite searches its whole list of free pages for each page that it gives back, so
   * shrinking once at the end would take quadratic time.
   */
  async #remove(roots: string[]): Promise<void> {
    const db = this.#db;
    const rows = this.#deletions(JSON.stringify(roots));
    let [moreRows, morePages] = [true, false];
    while (moreRows || morePages) {
      await this.#step(() => {
        if (!morePages) moreRows = !rows.next().done;
        const [before, most] = [db.pragma("page_count"), 2 * this.#stepPages()];
        db.exec(`PRAGMA store.incremental_vacuum(${most})`);
        const pages = before - db.pragma("page_count");
        this.#freedBytes += pages * this.#pageBytes;
        morePages = pages >= most;
      });
    }
  }

  /** Deletes the rows of the trees whose roots a JSON list names, and yields whenever a transaction has had its share. */
  *#deletions(roots: string): Generator<void> {
    const db = this.#db;
    const tables = db.all<{ name: string; key: string; size: string }>(TABLES, []);
    // A root goes last, as it is what marks its tree as hidden.
    const next = (which: string): string[] =>
      db.column(`SELECT id FROM delegations WHERE root IN ${LISTED} AND ${which} LIMIT ?`, [
        roots,
        DELEGATIONS_PER_STATEMENT,
      ]);
    let room = this.#stepBytes();
    for (const which of ["depth > 1", "depth = 0"]) {
      for (let ids = next(which); ids.length > 0; ids = next(which)) {
        for (const { name, key, size } of tables) {
          const sql = `SELECT rowid AS rowid, ${size} AS bytes FROM store.${name} WHERE ${key} IN ${LISTED} LIMIT ${ROWS_PER_STATEMENT}`;
          for (let more = true; more; ) {
            const taken: number[] = [];
            for (const { rowid, bytes } of db.all<{ rowid: number; bytes: number }>(sql, [JSON.stringify(ids)])) {
              taken.push(rowid);
              room -= bytes + ROW_BYTES;
              if (room <= 0) break;
            }
            db.run(`DELETE FROM store.${name} WHERE rowid IN ${LISTED}`, [JSON.stringify(taken)]);
            more = room <= 0 || taken.length === ROWS_PER_STATEMENT;
            if (room > 0) continue;
            yield;
            room = this.#stepBytes();
          }
        }
      }
    }
  }

  /** One transaction, and then a pause of half its length, in which other processes can write. */
  async #step(work: () => void): Promise<void> {
    await this.#db.untilFree(this.#listener.warn);
    const began = performance.now();
    this.#db.transaction(work);
    const heldMs = performance.now() - began;
    this.#makeRoom();
    await setTimeout(heldMs / 2);
  }

  /** Folds the write-ahead log into the file, which then shrinks, while the log's room is used again. */
  #makeRoom(): void {
    try {
      this.#db.checkpoint("PASSIVE");
    } catch {
      // It may succeed once more is removed. The last checkpoint reports it otherwise.
    }
  }

  #stepBytes(): number {
    return Math.min(Math.max(this.#freedBytes * STEP_BYTES.shareOfFreed, STEP_BYTES.least), STEP_BYTES.most);
  }

  #stepPages(): number {
    return Math.ceil(this.#stepBytes() / this.#pageBytes);
  }
}
