import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isResumable } from "../../src/protocol/entry.js";
import { ERROR_CODES } from "../../src/protocol/error-codes.js";
import { factsOf } from "../../src/protocol/transcript.js";
import { Database } from "../../src/store/database.js";
import { MIGRATIONS } from "../../src/store/schema.js";
import { Store } from "../../src/store/store.js";
import { cli, engineIn, folder, parseLines, ROOT, server } from "../support/harness.js";
import { fill, load, query } from "./frozen/dump.mjs";
import { observe, requestsOf, resumeAll } from "./frozen/observe.mjs";
import { backend, filesOf, model, ODD_TEXT, STEER } from "./frozen/world.mjs";

const FROZEN = join(ROOT, "test/store/frozen");
const formats = readdirSync(FROZEN).flatMap((name) => /^(format-\d+)\.sql$/.exec(name)?.[1] ?? []);

async function thaw(format: string) {
  const sim = await server(model());
  const place = { url: sim.url, folder: folder(filesOf(sim.url)) };
  const [home, workspace] = [join(place.folder, "home"), join(place.folder, "workspace")];
  const read = (ending: string) => fill(readFileSync(join(FROZEN, format + ending), "utf8"), place);
  const path = join(home, "retinue.db");
  load(path, read(".sql"));
  const run = (...args: string[]) => cli([...args, "--home", home]);
  return { sim, home, workspace, path, run, expected: JSON.parse(read(".json")) };
}

/** Comments, spacing and the quotes that ALTER TABLE adds make no difference. */
function schemaOnceOpened(path: string) {
  new Store(path).close();
  const objects = query(path, "SELECT sql FROM store.sqlite_schema WHERE sql IS NOT NULL ORDER BY name");
  return objects.map(([sql]) =>
    sql
      .replace(/--.*|"/g, "")
      .match(/\w+|\S/g)
      .join(" "),
  );
}

test("today's format is frozen", () => {
  expect(formats, "Run `npm run freeze:store`, and commit what it writes.").toContain(`format-${MIGRATIONS.length}`);
});

test("entries of format 1 are marked for a resume as new ones are, whatever their code", async () => {
  const { path } = await thaw("format-1");
  // No entry of format 1 has these.
  const codes = Object.keys(ERROR_CODES).filter(
    (code) => !["check_failed", "max_failures", "batch_unanswered", "no_sandbox"].includes(code),
  );
  const endings = [
    ...[...codes, "a_backends_own"].map((error_code) => ({ status: "failed", error_code })),
    { status: "timeout", error_code: "timeout", stalled: true },
    { status: "timeout", error_code: "timeout" },
    { status: "interrupted" },
    { status: "completed" },
  ];
  const entries = endings.flatMap((ending) => [0, 1].map((api_calls) => ({ ...ending, api_calls })));
  const rows = entries.map((entry, task) => {
    const json = `'${JSON.stringify(entry)}'`;
    return `(NULL, 'all', ${task}, 1, 1, NULL, '${entry.status}', ${json} ->> 'error_code', 0, 0, 0, 0, NULL, 0, ${json})`;
  });
  load(path, `INSERT INTO entries VALUES ${rows.join()}`);
  new Store(path).close();
  const marks = query(path, "SELECT resumable FROM entries WHERE delegation = 'all' ORDER BY task").flat();
  expect(entries.filter((_, task) => marks[task])).toEqual(entries.filter(isResumable));
});

test("a store of format 1 reads the same before and after it is migrated, and a reader notices the migration", async () => {
  const { path } = await thaw("format-1");
  const fresh = join(folder(), "retinue.db");
  new Store(fresh).close();
  const tables = query(fresh, "SELECT name FROM store.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
  const rowsOf = (db) => tables.map(([table]) => db.all(`SELECT rowid AS rowid, * FROM ${table} ORDER BY 1`, []));
  const reader = new Database(path, { orRead: true });
  const viewed = rowsOf(reader);
  expect(reader.pragma("user_version")).toBe(1);
  const migrated = new Database(path);
  expect(viewed).toEqual(rowsOf(migrated));
  expect(() => rowsOf(reader)).toThrow("Try again");
  for (const db of [reader, migrated]) db.close();
});

test("the units of a store of format 1 are read, and its finished work is pruned, without a migration", async () => {
  const { path, run, expected } = await thaw("format-1");
  const { ids, stored } = expected;
  const [unit] = Object.values(stored).flatMap(({ units }) => units.filter(({ group }) => group));
  expect(parseLines((await run("results", unit.delegation_id)).stdout)).toMatchObject(unit.results);
  const { pruned, kept } = JSON.parse((await run("prune", "--older-than", "0s", "--json")).stdout);
  expect([pruned, kept.unfinished]).toEqual([
    expect.arrayContaining([ids.finished]),
    expect.arrayContaining([ids.midway, ids.stopped, ids.backlog]),
  ]);
  expect(query(path, "PRAGMA store.user_version")).toEqual([[1]]);
  expect((await run("resume", ids.tree)).code).toBe(0);
});

describe.each(formats)("a store of %s", (format) => {
  test("has the schema of a new store, once it is opened", async () => {
    const { path } = await thaw(format);
    const fix = `The schema changed, and stores that users have would not. Put the released elements of MIGRATIONS in src/store/schema.ts back as they were, add a migration at its end, and run \`npm run freeze:store\`.`;
    expect(schemaOnceOpened(join(folder(), "retinue.db")), fix).toEqual(schemaOnceOpened(path));
  });

  test("has each step's figures in its columns, once it is opened", async () => {
    const { path } = await thaw(format);
    new Store(path).close();
    const rows = query(path, "SELECT json, type, input_tokens, output_tokens, cost_usd, error_code FROM steps");
    expect(rows.map(([, type]) => type)).toEqual(expect.arrayContaining(["reply", "failure", "fallback", "tool"]));
    for (const [json, ...columns] of rows) {
      const { type, input = 0, output = 0, costUsd = null, code = null } = factsOf(JSON.parse(json));
      expect(columns).toEqual([type, input, output, costUsd, code]);
    }
  });

  test("is read by the command line", async () => {
    const { run, expected } = await thaw(format);
    const { ids, stored } = expected;
    const [list, status, results, log, report] = await Promise.all([
      run("list", "--json"),
      run("status", ids.backlog, "--json"),
      run("results", ids.finished),
      run("log", `sa-0-${ids.midway.slice("deleg_".length)}`, "--json"),
      run("report", ids.tree, "--out", "-"),
    ]);
    const listed = Object.fromEntries(JSON.parse(list.stdout).map(({ session, ...standing }) => [session, standing]));
    for (const session of Object.keys(ids)) expect(listed[session]).toMatchObject(stored[session].standing);
    expect(JSON.parse(status.stdout)).toMatchObject({ status: "suspended", resumable: 4, pid: null });
    expect(parseLines(results.stdout)).toMatchObject(stored.finished.entries);
    expect(parseLines(results.stdout)[0].summary).toBe(`did say ${ODD_TEXT}`);
    expect(parseLines(log.stdout).slice(-2)).toMatchObject([
      { type: "user", kind: "steer", text: STEER },
      { type: "end", status: "suspended" },
    ]);
    for (const text of ["did quick child", "slow child", "echo ran"]) expect(report.stdout).toContain(text);
  });

  test("gives its entries and units, and goes on from where it stopped", async () => {
    const { sim, home, workspace, run, expected } = await thaw(format);
    const engine = await engineIn(home, { delegationProviders: [backend(false)] });
    expect(await observe(engine, expected.ids)).toMatchObject(expected.stored);
    await resumeAll(engine, run, expected.ids);
    expect(requestsOf(sim)).toEqual(expected.requests);
    expect(await observe(engine, expected.ids)).toMatchObject(expected.resumed);
    expect(readdirSync(workspace)).not.toContain("effects.txt");
  });
});
