import { type Command, InvalidArgumentError, Option } from "commander";
import { addGroups } from "./flag-groups.js";
import { addOutFlag, addSandboxFlag, notBlank, positiveNumber, wholeNumber } from "./flags.js";
import { lazily } from "./lazily.js";

const ANY_ID = "a delegation, a unit or a child (default: the newest delegation)";
const MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** The commands for work that is in the store. */
export function addWorkCommands(program: Command): void {
  const resume = addSandboxFlag(addGroups(addOutFlag(program.command("resume")), "Route"));
  addGroups(resume, "Budget", "Saving", "Check")
    .description("run the tasks that a crash, a stop, a budget or an outage left unfinished")
    .argument("[id]", "a delegation (default: the newest)")
    .option("--retry-failed", "also run the tasks that failed, such as those with an invalid answer")
    .option("--concurrency <n>", "how many children run at once (default: as before)", wholeNumber)
    .option("--background", "run in a process that outlives the terminal")
    .option("--json", "print JSON")
    .action(lazily(() => import("../commands/resume.js"), "resume"));

  const add = (name: string, description: string): Command =>
    program.command(name).description(description).option("--json", "print JSON");
  add("list", "show the home's delegations, newest first")
    .option("--limit <n>", "how many to show", wholeNumber, 20)
    .action(lazily(() => import("../commands/status.js"), "list"));
  add("status", "show progress, cost, why tasks failed, and a fleet's workers")
    .argument("[id]", ANY_ID)
    .action(lazily(() => import("../commands/status.js"), "status"));
  addOutFlag(add("results", "print the entries of the tasks that have ended, in task order"))
    .argument("[id]", ANY_ID)
    .action(lazily(() => import("../commands/results.js"), "results"));
  add("wait", "wait for the work to end, and print its entries, or a workflow's result")
    .argument("[id]", ANY_ID)
    .option("--any", "wait only until the next task ends")
    .option("--timeout <seconds>", "give up after this long, and leave the work running", positiveNumber)
    .action(lazily(() => import("../commands/results.js"), "wait"));
  add("log", "print a child's transcript or a workflow's log, and follow it while it runs")
    .argument("<id>", "a child or a workflow")
    .option("--no-follow", "print only what is there now")
    .action(lazily(() => import("../commands/log.js"), "log"));
  add("stop", "stop work and its descendants; it can be resumed later")
    .argument("<id>", "a delegation, a unit or a child")
    .action(lazily(() => import("../commands/orders.js"), "stop"));
  add("steer", "send a message to a running or queued child")
    .argument("<id>", "a child, or a delegation of one task")
    .argument("<message>", "the text, which the child reads before its next turn")
    .action(lazily(() => import("../commands/orders.js"), "steer"));
  addSandboxFlag(add("merge", "merge the worktrees of completed tasks into the current branch, one at a time"))
    .argument("[id]", ANY_ID)
    .option("--check <command>", "keep a merge only if this exits 0 on the merged code", notBlank)
    .action(lazily(() => import("../commands/merge.js"), "merge"));
  add("prune", "remove old delegations, and free their disk space")
    .addOption(
      new Option("--older-than <age>", "how old they must be, such as 12h or 0s")
        .argParser(age)
        .default(age("30d"), "30d"),
    )
    .option("--unfinished", "also remove those that could be resumed")
    .option("--unacknowledged", "also remove those with units that their session has not acknowledged")
    .option("--dry-run", "only show what would be removed")
    .action(lazily(() => import("../commands/prune.js"), "prune"));
}

/** In milliseconds. */
function age(text: string): number {
  const [, count, unit = ""] = /^(\d{1,6})([a-z])$/.exec(text) ?? [];
  const ms = MS[unit];
  if (ms === undefined) throw new InvalidArgumentError("Use a whole number and s, m, h, d or w, such as 30d.");
  return Number(count) * ms;
}
