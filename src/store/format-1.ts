// Shows a store of format 1 as one of today's format, without writing to it. A migration rewrites every step, and so needs
// a writable home with room for a second copy of them.
import { RESUMABLE_IN_FORMAT_1, TABLES_SINCE_FORMAT_1 } from "./schema.js";

const field = (path: string): string => `iif(json_valid(json), json ->> '$.${path}', NULL)`;

/** SQLite looks for a name in `temp` first. A write must name its table as `store.TABLE` to get past these. */
export const FORMAT_1_VIEWS = `
  CREATE VIEW temp.delegations AS
    SELECT rowid AS rowid, *, 0 AS staged, NULL AS workflow, NULL AS outcome FROM store.delegations;
  CREATE VIEW temp.tasks AS SELECT rowid AS rowid, *, 0 AS dropped FROM store.tasks;
  CREATE VIEW temp.steps AS
    SELECT rowid AS rowid, delegation, task, step, at, leg AS deployment, json, coalesce(${field("type")}, '') AS type,
      coalesce(${field("tokens.input")}, 0) AS input_tokens, coalesce(${field("tokens.output")}, 0) AS output_tokens,
      ${field("costUsd")} AS cost_usd, iif(${field("type")} = 'failure', ${field("problem.code")}, NULL) AS error_code,
      NULL AS route
    FROM store.steps;
  CREATE VIEW temp.entries AS
    SELECT rowid AS rowid, *, iif(${RESUMABLE_IN_FORMAT_1}, 1, 0) AS resumable, NULL AS key, NULL AS basis, NULL AS origin,
      0 AS cache_write_tokens, 0.0 AS cache_saved_usd
    FROM store.entries;
  ${TABLES_SINCE_FORMAT_1.replaceAll("store.", "temp.")}`;

/** A view has no index to name. */
export function forViews(sql: string): string {
  return sql.replaceAll(/ INDEXED BY \w+/g, "");
}
