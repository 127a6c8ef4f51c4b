import { closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import Libsql from "libsql";
import { codeOf, RetinueError } from "../protocol/errors.js";
import { listOf } from "../protocol/json.js";
import { explain, HELD, heldWarning, isHeld, StoreError } from "./failures.js";
import { FORMAT_1_VIEWS, forViews } from "./format-1.js";
import { sizeOf } from "./reserve.js";
import { APPLICATION_ID, MIGRATIONS } from "./schema.js";

/** How long a statement blocks for another process that shares the home, unless its caller can wait in a better way. */
const BUSY_TIMEOUT_MS = 10_000;
/** The same for what can be left undone for now. */
const BRIEF_TIMEOUT_MS = 250;
const MAX_LOG_TRIES = 20;

export type Value = string | number | null;
type Statement = Libsql.Statement<[Value[]]>;
type Prepared = { statement: Statement; names: string[] };

const ROWS_PER_STATEMENT = [32, 4, 1];
const NO_VALUES: readonly Value[] = [];

/**
 * The SQLite driver, behind the few calls that the store needs. Every failure is a `RetinueError`.
 *
 * The driver keeps a closed connection open until its statements are garbage-collected. So the file is attached, as
 * `store`, to a connection in memory: detaching it folds in the write-ahead log and frees it at once.
 */
export class Database {
  readonly path: string;
  readonly #driver: Libsql.Database;
  readonly #statements = new Map<string, Prepared>();
  /** Writes that found the store held, by their text and values. There are at most a few for each delegation and order. */
  readonly #deferred = new Map<string, [sql: string, values: Value[]]>();
  #retry: NodeJS.Timeout | undefined;
  /** Why it is open only for reading, if it is. */
  #unwritable: StoreError | undefined;
  /** When the file was last changed, if it is read without locks. */
  #changedAt: number | undefined;
  /** Reads the file's format. Set while a file of format 1 is read through views. */
  #viewedFormat: Statement | undefined;

  /**
   * With `orRead`, a file on a full disk or in a read-only folder is opened all the same, and only its writes fail. One of
   * format 1 is then not migrated: it can be read, pruned and given orders, and can't store work.
   */
  constructor(path: string, { orRead = false } = {}) {
    this.path = path;
    this.#driver = new Libsql(":memory:");
    this.#driver.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    try {
      this.#open(orRead);
    } catch (cause) {
      const error = explain(path, cause);
      const isUnwritable = error instanceof StoreError && (error.kind === "full" || error.kind === "unwritable");
      if (orRead && isUnwritable && this.#openToRead()) this.#unwritable = error;
      else {
        this.close();
        throw error;
      }
    }
  }

  #open(orRead: boolean): void {
    const path = this.path;
    // Transcripts hold whatever children read, so the store is private to its owner.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // Never for a file that exists: closing it would drop the locks that this process has on it.
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
    this.run("ATTACH ? AS store", [path]);
    // Before any write, so that a file that is not ours to use is left as it is.
    this.#driver.exec("BEGIN");
    const version = this.#version();
    this.#driver.exec("COMMIT");
    // Counts only before the first write. It lets pruning give space back.
    if (version === 0) this.#driver.exec("PRAGMA store.auto_vacuum = INCREMENTAL");
    this.#useLog();
    // NORMAL survives the death of the process. A power cut can undo the latest commits, and damages nothing.
    this.#driver.exec("PRAGMA store.synchronous = NORMAL");
    if (orRead && version === 1) this.#viewFormat1();
    else if (version < MIGRATIONS.length) this.transaction(() => this.#migrate());
  }

  #viewFormat1(): void {
    this.#driver.exec(FORMAT_1_VIEWS);
    this.#viewedFormat = this.#prepare("PRAGMA store.user_version").statement;
  }

  /**
   * Even a reader makes the write-ahead log and its index, unless it is told that the file never changes. So where
   * there is no log, each query checks that for itself. Returns false for a file that must be written to be read.
   */
  #openToRead(): boolean {
    try {
      this.#detach();
      const hasLog = sizeOf(`${this.path}-wal`) > 0;
      if (!hasLog) this.#changedAt = statSync(this.path).mtimeMs;
      this.run("ATTACH ? AS store", [`${pathToFileURL(this.path)}?mode=ro&${hasLog ? "readonly_shm" : "immutable"}=1`]);
      const version = this.#version();
      if (version === 1) this.#viewFormat1();
      return version > 0;
    } catch {
      return false;
    }
  }

  run(sql: string, values: Value[]): void {
    try {
      this.#prepare(sql).statement.run(values);
    } catch (error) {
      throw this.#unwritable ?? explain(this.path, error);
    }
  }

  /** For a write that nobody waits for. If the store is held, it is made once that ends, before any later transaction. */
  runSoon(sql: string, values: Value[]): void {
    const isFirst = this.#deferred.size === 0;
    this.#deferred.set(JSON.stringify([sql, values]), [sql, values]);
    if (isFirst) this.#runDeferred(BRIEF_TIMEOUT_MS);
  }

  /** Runs it to its end, whatever rows it gives. */
  exec(sql: string): void {
    this.all(sql, []);
    this.#statements.delete(sql);
  }

  pragma(name: string): number {
    const sql = `PRAGMA store.${name}`;
    // Some pragmas' values are fixed when their statements are prepared.
    this.#statements.delete(sql);
    return this.column<number>(sql, [])[0] ?? 0;
  }

  /** `row` is the placeholders of one row. */
  insert(head: string, row: string, rows: Value[][]): void {
    let at = 0;
    for (const size of ROWS_PER_STATEMENT) {
      if (at + size > rows.length) continue;
      const sql = `${head} VALUES ${Array(size).fill(row).join()}`;
      for (; at + size <= rows.length; at += size) this.run(sql, NO_VALUES.concat(...rows.slice(at, at + size)));
    }
  }

  /**
   * Rows by their columns' names, with the column that `json` names parsed. `Row` is trusted, as only this folder writes
   * the file. Select a user's text as JSON or as bytes: half a surrogate pair that SQLite takes out of JSON is invalid
   * UTF-8, on which the driver ends the process.
   */
  all<Row>(sql: string, values: Value[], json?: keyof Row): Row[] {
    return this.#query(sql, json, (statement) => statement.all(values));
  }

  /** The first row, if there is one. */
  get<Row>(sql: string, values: Value[], json?: keyof Row): Row | undefined {
    return this.#query<Row>(sql, json, (statement) => [statement.get(values)].filter(Boolean))[0];
  }

  /** For a query that always gives a row. */
  one<Row>(sql: string, values: Value[], json?: keyof Row): Row {
    const row = this.get(sql, values, json);
    if (row) return row;
    throw new RetinueError("store", `The store ${this.path} is damaged: it lacks a row for ${values.join(", ")}.`);
  }

  /** For a query of one column. */
  column<Item>(sql: string, values: Value[]): Item[] {
    return this.all<Record<string, Item>>(sql, values).flatMap(Object.values);
  }

  /** For a query of one number. Null and no row are 0. */
  number(sql: string, values: Value[]): number {
    return Object.values(this.get<Record<string, number | null>>(sql, values) ?? {})[0] ?? 0;
  }

  /** `rows` is a table and a condition. */
  exists(rows: string, values: Value[]): boolean {
    return this.number(`SELECT 1 FROM ${rows} LIMIT 1`, values) === 1;
  }

  /** The driver's own helper hides the cause when SQLite has rolled back by itself, as it does on a full disk. */
  transaction(work: () => void, blockMs = BUSY_TIMEOUT_MS): void {
    if (this.#unwritable) throw this.#unwritable;
    try {
      this.#blocking(blockMs, () => this.#driver.exec("BEGIN IMMEDIATE"));
      // A newer Retinue may have migrated the file since it was opened here.
      this.#checkFormat(this.number("PRAGMA store.user_version", []));
      for (const [sql, values] of this.#deferred.values()) this.run(sql, values);
      work();
      this.#driver.exec("COMMIT");
      this.#deferred.clear();
    } catch (error) {
      if (this.#driver.inTransaction) this.#driver.exec("ROLLBACK");
      throw explain(this.path, error);
    }
  }

  /** Whether another process holds the lock that a write needs. */
  isHeld(): boolean {
    try {
      this.transaction(() => {}, HELD.blockMs);
      return false;
    } catch (error) {
      return isHeld(error);
    }
  }

  /** Waits, with the event loop free, until no other process holds the store. Throws once that `isWanted` no more. */
  async untilFree(warn: (message: string) => void, isWanted = (): boolean => true): Promise<void> {
    const since = Date.now();
    for (let warned = false; this.isHeld(); ) {
      if (!warned && Date.now() - since >= HELD.warnAfterMs) {
        warned = true;
        warn(heldWarning(this.path, since));
      }
      await sleep(HELD.retryMs);
      if (!isWanted()) throw new StoreError(this.path, "database is locked", "held");
    }
  }

  /** `TRUNCATE` also empties the log's file, unless another process is using it. */
  checkpoint(mode: "PASSIVE" | "TRUNCATE"): void {
    this.#blocking(BRIEF_TIMEOUT_MS, () => this.exec(`PRAGMA store.wal_checkpoint(${mode})`));
  }

  close(): void {
    this.#runDeferred(BRIEF_TIMEOUT_MS);
    clearTimeout(this.#retry);
    this.#changedAt = undefined;
    this.#detach();
    this.#driver.close();
  }

  #detach(): void {
    this.#viewedFormat = undefined;
    this.#statements.clear();
    if (this.#driver.inTransaction) this.#driver.exec("ROLLBACK");
    if (this.all("PRAGMA database_list", []).length > 1) this.#driver.exec("DETACH store");
  }

  #blocking(blockMs: number, work: () => void): void {
    this.#driver.exec(`PRAGMA busy_timeout = ${blockMs}`);
    try {
      work();
    } finally {
      this.#driver.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }

  #runDeferred(blockMs: number): void {
    clearTimeout(this.#retry);
    try {
      if (this.#deferred.size > 0) this.transaction(() => {}, blockMs);
    } catch (error) {
      // Any other failure is reported by the next write that somebody waits for.
      if (!isHeld(error)) this.#deferred.clear();
      else this.#retry = setTimeout(() => this.#runDeferred(HELD.blockMs), HELD.retryMs).unref();
    }
  }

  #query<Row>(sql: string, json: keyof Row | undefined, read: (statement: Statement) => unknown[]): Row[] {
    try {
      const { statement, names } = this.#prepare(sql);
      const typed = (row: unknown[]) => {
        const fields: Record<string, unknown> = {};
        names.forEach((name, at) => {
          fields[name] = name === json ? JSON.parse(String(row[at])) : row[at];
        });
        return fields;
      };
      return read(statement).map(listOf).map(typed) as Row[];
    } catch (error) {
      throw explain(this.path, error);
    } finally {
      this.#checkUnchanged();
    }
  }

  #checkUnchanged(): void {
    const isRewritten = this.#changedAt !== undefined && this.#changedAt !== statSync(this.path).mtimeMs;
    const isMigrated = this.#viewedFormat && listOf(this.#viewedFormat.get([]))[0] !== 1;
    if (!isRewritten && !isMigrated) return;
    throw new RetinueError("store", `Another process changed ${this.path} while it was read. Try again.`);
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#statements.get(sql);
    if (!prepared) {
      const statement = this.#driver.prepare<[Value[]]>(this.#viewedFormat ? forViews(sql) : sql);
      prepared = { statement, names: statement.columns().map(({ name }) => name) };
      // The driver would add a field of its own to a row that it names.
      if (prepared.names.length > 0) statement.raw();
      this.#statements.set(sql, prepared);
    }
    return prepared;
  }

  /** SQLite does not wait for a lock to make this change, as it does to begin a transaction. */
  #useLog(): void {
    for (let tries = 1; ; tries++) {
      try {
        this.#driver.exec("PRAGMA store.journal_mode = WAL");
        return;
      } catch (error) {
        if (tries === MAX_LOG_TRIES || !/BUSY/.test(codeOf(error))) throw error;
        this.transaction(() => {});
      }
    }
  }

  #version(): number {
    const owner = this.pragma("application_id");
    const version = this.pragma("user_version");
    const tables = this.number("SELECT count(*) FROM store.sqlite_schema", []);
    if (owner !== APPLICATION_ID && (owner !== 0 || tables !== 0)) {
      throw new RetinueError("store", `${this.path} is not a Retinue store. Move it away, or use another home.`);
    }
    this.#checkFormat(version);
    return version;
  }

  #checkFormat(version: number): void {
    if (version <= MIGRATIONS.length) return;
    const message = `${this.path} was written by a newer Retinue (format ${version}; this one reads up to ${MIGRATIONS.length}). Upgrade Retinue, or use another home.`;
    throw new RetinueError("store", message);
  }

  /** Reads the version again, as another process may have migrated while this one waited for the lock. */
  #migrate(): void {
    for (const sql of MIGRATIONS.slice(this.#version())) this.#driver.exec(sql);
    this.#driver.exec(
      `PRAGMA store.application_id = ${APPLICATION_ID}; PRAGMA store.user_version = ${MIGRATIONS.length}`,
    );
  }
}
