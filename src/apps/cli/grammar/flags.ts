import { type Command, InvalidArgumentError, Option } from "commander";
import type { CallSettingsInput } from "../../../config/call-options.js";
import type { Overlay } from "../../../config/config.js";
import { urlFault, VARIABLE_NAME } from "../../../config/route-spec.js";
import { RetinueError } from "../../../protocol/errors.js";
import { defined } from "../../../protocol/json.js";
import { API_MODES, EFFORTS, type RouteFlags } from "../../../protocol/route.js";
import type { BudgetInput } from "../../../protocol/task.js";

/** The key of the session that commands run in. */
export const CLI_SESSION = "cli";

export interface HomeFlag {
  home?: string;
}

export interface ReportFlags extends HomeFlag {
  json?: true;
}

export interface BudgetFlags {
  maxTokens?: number;
  maxCostUsd?: number;
  maxTasks?: number;
  maxFailures?: number;
}

export interface AcceptFlags {
  acceptCommand?: string;
  acceptJudge?: string;
  judgeModel?: string;
  acceptRetries?: number;
  escalateTo?: string[];
}

export interface EngineFlags extends HomeFlag, RouteFlags, BudgetFlags, AcceptFlags {
  reuse?: boolean;
  batch?: boolean;
  worktrees?: boolean;
  worktreeSetup?: string;
  concurrency?: number;
  workspace?: string;
  toolsets?: string[];
  sandbox?: true;
}

export interface DoctorFlags extends ReportFlags, RouteFlags {
  live?: true;
  timeout?: number;
}

export function addRouteFlags(command: Command): Command {
  return command
    .option("--model <name>", "the model that tasks run on; PROVIDER:MODEL names its provider too", notBlank)
    .option("--provider <name>", "a built-in provider, or one from config.yaml", notBlank)
    .option("--base-url <url>", "the endpoint's address, such as http://127.0.0.1:8080/v1")
    .option("--key-env <name>", "the environment variable that holds the endpoint's key")
    .addOption(new Option("--api-mode <mode>", "the endpoint's protocol").choices(API_MODES))
    .addOption(new Option("--reasoning-effort <level>", "how hard the model thinks").choices(EFFORTS))
    .option("--temperature <t>", "how freely the model samples, from 0 to 2 (default: the provider's)", temperature)
    .option("--max-output-tokens <n>", "the most tokens in one reply of the model", wholeNumber);
}

export function addSandboxFlag(command: Command): Command {
  return command.option("--sandbox", "let commands write only in the workspace, with no network or credentials");
}

export function addEngineFlags(command: Command): Command {
  return addChildFlags(addRouteFlags(command));
}

export function addChildFlags(command: Command): Command {
  return addSandboxFlag(command)
    .option("--concurrency <n>", "how many children run at once (default: 10)", wholeNumber)
    .option("--workspace <dir>", "the folder that tools work in (default: the current one)", notBlank)
    .option(
      "--toolsets <a,b|none>",
      "the children's tools: read, write, terminal or MCP servers (default: read)",
      names,
    );
}

export function addInputFlags(command: Command): Command {
  const formats = ["csv", "tsv", "jsonl", "json", "yaml", "text", "xlsx"];
  return command
    .option(
      "--each <glob>",
      "make a task of each matching file, or folder if the glob ends in /; --goal can use {{path}} and {{content}}",
      another,
    )
    .addOption(new Option("--format <name>", "the file's format, if it is not detected").choices(formats))
    .option("--sheet <name>", "the sheet of an .xlsx file (default: the first)", notBlank)
    .option("--encoding <name>", "the file's encoding, such as utf-16le or windows-1252 (default: utf-8)", notBlank)
    .option("--goal <template>", 'make a goal from each row, as in "Classify: {{text}}"', notBlank)
    .option("--context <file>", "a file of instructions for every task", notBlank)
    .option("--output-schema <file>", "a JSON Schema that every answer must meet", notBlank)
    .option("--limit <n>", "take only the first n tasks", wholeNumber);
}

export function addWorkerFlags(command: Command): Command {
  return addSandboxFlag(command)
    .option("--slots, --concurrency <n>", "how many children run here at once (default: cluster.slots)", wholeNumber)
    .option("--workspace <dir>", "serve only this folder and those below it; can be repeated", another)
    .option("--toolsets <a,b|none>", "the tools that children may have here (default: read)", names)
    .option("--name <name>", "the worker's name in `retinue status` (default: host and process id)", notBlank);
}

export function addMcpFlags(command: Command): Command {
  return command
    .option("--session <key>", "the session whose delegations the MCP host sees (default: one for each workspace)")
    .option(
      "--wait-seconds <n>",
      "how long a tool call waits before it returns an id to follow up (default: 45)",
      positiveNumber,
    );
}

export function addOutFlag(command: Command): Command {
  return command.option("--out <file>", "write the entries in task order, as .jsonl, .json, .csv or .xlsx", notBlank);
}

export function addBudgetFlags(command: Command): Command {
  return command
    .option("--max-tokens <n>", "the most tokens that the whole delegation may use", wholeNumber)
    .option("--max-cost-usd <dollars>", "the most that it may cost; each model needs a price", positiveNumber)
    .option("--max-tasks <n>", "the most tasks that it may start, descendants included", wholeNumber)
    .option(
      "--max-failures <n>",
      "start no more tasks once this many have failed; the rest can be resumed",
      wholeNumber,
    );
}

/** The two ways to pay less. */
export function addSavingFlags(command: Command): Command {
  return command
    .option("--reuse", "reuse an earlier answer if the task and the files that it read are unchanged")
    .option("--no-reuse", "run every task, whatever delegation.reuse says")
    .option("--batch", "use the provider's batch API: half the price, and up to a day for each turn")
    .option("--no-batch", "send requests at once, at the full price");
}

export function addWorktreeFlags(command: Command): Command {
  return command
    .option("--worktrees", "give each child a Git worktree and a branch of its own, for `retinue merge`")
    .option("--no-worktrees", "work in the workspace itself, whatever delegation.worktree_isolation says")
    .option("--worktree-setup <command>", "a command that prepares each new worktree, such as `npm ci`", notBlank);
}

export function addAcceptFlags(command: Command): Command {
  return command
    .option(
      "--accept-command <command>",
      "accept an answer only if this exits 0; it gets the answer on stdin, and can use {{column}}",
      notBlank,
    )
    .option("--accept-judge <rubric>", "accept an answer only if a judge finds that it meets this rubric", notBlank)
    .option("--judge-model <name>", "the judge's model (default: the task's)", notBlank)
    .option("--accept-retries <n>", "how often each model may try again after a failed check (default: 1)", wholeOrZero)
    .option("--escalate-to <model>", "start a failed task again on this model; can be repeated", another);
}

/** The flags that are options of the one call that a command makes. */
export function callOptionsOf(flags: EngineFlags): CallSettingsInput {
  const {
    acceptCommand: command,
    acceptJudge: rubric,
    judgeModel: route,
    acceptRetries: retries,
    escalateTo,
    reuse,
  } = flags;
  const isGiven = [command, rubric, route, retries].some((value) => value !== undefined);
  return {
    budget: budgetOf(flags),
    reuse,
    batch: flags.batch,
    worktrees: flags.worktrees,
    worktreeSetup: flags.worktreeSetup,
    escalateTo,
    ...(isGiven && { accept: { command, judge: { rubric, route }, retries } }),
  };
}

function budgetOf({ maxTokens, maxCostUsd, maxTasks, maxFailures }: BudgetFlags): BudgetInput {
  return { max_tokens: maxTokens, max_cost_usd: maxCostUsd, max_tasks: maxTasks, max_failures: maxFailures };
}

export function routeFlagsOf(flags: RouteFlags): RouteFlags {
  const { model, provider, baseUrl, keyEnv, apiMode, reasoningEffort, temperature, maxOutputTokens } = flags;
  return defined({ model, provider, baseUrl, keyEnv, apiMode, reasoningEffort, temperature, maxOutputTokens });
}

export function overlayOf(flags: EngineFlags): Overlay {
  // Checked here, because the parser's own message would repeat a key that was pasted by mistake.
  if (flags.keyEnv !== undefined && !VARIABLE_NAME.test(flags.keyEnv)) {
    throw new RetinueError(
      "bad_usage",
      "--key-env takes the name of a variable, such as MY_KEY, and not the key itself.",
    );
  }
  const fault = flags.baseUrl === undefined ? undefined : urlFault(flags.baseUrl);
  if (fault) throw new RetinueError("bad_usage", `--base-url ${fault}`);
  const delegation = {
    reasoning_effort: flags.reasoningEffort,
    max_output_tokens: flags.maxOutputTokens,
    max_concurrent_children: flags.concurrency,
    toolsets: flags.toolsets,
  };
  const data = { delegation, ...(flags.sandbox && { terminal: { backend: "sandbox" } }) };
  return { name: "The command line", data, flags: routeFlagsOf(flags) };
}

/** With the budget flags, `--reuse` and `--batch` as settings: for a server, as they apply to each call that it is sent, and for a dry run. */
export function budgetOverlayOf(flags: EngineFlags): Overlay {
  const overlay = overlayOf(flags);
  overlay.data.delegation = Object.assign(
    { budget: budgetOf(flags), reuse: flags.reuse, batch: flags.batch },
    overlay.data.delegation,
  );
  return overlay;
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Use a whole number of at least 1.");
  return Number(text);
}

function wholeOrZero(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError("Use a whole number, or 0.");
  return Number(text);
}

export function positiveNumber(text: string): number {
  if (!/^\d{0,12}\.?\d{1,12}$/.test(text) || Number(text) === 0) {
    throw new InvalidArgumentError("Use a number above 0, such as 2.5.");
  }
  return Number(text);
}

function temperature(text: string): number {
  if (!/^\d?\.?\d{1,12}$/.test(text) || Number(text) > 2) {
    throw new InvalidArgumentError("Use a number from 0 to 2, such as 0.7.");
  }
  return Number(text);
}

export function namedValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError("Use name=value, such as root=src.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError(`${name} has been given already.`);
  return { ...earlier, [name]: value };
}

export function notBlank(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It is blank. If it came from a shell variable, set that.");
  return text;
}

function another(text: string, earlier: string[] = []): string[] {
  return [...earlier, notBlank(text)];
}

function names(text: string): string[] {
  return notBlank(text).trim() === "none" ? [] : text.split(",").flatMap((name) => name.trim() || []);
}
