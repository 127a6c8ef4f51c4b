import { Command, Option } from "commander";
import { VERSION } from "../../../protocol/version.js";
import { addBenchFlags } from "./bench-flags.js";
import { addGroups, groupItems } from "./flag-groups.js";
import { addOutFlag, addSandboxFlag, addWorkerFlags, namedValue, positiveNumber, wholeNumber } from "./flags.js";
import { lazily } from "./lazily.js";
import { addSimulateFlags, whole } from "./simulate-flags.js";
import { addWorkCommands } from "./work-commands.js";

const DEFAULT_PORT = 7411;

export function buildProgram(): Command {
  const program = new Command("retinue")
    .description("Runs LLM subagents: any number of tasks in, one truthful result for each out.")
    .version(VERSION)
    .option("--home <dir>", "the folder of config.yaml, .env and the store (default: RETINUE_HOME, or else ~/.retinue)")
    .configureHelp({ showGlobalOptions: true, groupItems })
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, "retinue: ")) })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();

  const run = addOutFlag(addGroups(program.command("run"), "Worktree", "Input"));
  addGroups(run, "Route", "Child", "Budget", "Saving", "Check")
    .description("run a file of tasks")
    .argument(
      "[file]",
      "CSV, TSV, XLSX, JSON Lines, JSON, YAML, or text with one goal on each line; - reads standard input",
    )
    .option("--json", "print JSON")
    .option("--dry-run", "show each task's route or refusal, estimate the cost, and send nothing")
    .addOption(
      new Option("--sample <n>", "run n tasks drawn at random, and project the cost of all")
        .argParser(wholeNumber)
        .conflicts(["dryRun", "background"]),
    )
    .addOption(
      new Option("--stream", "start each JSON line of standard input as it arrives").conflicts([
        "json",
        "dryRun",
        "sample",
        "background",
        "each",
        "sheet",
      ]),
    )
    .option("--seed <n>", "the sample's random seed, to draw the same tasks again", whole(0, 2 ** 32 - 1))
    .option("--background", "run in a process that outlives the terminal")
    .action(lazily(() => import("../commands/run.js"), "run"));
  const workflow = addOutFlag(addGroups(program.command("workflow"), "Worktree"));
  addGroups(workflow, "Route", "Child", "Budget", "Saving", "Check")
    .description("run a workflow, which is a script that starts tasks in stages")
    .argument("<file>", "a JavaScript module whose default export is the workflow's function")
    .option("--arg <name=value>", "set args.NAME for the function, as text; can be repeated", namedValue)
    .option("--json", "print JSON")
    .option("--background", "run in a process that outlives the terminal")
    .action(lazily(() => import("../commands/workflow.js"), "workflow"));
  addWorkCommands(program);
  addGroups(program.command("mcp"), "Route", "Child", "Budget", "Saving", "MCP")
    .description("serve delegate_task to an MCP host on standard input and output")
    .action(lazily(() => import("../commands/mcp.js"), "mcp"));
  addGroups(program.command("chat"), "Route", "Child")
    .description("talk to a parent agent that delegates in the background")
    .option("-q, --query <goal>", "run once, wait for the children, and print only the final answer")
    .action(lazily(() => import("../commands/chat.js"), "chat"));
  addGroups(program.command("serve"), "Route", "Child", "Budget", "Saving", "MCP")
    .description("serve a live page, MCP over HTTP and Prometheus metrics, on loopback")
    .option("--port <n>", "the port; 0 picks a free one", whole(0, 65_535), DEFAULT_PORT)
    .action(lazily(() => import("../commands/serve.js"), "serve"));
  program
    .command("report")
    .description("save a report on a delegation as one HTML file")
    .argument("[id]", "a delegation's id, a part of that id, or the id of one of its children (default: the newest)")
    .option("--out <file>", "an .html file, or - for standard output (default: ID.html)")
    .action(lazily(() => import("../commands/report.js"), "report"));
  addWorkerFlags(program.command("worker"))
    .description("join the fleet at cluster.redis_url, and run its children")
    .action(lazily(() => import("../commands/worker.js"), "worker"));
  addSandboxFlag(addGroups(program.command("doctor"), "Route"))
    .description("check the config, plugins, routes, profiles and keys; only --live uses the network")
    .option("--live", "send each route a few tiny requests, to try its key, streaming, usage, tools and schemas")
    .option("--timeout <seconds>", "the time limit of each live check (default: 60)", positiveNumber)
    .option("--json", "print JSON")
    .action(lazily(() => import("../commands/doctor.js"), "doctor"));
  addRoutingCommands(program);
  addConfigCommands(program);
  addBenchFlags(program.command("bench"))
    .description("measure how many children an endpoint and this machine can run at once")
    .argument("[file]", "tasks to run over and over (default: a built-in workload)")
    .action(lazily(() => import("../commands/bench.js"), "bench"));
  addSimulateFlags(program.command("simulate"))
    .description("serve a simulated model, whose answers are filler text, on loopback and print its URL")
    .action(lazily(() => import("../commands/simulate.js"), "simulate"));
  return program;
}

function addRoutingCommands(program: Command): void {
  program
    .command("delegation")
    .description("list or choose the backend that routes tasks")
    .argument("[name]", "the backend to save in config.yaml")
    .option("--json", "print JSON")
    .action(lazily(() => import("../commands/delegation.js"), "delegation"));

  const plugins = program.command("plugins").description("list, enable and disable plugins, and run their commands");
  const load = () => import("../commands/plugins.js");
  plugins
    .command("list")
    .description("show each plugin and whether it loads")
    .option("--json", "print JSON")
    .action(lazily(load, "list"));
  for (const verb of ["enable", "disable"]) {
    plugins
      .command(verb)
      .description(`${verb} a plugin in config.yaml`)
      .argument("<name>", "its folder under plugins/, or the name in its plugin.yaml")
      .action(async (name: string, _, command: Command) =>
        (await load()).setEnabled(name, verb === "enable", command.optsWithGlobals()),
      );
  }
  plugins
    .command("run")
    .description("run a command that a plugin registered")
    .argument("<name>", "the command's name")
    .argument("[args...]", "its arguments, which it gets as one line of text")
    .allowUnknownOption()
    .action(lazily(load, "run"));
}

function addConfigCommands(program: Command): void {
  const config = program.command("config").description("read and change config.yaml");
  const load = () => import("../commands/config.js");
  config
    .command("get")
    .description("print a setting, with API keys hidden")
    .argument("[key]", "the setting, such as delegation.backend (default: everything)")
    .option("--json", "print JSON")
    .action(lazily(load, "get"));
  config
    .command("set")
    .description("change a setting, keeping the file's comments")
    .argument("<key>", "the setting, such as delegation.backend")
    .argument("<value>", "its value in YAML, such as 20, true or [a, b]; null restores the default")
    .action(lazily(load, "set"));
}
