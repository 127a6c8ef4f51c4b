import { rmSync } from "node:fs";
import { pruneRuns, withRuns } from "../../../engine/api/runs.js";
import { plural } from "../../../protocol/text.js";
import type { Verdict } from "../../../store/pruning.js";
import { columns } from "../display/columns.js";
import type { ReportFlags } from "../grammar/flags.js";
import { logPath } from "../home.js";
import { print, printJson, warn } from "../output.js";

interface PruneFlags extends ReportFlags {
  /** In milliseconds. */
  olderThan: number;
  unfinished?: true;
  unacknowledged?: true;
  dryRun?: true;
}

export async function prune(flags: PruneFlags): Promise<void> {
  const { dryRun = false, unfinished = false, unacknowledged = false } = flags;
  const ids: Record<Verdict, string[]> = { pruned: [], running: [], unfinished: [], unacknowledged: [] };
  const terms = { beforeMs: Date.now() - flags.olderThan, unfinished, unacknowledged, dryRun };
  const judged = (id: string, verdict: Verdict): void => {
    ids[verdict].push(id);
    if (verdict === "pruned" && !dryRun) rmSync(logPath(flags, id), { force: true });
  };
  const isolated = await withRuns(flags.home, warn, (runs) => runs?.withWorktrees(null) ?? []);
  const freed = await pruneRuns(flags.home, terms, { judged, warn });
  const { pruned, ...kept } = ids;
  const gone = new Set(pruned);
  const theirs = isolated.filter(({ root }) => gone.has(root));
  const swept = theirs.length > 0 ? await (await import("../../../engine/api/merge.js")).sweepRuns(theirs, dryRun) : [];
  const worktrees = { removed: swept.filter((each) => !each.kept), kept: swept.filter((each) => each.kept) };
  if (flags.json) {
    printJson({ dry_run: dryRun, pruned, kept, freed_bytes: freed, ...(swept.length > 0 && { worktrees }) });
    return;
  }
  const count = plural(pruned.length, "delegation");
  if (dryRun) print([...pruned, `Would remove ${count}.`].join("\n"));
  else print(`Removed ${count}, and freed ${(freed / 2 ** 20).toFixed(1)} MiB.`);
  for (const [reason, { length }] of Object.entries(kept)) {
    const fix = reason === "running" ? "" : ` To remove those too, add --${reason}.`;
    if (length > 0) print(`Kept as ${reason}: ${length}.${fix}`);
  }
  if (worktrees.removed.length > 0) {
    print(`${dryRun ? "Would remove" : "Removed"} ${plural(worktrees.removed.length, "merged or empty worktree")}.`);
  }
  if (worktrees.kept.length > 0) {
    print("These worktrees hold work, so they are kept. Remove each with `git worktree remove` and `git branch -D`.");
    print(columns(worktrees.kept.map(({ branch, path = "", kept = "" }) => [branch, path, kept])));
  }
}
