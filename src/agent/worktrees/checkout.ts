import { existsSync, lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf, RetinueError } from "../../protocol/errors.js";
import { type Change, changesIn, commitAt, isAncestor, pathsOf, RETINUE_AUTHOR } from "./commits.js";
import { git, gitAsk, gitFields, readable, type Scope } from "./git.js";
import type { GitFolders } from "./repository.js";

/** The first that has `git merge-tree --write-tree`. */
const OLDEST_GIT = [2, 38] as const;
/** In the Git folder while something waits for the user. */
const UNDER_WAY = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};
const FAST_FORWARD = ["--ff-only", "--quiet", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
/** Git checks that it would overwrite nothing before it writes a file, so these come only after that check has passed. */
const FAILED_IN_WRITING = /smudge filter|unable to (write|create file|create symlink)|cannot create directory/;
const FAILED_AT_BRANCH = /update_ref failed|cannot lock ref/;

/** The user's checkout, on the branch that it was on when it was opened. It is only ever fast-forwarded. */
export class Checkout {
  readonly branch: string;
  /** Commits made with it are the user's, if Git knows who that is. */
  readonly scope: Scope;

  private constructor(branch: string, scope: Scope) {
    this.branch = branch;
    this.scope = scope;
  }

  /** Throws unless work that began at `base` can be merged into it. */
  static async open(root: string, folders: GitFolders, base: string): Promise<Checkout> {
    const scope = { cwd: root, settings: ["maintenance.auto=false", "merge.verifySignatures=false"] };
    const [, major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(await git(scope, ["version"]))?.map(Number) ?? [];
    if (major === OLDEST_GIT[0] ? minor < OLDEST_GIT[1] : major < OLDEST_GIT[0]) {
      throw refusal(`Merging needs Git ${OLDEST_GIT.join(".")} or later, and this is ${major}.${minor}. Upgrade it.`);
    }
    const [, action] = Object.entries(UNDER_WAY).find(([name]) => existsSync(join(folders.own, name))) ?? [];
    if (action) throw refusal(`A ${action} is under way in ${root}. Finish or abort it first.`);
    const branch = await branchIn(scope);
    if (branch === undefined) throw refusal(`${root} is on no branch. Switch to the one to merge into.`);
    const head = await commitAt(scope, "HEAD");
    if (!head || !(await commitAt(scope, base)) || !(await isAncestor(scope, base, head))) {
      const first = base.slice(0, 12);
      throw refusal(
        `The children began at the commit ${first}, which ${branch} does not contain. Switch to a branch that does.`,
      );
    }
    const isKnown = await Promise.all(
      ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map((name) => git(scope, ["var", name])),
    ).then(
      () => true,
      () => false,
    );
    return new Checkout(branch, isKnown ? scope : { ...scope, env: RETINUE_AUTHOR });
  }

  async head(): Promise<string> {
    if ((await branchIn(this.scope)) !== this.branch) {
      throw refusal(`${this.scope.cwd} has left the branch ${this.branch}. Switch back, and merge again.`);
    }
    return git(this.scope, ["rev-parse", "HEAD"]);
  }

  /** The paths of the user's uncommitted work that going from `head` to any of these trees would overwrite. */
  async inTheWay(head: string, trees: readonly string[]): Promise<string[]> {
    const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all"];
    const changed = new Set((await gitFields(this.scope, status)).map((line) => line.slice(3)));
    // Also finds an ignored file.
    const isThere = (path: string): boolean => {
      const file = join(this.scope.cwd, readable(path));
      return existsSync(file) && !lstatSync(file).isDirectory();
    };
    const found = new Set<string>();
    for (const tree of trees) {
      const changes = await this.#changes(head, tree);
      const lost = changes.filter(({ path, status }) => changed.has(path) || (status === "A" && isThere(path)));
      for (const path of pathsOf(lost)) found.add(path);
    }
    return [...found];
  }

  /** Moves the branch and its files on to a descendant of `head`. When it throws, they are as they were. */
  async advance(head: string, commit: string): Promise<void> {
    try {
      await git(this.scope, ["merge", ...FAST_FORWARD, commit]);
    } catch (error) {
      const cause = messageOf(error);
      if (FAILED_IN_WRITING.test(cause)) await this.#restore(await this.#changes(head, commit));
      else if (FAILED_AT_BRANCH.test(cause)) await git(this.scope, ["read-tree", "-m", "-u", commit, "HEAD"]);
      throw error;
    }
  }

  async #restore(changes: readonly Change[]): Promise<void> {
    for (const path of pathsOf(changes.filter(({ status }) => status === "A"))) {
      const file = join(this.scope.cwd, path);
      if (existsSync(file) && !lstatSync(file).isDirectory()) rmSync(file);
    }
    const earlier = changes.filter(({ status }) => status !== "A").map(({ path }) => path);
    await gitFields(this.scope, ["checkout-index", "--force", "--index", "-z", "--stdin"], earlier);
  }

  async #changes(from: string, to: string): Promise<Change[]> {
    return changesIn(await gitFields(this.scope, ["diff-tree", "-r", "-z", from, to]));
  }
}

export function refusal(message: string): RetinueError {
  return new RetinueError("cannot_merge", message);
}

async function branchIn(scope: Scope): Promise<string | undefined> {
  const { yes, text } = await gitAsk(scope, ["symbolic-ref", "--quiet", "HEAD"]);
  return yes ? text.replace(/^refs\/heads\//, "") : undefined;
}
