import type { Row, Run } from "../../protocol/feed.js";
import { ModelTally } from "../../protocol/model-tally.js";
import type { Cause, StageTotals, State, Totals } from "./shapes.js";

const MAX_ROUTES = 8;
const STOPS = ["stopped", "engine_closed"];

export function stateOf({ status, startedAt }: Row, run: Run): State {
  if (status !== null) return status;
  if (run.status !== "running") return "suspended";
  return startedAt === null ? "queued" : "running";
}

export function totalsOf(rows: Iterable<Row>, run: Run): Totals {
  const totals: Totals = {
    states: {},
    children: 0,
    nested: 0,
    reused: 0,
    escalated: 0,
    checks: { passed: 0, failed: 0 },
    causes: [],
    routes: [],
    hasColumns: false,
    cached: 0,
    saved: 0,
    input: 0,
    output: 0,
    cost: 0,
    priced: 0,
    unpriced: 0,
    requests: 0,
    lastAt: run.createdAt,
    models: [],
    stages: [],
  };
  const models = new ModelTally();
  const stages = new Map<string | null, StageTotals>();
  const causes = new Map<string, Cause>();
  const routes = new Set<string>();
  for (const row of rows) {
    const state = stateOf(row, run);
    totals.states[state] = (totals.states[state] ?? 0) + 1;
    totals.children++;
    if (run.workflow && row.parent === null) {
      const stage = stages.get(row.stage) ?? { stage: row.stage, tasks: 0, states: {} };
      stages.set(row.stage, stage);
      stage.tasks++;
      stage.states[state] = (stage.states[state] ?? 0) + 1;
    }
    if (row.code !== null && !STOPS.includes(row.code)) {
      const cause = causes.get(row.code) ?? { code: row.code, state, count: 0 };
      causes.set(row.code, cause);
      cause.count++;
    }
    if (row.model !== null && routes.size < MAX_ROUTES) routes.add(`${row.provider}/${row.model}`);
    if (row.parent !== null) totals.nested++;
    if (row.reused) totals.reused++;
    if (row.escalated) totals.escalated++;
    if (row.passed !== null) totals.checks[row.passed ? "passed" : "failed"]++;
    totals.hasColumns ||= row.columns.length > 0;
    totals.cached += row.cached;
    totals.saved += row.saved;
    models.add(row);
    totals.input += row.input;
    totals.output += row.output;
    totals.cost += row.cost ?? 0;
    if (row.input + row.output > 0) totals[row.cost === null ? "unpriced" : "priced"]++;
    totals.requests += row.requests;
    totals.lastAt = Math.max(totals.lastAt, row.lastAt ?? 0, row.startedAt ?? 0);
  }
  const isStaged = [...stages.keys()].some((name) => name !== null);
  return {
    ...totals,
    causes: [...causes.values()].sort((a, b) => b.count - a.count),
    routes: [...routes],
    models: models.figures(),
    stages: isStaged ? [...stages.values()] : [],
  };
}
