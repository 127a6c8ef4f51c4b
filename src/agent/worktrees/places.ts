import { accessSync, constants, existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { Isolation } from "../../protocol/child.js";
import { digestOf } from "../../protocol/digest.js";
import { isWithin } from "../tools/workspace.js";

/** Added to a checkout's path. A call that was stored without `trees` may have worktrees under this name inside it. */
export const FOLDER_NAME = ".retinue-worktrees";

export function branchOf({ branches = "retinue" }: Isolation, id: string): string {
  return `${branches}/${id}`;
}

/** The top of a child's worktree. */
export function pathOf(isolation: Isolation, id: string): string {
  const inner = join(isolation.root, FOLDER_NAME, id);
  return isolation.trees === undefined && existsSync(inner) ? inner : join(treesOf(isolation), id);
}

/** The folder that a call's new worktrees go in. */
export function treesOf({ root, trees }: Isolation): string {
  return trees ?? defaultTrees(root, []) ?? besideCheckout(root);
}

/**
 * Programs look for packages and settings in the folders above them, so a worktree inside a checkout would run that
 * one's code. The same goes for a checkout around that, as a submodule has.
 */
function besideCheckout(root: string): string {
  let outermost = root;
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) outermost = folder;
  }
  return `${outermost}${FOLDER_NAME}`;
}

/** Beside the checkout, or else among the user's own data. Undefined when neither will do. */
export function defaultTrees(root: string, closedPaths: readonly string[]): string | undefined {
  const data = process.env.XDG_DATA_HOME || join(homedir(), ".local", "share");
  const own = join(data, "retinue-worktrees", `${basename(root)}-${digestOf(root).replace(/\W/g, "").slice(0, 8)}`);
  return [besideCheckout(root), own].map(realPathAhead).find((folder) => !faultOf(folder, root, closedPaths));
}

/** Why a real path can't hold worktrees. */
export function faultOf(folder: string, root: string, closedPaths: readonly string[]): string | undefined {
  if (isWithin(root, folder)) return "is inside the checkout, whose code a worktree would then run";
  if (closedPaths.some((closed) => isWithin(closed, folder)))
    return "is in the Retinue home, which is closed to children";
  try {
    accessSync(nearestOf(folder), constants.W_OK);
    return undefined;
  } catch {
    return "can't be written";
  }
}

/** The real path that a folder has, or will have once it is made. */
export function realPathAhead(path: string): string {
  const nearest = nearestOf(path);
  return join(realpathSync.native(nearest), path.slice(nearest.length));
}

function nearestOf(path: string): string {
  return existsSync(path) || path === dirname(path) ? path : nearestOf(dirname(path));
}
