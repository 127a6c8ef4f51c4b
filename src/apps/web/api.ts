import type { Runs } from "../../engine/api/runs.js";
import { RetinueError } from "../../protocol/errors.js";
import type { Run } from "../../protocol/feed.js";
import type { FleetMonitor } from "./fleet-monitor.js";
import { type Advise, overviewOf } from "./overview.js";
import type { Overview, Update } from "./shapes.js";
import { transcriptOf } from "./transcript.js";

const EXTENT = { steps: 50, chars: 24_000 };

/** Answers the page's requests with plain data, or with undefined when there is no such route. */
export function apiOf(runs: Runs, fleet: FleetMonitor | null, advise: Advise): (method: string, url: URL) => unknown {
  const feed = runs.feed();
  /** The feed gives the same object for a run for as long as that has not changed. */
  const overviews = new WeakMap<Run, Overview>();
  function update(id: string, cursor: string): Update {
    const changes = feed.changes(id, cursor);
    const { run } = changes;
    const overview = overviews.get(run) ?? overviewOf(runs.get(id), run.status === "running", advise);
    overviews.set(run, overview);
    return { ...changes, overview };
  }
  return (method, { pathname, searchParams }) => {
    const [, name, id] = /^\/api\/(\w+)(?:\/([\w-]+))?$/.exec(pathname) ?? [];
    const route = `${method} ${name}`;
    if (id === undefined && route === "GET workers") return fleet?.view() ?? null;
    if (id === undefined) return route === "GET delegations" ? feed.runs() : undefined;
    if (route === "GET delegations") return update(id, searchParams.get("cursor") ?? "");
    if (route === "POST stop") return stop(runs, id);
    if (route !== "GET children") return undefined;
    const from = searchParams.get("from");
    if (from !== null && !/^\d{1,9}$/.test(from)) throw new RetinueError("bad_input", "from must be a step's number.");
    return transcriptOf(runs.find(id), id, { ...EXTENT, from: Number(from), withTask: from === null });
  };
}

/** The work may be of any session, and in any process that shares the home. */
async function stop(runs: Runs, id: string): Promise<{ stopped: boolean }> {
  return { stopped: await runs.get(id).requestStop() };
}
