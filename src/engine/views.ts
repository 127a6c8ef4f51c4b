import {
  addTokens,
  cacheSaving,
  type DelegationStanding,
  type Entry,
  noCounts,
  noTokens,
  overallStatus,
  totalOf,
} from "../protocol/entry.js";
import { DelegationError } from "../protocol/errors.js";
import { parseId } from "../protocol/ids.js";
import { defined, type JsonObject } from "../protocol/json.js";
import { elapsedAt } from "../protocol/pauses.js";
import type { Store } from "../store/store.js";
import { entryPage, textPage } from "../tasks/model-view.js";

export interface Waited {
  standing: DelegationStanding;
  /** In task order. */
  entries(which: "all" | "completed" | "others"): Iterable<Entry>;
}

export function* failuresFirst(entries: Waited["entries"]): Generator<Entry> {
  yield* entries("others");
  yield* entries("completed");
}

/** Where a stored delegation stands, whichever process runs it. */
export function standingOf(store: Store, id: string, nowMs: number): DelegationStanding {
  // Asked first: one that ends in between then reads as running with all its entries, and never as suspended.
  const running = store.owners.of(id) !== null;
  const record = store.delegation(id);
  if (!record) throw new DelegationError("unknown_id", `There is no delegation "${id}". Check the id.`);
  const { delegation_id, counts, ...totals } = store.summary(id);
  const total = store.taskCount(id);
  const pending = total - totalOf(counts);
  const { workflow } = record.plan;
  const ended = workflow ? store.workflows.status(id) : overallStatus(counts);
  const status = running
    ? "running"
    : !ended || (pending > 0 && !(workflow && ended === "failed"))
      ? "suspended"
      : ended;
  if (running && record.endedAt === null)
    totals.total_duration_seconds = Math.round(elapsedAt(nowMs, record.createdAt, record.plan.pauses)) / 1000;
  const created_at = new Date(record.createdAt).toISOString();
  const about = workflow && { workflow: defined({ name: workflow.name, file: workflow.file }) };
  return { delegation_id, status, counts, pending, ...totals, created_at, ...about };
}

/** A delegation, a unit or a child as it is now. The figures of a unit or a child leave out descendants. */
export function viewOf(store: Store, { id }: { id: string }, running: boolean, nowMs: number): Waited {
  const { delegation, index, unit } = parseId(id);
  if (!unit && index === undefined) {
    const standing = standingOf(store, id, nowMs);
    const outcome = standing.workflow && standing.status !== "running" ? store.workflows.outcome(id) : undefined;
    return {
      standing: { ...standing, ...outcome, status: standing.status },
      entries: (which) => store.entries(id, which),
    };
  }
  const some = index === undefined ? store.units.entries(id) : [store.entry(delegation, index) ?? []].flat();
  const [counts, tokens] = [noCounts(), noTokens()];
  for (const entry of some) {
    counts[entry.status]++;
    if (entry.tokens) addTokens(tokens, entry.tokens);
  }
  const costs = some.flatMap(({ tokens, cost_usd }) =>
    tokens?.input || tokens?.output ? [cost_usd ?? Number.NaN] : [],
  );
  const cost = costs.reduce((sum, each) => sum + each, 0);
  const pending = unit ? (store.units.pending(id)?.length ?? 0) : 1 - some.length;
  const standing: DelegationStanding = {
    delegation_id: unit ? id : delegation,
    status: pending === 0 ? overallStatus(counts) : running ? "running" : "suspended",
    counts,
    reused: some.filter(({ reused_from }) => reused_from !== undefined).length,
    pending,
    tokens,
    cost_usd: costs.length === 0 || Number.isNaN(cost) ? null : Number(cost.toFixed(9)),
    ...cacheSaving(some.reduce((sum, entry) => sum + (entry.cache_saved_usd ?? 0), 0)),
    total_duration_seconds: some.reduce((longest, entry) => Math.max(longest, entry.duration_seconds), 0),
    created_at: new Date(store.delegation(delegation)?.createdAt ?? nowMs).toISOString(),
  };
  return {
    standing,
    entries: (which) =>
      some.filter(({ status }) => which === "all" || (which === "completed") === (status === "completed")),
  };
}

/** For a child, a page of its text from a character on. Else a page of entries from a task index on. */
export function resultPage(store: Store, id: string, offset: number, maxBytes?: number): JsonObject {
  const { delegation, index, unit } = parseId(id);
  if (index === undefined) {
    const entries = unit
      ? store.units.entries(id).filter(({ task_index }) => task_index >= offset)
      : store.entries(delegation, "all", offset);
    return entryPage(id, entries, maxBytes);
  }
  const entry = store.entry(delegation, index);
  if (entry) return textPage(entry, offset, maxBytes);
  if (!store.isUnfinished(delegation, index))
    throw new DelegationError("unknown_id", `There is no "${id}". Check the id.`);
  throw new DelegationError("not_ended", `${id} has not ended. Wait for it first.`);
}
