import type { ChildFigures } from "../protocol/child-figures.js";
import type { TaskUse } from "../protocol/model-tally.js";
import type { Step } from "../protocol/transcript.js";
import type { Database } from "./database.js";

/** The tables that gain a row whenever a child changes. A reader follows each by its row ids. */
export const LOGS = ["tasks", "starts", "steps", "entries"] as const;
export type Log = (typeof LOGS)[number];

/** The row ids after `after`, up to `upTo`, of which at most `limit` are read. */
export interface Span {
  after: number;
  upTo: number;
  limit: number;
}

export type ChildKey = [delegation: string, task: number];

export interface StoredChild extends ChildFigures {
  delegation: string;
  parent: ChildKey | null;
}

/** Requests that ended at one endpoint in one tick. */
export type StoredTraffic = [at: number, baseUrl: string, answered: number, throttled: number, failed: number];

interface Page<Item> {
  items: Item[];
  count: number;
  last: number;
}

const TICK_MS = 50;
const USES_PER_PAGE = 1_000;
const MAX_NAME_CHARS = 160;
/** Enough to get past a long template, to where goals differ. */
const MAX_GOAL_CHARS = 8_000;
const MAX_COLUMNS = { count: 50, chars: 200 };
/** Past this many rows of all trees, it is quicker to go through one tree's index. */
const MAX_ROWS_SCANNED = 20_000;

const OWN = "delegation = t.delegation AND task = t.task";
const REQUEST = "type IN ('reply', 'failure')";

/** A condition on the delegation `d`: it descends from a child that its workflow no longer asks for. */
const ORPHANED = `d.parent_delegation IS NOT NULL AND EXISTS (
  WITH RECURSIVE above (delegation, task) AS (SELECT d.parent_delegation, d.parent_task
    UNION ALL SELECT p.parent_delegation, p.parent_task FROM above JOIN delegations p ON p.id = above.delegation)
  SELECT 1 FROM above CROSS JOIN tasks a ON a.delegation = above.delegation AND a.task = above.task WHERE a.dropped)`;

/** A task's metadata as names and values. Its id is shown apart, and a value that only the goal holds is null. */
const COLUMNS = `(SELECT json_group_array(json_array(name, text)) FROM (
  SELECT substr(iif(typeof(key) = 'text', key, ''), 1, ${MAX_NAME_CHARS}) AS name, substr(iif(type IN ('true', 'false'), type, value), 1, ${MAX_COLUMNS.chars}) AS text
  FROM json_each(task_json, '$.metadata') WHERE lower(key) IS NOT 'id' AND value <> '' LIMIT ${MAX_COLUMNS.count}))`;

/** An entry's figures are at hand. Those of a child that has none are summed from its steps. Goals make it bytes: see `Database.all`. */
const CHILDREN = `
  WITH children AS MATERIALIZED (
    SELECT t.delegation, t.task, t.json AS task_json, d.rowid AS call, d.parent_delegation, d.parent_task, e.status, e.error_code,
      (SELECT nullif(at, 0) FROM starts WHERE ${OWN}) AS started,
      coalesce(e.at, (SELECT at FROM steps WHERE ${OWN} ORDER BY step DESC LIMIT 1)) AS last,
      iif(e.json ->> 'model' IS NULL, (SELECT json -> ('$.legs[' || coalesce((SELECT deployment FROM steps WHERE ${OWN} ORDER BY step DESC LIMIT 1), 0) || '].target')
        FROM parts WHERE delegation = t.delegation
          AND part = coalesce((SELECT route FROM steps WHERE ${OWN} ORDER BY step DESC LIMIT 1), t.json ->> 'route')), NULL) AS target,
      iif(e.seq IS NULL,
        (SELECT json_array(total(input_tokens), total(output_tokens), sum(cost_usd), count(*))
          FROM steps WHERE ${OWN} AND ${REQUEST}),
        json_array(e.input_tokens, e.output_tokens, e.cost_usd, e.json ->> 'api_calls')) AS work,
      e.json ->> 'provider' AS provider, e.json ->> 'model' AS model, e.json -> 'by_model' AS uses, e.origin,
      e.json -> 'escalated' AS escalated, e.json -> '$.checks[#-1].passed' AS passed, e.cached_tokens, e.cache_saved_usd
    FROM json_each(?) k CROSS JOIN tasks t ON t.delegation = k.value ->> 0 AND t.task = k.value ->> 1
    JOIN delegations d ON d.id = t.delegation
    LEFT JOIN entries e ON e.delegation = t.delegation AND e.task = t.task AND e.current 
    WHERE NOT t.dropped AND NOT (${ORPHANED}))
  SELECT CAST(json_group_array(json_object('delegation', delegation, 'task', task, 'call', call,
    'parent', json(iif(parent_delegation IS NULL, NULL, json_array(parent_delegation, parent_task))),
    'goal', substr(task_json ->> 'goal', 1, ${MAX_GOAL_CHARS}), 'label', substr(task_json ->> 'label', 1, ${MAX_NAME_CHARS}),
    'userId', substr(task_json ->> 'id', 1, ${MAX_NAME_CHARS}), 'columns', json(${COLUMNS}),
    'stage', task_json -> 'stage', 'provider', coalesce(provider, target ->> 'provider'), 'model', coalesce(model, target ->> 'model'),
    'status', status, 'code', error_code, 'startedAt', started, 'lastAt', last,
    'input', work ->> 0, 'output', work ->> 1, 'cost', work ->> 2, 'requests', work ->> 3,
    'cached', coalesce(cached_tokens, 0), 'saved', coalesce(cache_saved_usd, 0),
    'escalated', json(coalesce(escalated, 'false')), 'passed', json(passed), 'uses', json(uses), 'reused', json(iif(origin IS NULL, 'false', 'true')))) AS BLOB) AS json FROM children`;

const DESCENDANTS = `
  WITH RECURSIVE tree (id) AS (SELECT ? UNION SELECT d.id FROM delegations d JOIN tree ON d.parent_delegation = tree.id)
  SELECT id FROM tree`;

/** A page of a delegation's entries after a `seq`, but for those that took an earlier answer. */
const USES = `
  SELECT CAST(json_group_array(json_object('status', status, 'model', json -> 'model', 'input', input_tokens,
    'output', output_tokens, 'cost', cost_usd, 'requests', json -> 'api_calls', 'uses', json -> 'by_model')) AS BLOB) AS items,
    count(*) AS count, max(seq) AS last
  FROM (SELECT * FROM entries WHERE delegation = ? AND seq > ? AND current AND origin IS NULL ORDER BY seq LIMIT ${USES_PER_PAGE})`;

/** A tree over time, read a page at a time while any process adds to it. */
export class Timeline {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The newest row id of a log, over all trees. */
  end(log: Log): number {
    return this.#db.number(`SELECT max(rowid) FROM ${log}`, []);
  }

  /** The children of a tree that have rows in the span, and the row id to go on from. */
  changed(root: string, log: Log, span: Span): { keys: ChildKey[]; next: number } {
    const sql = `SELECT json_group_array(json_array(delegation, task)) AS items, count(*) AS count, max(id) AS last
      FROM (${rowsIn(log, span)})`;
    const [keys, next] = this.#page<ChildKey>(sql, root, span);
    return { keys, next };
  }

  children(keys: readonly ChildKey[]): StoredChild[] {
    return this.#db.one<{ json: StoredChild[] }>(CHILDREN, [JSON.stringify(keys)], "json").json;
  }

  /** When a tree last stored anything about a child, or 0. */
  lastAt(root: string): number {
    const latest = (log: Log): number => {
      const row = `SELECT max(rowid) FROM ${log} WHERE delegation IN (SELECT id FROM delegations WHERE root = ?)`;
      return this.#db.number(`SELECT at FROM ${log} WHERE rowid = (${row})`, [root]);
    };
    return Math.max(latest("starts"), latest("steps"), latest("entries"));
  }

  /** The output schema of a task as JSON, if it has one. */
  schema([delegation, task]: ChildKey): string | undefined {
    const sql = `SELECT json FROM parts WHERE delegation = ?
      AND part = (SELECT json ->> 'schema' FROM tasks WHERE delegation = parts.delegation AND task = ?)`;
    return this.#db.get<{ json: { schema: string } }>(sql, [delegation, task], "json")?.json.schema;
  }

  /**
   * What became of the requests among a span of a tree's steps, and the row id to go on from. One that Retinue gave up, as on a
   * stop, or cut short for a budget, is no fault of the endpoint's. Read as bytes, like `CHILDREN`.
   */
  traffic(root: string, span: Span): { ticks: StoredTraffic[]; next: number } {
    const sql = `WITH page AS MATERIALIZED (${rowsIn("steps", span)}),
      requests AS MATERIALIZED (
        SELECT at / ${TICK_MS} * ${TICK_MS} AS tick, s.delegation, deployment, coalesce(error_code, '') AS code,
          coalesce(s.route, (SELECT json ->> 'route' FROM tasks WHERE delegation = s.delegation AND task = s.task)) AS route
        FROM page CROSS JOIN steps s ON s.rowid = page.id WHERE ${REQUEST} AND error_code IS NOT 'aborted'),
      ticks AS (
        SELECT tick, delegation, route, deployment, sum(code IN ('', 'budget')) AS answered, count(*) AS requests,
          sum(code IN ('rate_limited', 'overloaded')) AS throttled FROM requests GROUP BY 1, 2, 3, 4)
      SELECT CAST(json_group_array(json_array(tick, coalesce(json ->> ('$.legs[' || deployment || '].target.baseUrl'), ''),
          answered, throttled, requests - answered - throttled)) AS BLOB) AS items,
          (SELECT count(*) FROM page) AS count, (SELECT max(id) FROM page) AS last
        FROM ticks JOIN parts ON parts.delegation = ticks.delegation AND part = route`;
    const [ticks, next] = this.#page<StoredTraffic>(sql, root, span);
    return { ticks, next };
  }

  /** What the entries of a delegation and its descendants say of their models, read a page at a time. */
  *uses(id: string): Generator<TaskUse> {
    for (const delegation of this.#db.column<string>(DESCENDANTS, [id])) {
      for (let after = 0, isFull = true; isFull; ) {
        const page = this.#db.one<Page<TaskUse>>(USES, [delegation, after], "items");
        yield* page.items;
        [after, isFull] = [page.last, page.count === USES_PER_PAGE];
      }
    }
  }

  /** Whether a workflow has children that it no longer asks for. */
  hasDropped(delegation: string): boolean {
    return this.#db.exists("tasks WHERE delegation = ? AND dropped", [delegation]);
  }

  /** The last lines that a workflow has logged, newest first. */
  lastLines(delegation: string, limit: number): { at: number; message: string }[] {
    const sql = "SELECT at, message FROM workflow_log WHERE delegation = ? ORDER BY seq DESC LIMIT ?";
    return this.#db.all(sql, [delegation, limit], "message");
  }

  stepCount([delegation, task]: ChildKey): number {
    return this.#db.number("SELECT count(*) FROM steps WHERE delegation = ? AND task = ?", [delegation, task]);
  }

  steps([delegation, task]: ChildKey, from: number, limit: number): { at: number; step: Step }[] {
    const sql =
      "SELECT at, json AS step FROM steps s WHERE delegation = ? AND task = ? AND s.step >= ? ORDER BY s.step LIMIT ?";
    return this.#db.all(sql, [delegation, task, from, limit], "step");
  }

  /** The items that a query makes of a span's rows, and the row id to go on from. */
  #page<Item>(sql: string, root: string, { after, upTo, limit }: Span): [Item[], number] {
    const page = this.#db.one<Page<Item>>(sql, [root, after, upTo, limit], "items");
    return [page.items, page.count === limit ? page.last : upTo];
  }
}

/** Takes a root, and a span's three numbers. A `+` keeps SQLite from searching by that column. */
function rowsIn(log: Log, { after, upTo }: Span): string {
  const [delegation, id] = upTo - after > MAX_ROWS_SCANNED ? ["delegation", "+rowid"] : ["+delegation", "rowid"];
  return `SELECT rowid AS id, delegation, task FROM ${log}
    WHERE ${delegation} IN (SELECT id FROM delegations WHERE root = ?) AND ${id} > ? AND ${id} <= ? ORDER BY ${id} LIMIT ?`;
}
