import type { Runs } from "../../engine/api/runs.js";
import type { Row } from "../../protocol/feed.js";
import { figure } from "../charts/figures.js";
import { scriptJson } from "./document.js";
import { type Advise, overviewOf } from "./overview.js";
import type { Snapshot } from "./shapes.js";
import { totalsOf } from "./totals.js";
import { Traffic } from "./traffic.js";
import { transcriptOf } from "./transcript.js";

const MAX_ROWS = 10_000;
const MAX_ROW_BYTES = 6 * 2 ** 20;
const MAX_TRANSCRIPT_BYTES = 4 * 2 ** 20;
const EXTENT = { steps: 60, chars: 4_000, withTask: true };

/** The order in which children go in: failures, others that were cut off, completed ones, and those that never began. */
function rankOf({ status, requests }: Row): number {
  if (status === "completed") return 2;
  if (status !== null && status !== "interrupted") return 0;
  return requests > 0 ? 1 : 3;
}

/** A tree as it is now, in bounded space. */
export function snapshotOf(runs: Runs, id: string, advise: Advise): Snapshot {
  const feed = runs.feed();
  const now = Date.now();
  const run = feed.run(id);
  const ranks: Row[][] = [[], [], [], []];
  /** One child for each error code, so that a rare cause is not crowded out by a common one. */
  const examples = new Map<string, Row>();
  function* keeping(rows: Iterable<Row>): Generator<Row> {
    for (const row of rows) {
      const kept = ranks[rankOf(row)] ?? [];
      if (row.code !== null && !examples.has(row.code)) examples.set(row.code, row);
      else if (kept.length < MAX_ROWS) kept.push(row);
      yield row;
    }
  }
  const totals = totalsOf(keeping(feed.rows(id)), run);
  const rows = [...within(MAX_ROW_BYTES, [...examples.values(), ...ranks.flat()].slice(0, MAX_ROWS))];
  const transcripts = [...within(MAX_TRANSCRIPT_BYTES, transcriptsOf(runs, rows))];
  const cut =
    transcripts.length < totals.children
      ? `This report lists ${figure(rows.length)} of ${figure(totals.children)} children and has the transcripts of ${figure(transcripts.length)}, failures first. Its totals and charts cover them all. On the machine that ran it, retinue serve shows every child, retinue results ${id} gives every answer, and retinue log CHILD_ID gives a transcript.`
      : "";
  const traffic = new Traffic();
  for (const page of feed.ticks(id)) traffic.add(page);
  const changes = {
    run,
    workflow: feed.workflow(run),
    batches: feed.batches(id),
    now,
    overview: overviewOf(runs.get(id), run.status === "running", advise),
    rows,
    errors: feed.errors([...examples.values()]),
    ticks: traffic.ticks,
    fresh: true,
    more: false,
    cursor: "",
  };
  return { changes, totals, transcripts: Object.fromEntries(transcripts), cut };
}

function* transcriptsOf(runs: Runs, rows: readonly Row[]) {
  for (const { id, task } of rows) {
    const child = runs.find(id);
    const from = Math.max(0, (child?.stepCount(task) ?? 0) - EXTENT.steps);
    yield [id, { ...transcriptOf(child, id, { ...EXTENT, from }), more: false }] as const;
  }
}

/** The first items, as many as fit in the file in this many bytes. */
function* within<Item>(bytes: number, items: Iterable<Item>): Generator<Item> {
  let left = bytes;
  for (const item of items) {
    left -= Buffer.byteLength(scriptJson(item));
    if (left < 0) return;
    yield item;
  }
}
