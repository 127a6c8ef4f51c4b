import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Checkout, refusal } from "../../agent/worktrees/checkout.js";
import { gitFoldersOf } from "../../agent/worktrees/repository.js";
import { checkingId, type Swept, strandedOf, sweep, worktreesOf } from "../../agent/worktrees/sweep.js";
import { Worktree } from "../../agent/worktrees/worktree.js";
import { loadConfig, type Overlay } from "../../config/config.js";
import { findHome } from "../../config/home.js";
import type { Isolation } from "../../protocol/child.js";
import { messageOf, RetinueError } from "../../protocol/errors.js";
import { parseId } from "../../protocol/ids.js";
import { Locks } from "../../store/locks.js";
import { mergeCheck } from "../merge/check.js";
import { type Candidate, type MergeTerms, mergeAll } from "../merge/merging.js";
import type { LeftOut, Merged, MergeReport } from "../merge/report.js";
import type { Runs } from "./runs.js";
import type { StoredRun } from "./stored-run.js";

export { IS_FAILURE } from "../merge/report.js";
export type { LeftOut, Merged, MergeReport, Swept };

export interface MergeOptions extends Omit<MergeTerms, "check"> {
  home: string | undefined;
  /** Laid over the home's config, which is read only for a check. */
  overlay: Overlay;
  /** A command that each merge must pass, together with those before it. */
  check: string | undefined;
}

/** Merges the completed tasks of a delegation, a unit or a child into the branch that its checkout is on. */
export async function mergeRun(run: StoredRun, runs: Runs, options: MergeOptions): Promise<MergeReport> {
  const { id, root, plan } = run.record;
  const { isolation } = plan.settings;
  if (!isolation) throw refusal(`${id} ran without worktrees, so it has nothing to merge. Run it with --worktrees.`);
  if (run.pid() !== null)
    throw new RetinueError("already_running", `${id} is still running. Wait for it, or stop it first.`);
  const command = options.check;
  const check =
    command &&
    mergeCheck(
      command,
      { ...plan.settings, sandbox: run.sandbox() },
      loadConfig(findHome(options.home), options.overlay),
    );
  const folders = await gitFoldersOf(isolation.root).catch((error: unknown) => {
    throw refusal(
      `The repository ${isolation.root} can't be opened (${messageOf(error)}). Restore it, and merge again.`,
    );
  });
  const release = lock(join(folders.common, "retinue", "merging"), isolation.root);
  try {
    const checkout = await Checkout.open(isolation.root, folders, isolation.base);
    const report: MergeReport = { delegation_id: id, into: checkout.branch, merged: [], left_out: [] };
    const onOutcome = (outcome: Merged | LeftOut): void => {
      if ("reason" in outcome) report.left_out.push(outcome);
      else report.merged.push(outcome);
      options.onOutcome(outcome);
    };
    const { signal } = options;
    const scratch = new Worktree(isolation, folders, checkingId(id));
    await scratch.remove();
    await mergeAll(checkout, candidatesOf(run, await worktreesOf(isolation, folders, id)), {
      check: check ? (commit) => check(commit, scratch, signal) : undefined,
      signal,
      onOutcome,
    });
    const below = run.id === root && !signal.aborted ? runs.withWorktrees(root).filter((each) => each.id !== id) : [];
    for (const { kept, ...swept } of await sweepRuns(below, false)) {
      const detail = `An orchestrator's child has ${kept}. To merge it, give that child's id.`;
      if (kept !== undefined) onOutcome({ ...swept, reason: "descendant", detail });
    }
    return report;
  } finally {
    release();
  }
}

/** Removes the empty and the merged worktrees of these delegations, and tells of all. */
export async function sweepRuns(
  runs: readonly { id: string; isolation: Isolation }[],
  dryRun: boolean,
): Promise<Swept[]> {
  const all: Swept[] = [];
  for (const { id, isolation } of runs) {
    try {
      all.push(...(await sweep(await worktreesOf(isolation, await gitFoldersOf(isolation.root), id), dryRun)));
    } catch (error) {
      const kept = `its repository can't be opened (${messageOf(error)})`;
      all.push(...strandedOf(isolation, id).map((each) => ({ ...each, kept })));
    }
  }
  return all;
}

function candidatesOf(run: StoredRun, worktrees: readonly Worktree[]): Candidate[] {
  const isWhole = run.id === run.record.id;
  const named = new Set([
    run.index,
    ...(isWhole ? [] : Array.from(run.view().entries("all"), (entry) => entry.task_index)),
  ]);
  return worktrees.flatMap((worktree) => {
    const { index } = parseId(worktree.id);
    if (index === undefined || !(isWhole || named.has(index))) return [];
    const { id, goal } = run.task(index);
    const name = id === undefined || typeof id === "string" ? id : JSON.stringify(id);
    return { worktree, task: { id: name, goal }, entry: run.entry(index) };
  });
}

/** One merge at a time in a repository, whichever home it comes from. Returns the function that lets go. */
function lock(folder: string, root: string): () => void {
  const locks = new Locks(folder);
  const own = locks.take();
  if (readdirSync(folder).some((name) => name !== own && locks.isAlive(name))) {
    locks.release();
    throw refusal(`Another merge is running in ${root}. Wait for it to end.`);
  }
  return () => locks.release();
}
