// @ts-check
// One run of the benchmark's children with reuse, in a process of its own. Sends what it used.
import { createEngine } from "retinue";
import { expectedAnswer, goalOf, MODEL } from "../shared/workload.mjs";

process.on("disconnect", () => process.exit());

/** @type {{ url: string, home: string, workspace: string, children: number, changed: number, concurrency: number }} */
const { url, home, workspace, children, changed, concurrency } = JSON.parse(process.argv[2] ?? "");
const gap = Math.floor(children / changed);
/** A changed row asks about a case that the first run did not have. */
const cases = Array.from({ length: children }, (_, at) => (at % gap === 0 && at / gap < changed ? children + at : at));

const config = { model: { default: MODEL, base_url: url }, delegation: { max_concurrent_children: concurrency } };
const engine = await createEngine({ home, workspace, config });
const tasks = cases.map((child) => ({ goal: goalOf(child) }));
const { results, reused } = await engine.session("bench").delegate({ tasks }, { reuse: true });
await engine.close();
const { user, system } = process.cpuUsage();
const usage = {
  cpuMs: (user + system) / 1000,
  wallMs: performance.now(),
  peakRssBytes: process.resourceUsage().maxRSS * 1024,
};

const wrong = cases.findIndex((child, at) => results[at]?.summary !== expectedAnswer(child));
if (wrong >= 0) throw new Error(`Answer ${wrong} is wrong: ${JSON.stringify(results[wrong])}`);
process.send?.({ ...usage, ran: children - reused });
