import { Command, Option } from "commander";
import { VERSION } from "../../../protocol/version.js";
import { addBenchFlags } from "./bench-flags.js";
import {
  addAcceptFlags,
  addBudgetFlags,
  addEngineFlags,
  addInputFlags,
  addMcpFlags,
  addOutFlag,
  addRouteFlags,
  addSandboxFlag,
  addSavingFlags,
  addWorkerFlags,
  addWorktreeFlags,
  namedValue,
  positiveNumber,
  wholeNumber,
} from "./flags.js";
import { lazily } from "./lazily.js";
import { addSimulateFlags, whole } from "./simulate-flags.js";
import { addWorkCommands } from "./work-commands.js";

const DEFAULT_PORT = 7411;

export function buildProgram(): Command {
  const program = new Command("retinue")
    .description("Runs LLM subagents: any number of tasks in, one truthful result for each out.")
    .version(VERSION)
    .option("--home <dir>", "holds config.yaml, .env and the store (default: RETINUE_HOME, else ~/.retinue)")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error: /, "retinue: ")) })
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();

  addAcceptFlags(
    addSavingFlags(addBudgetFlags(addEngineFlags(addOutFlag(addInputFlags(addWorktreeFlags(program.command("run"))))))),
  )
    .description("run a file of tasks")
    .argument("[file]", "CSV, TSV, XLSX, JSON Lines, JSON, YAML or a goal a line; - reads standard input")
    .option("--json", "print one JSON object at the end")
    .option("--dry-run", "show each task's route or refusal, estimate the cost, and send nothing")
    .addOption(
      new Option("--sample <n>", "run n tasks drawn at random, and project the cost of all")
        .argParser(wholeNumber)
        .conflicts(["dryRun", "background"]),
    )
    .addOption(
      new Option(
        "--stream",
        "start JSON Lines on standard input as they arrive, and print each entry as it ends",
      ).conflicts(["json", "dryRun", "sample", "background", "each", "sheet"]),
    )
    .option("--seed <n>", "draw the same sample again", whole(0, 2 ** 32 - 1))
    .option("--background", "store the tasks, and run them in a process that outlives the terminal")
    .action(lazily(() => import("../commands/run.js"), "run"));
  addAcceptFlags(
    addSavingFlags(addBudgetFlags(addEngineFlags(addOutFlag(addWorktreeFlags(program.command("workflow")))))),
  )
    .description("run a script of many stages, which a resume takes on from where it was")
    .argument("<file>", "a JavaScript module whose default export is the workflow's function")
    .option("--arg <name=value>", "a value for the function's args; can be repeated", namedValue)
    .option("--json", "print one JSON object at the end")
    .option("--background", "run it in a process that outlives the terminal")
    .action(lazily(() => import("../commands/workflow.js"), "workflow"));
  addWorkCommands(program);
  addMcpFlags(addSavingFlags(addBudgetFlags(addEngineFlags(program.command("mcp")))))
    .description("serve delegate_task to an MCP host on standard input and output")
    .action(lazily(() => import("../commands/mcp.js"), "mcp"));
  addEngineFlags(program.command("chat"))
    .description("talk to a parent agent that delegates in the background")
    .option("-q, --query <goal>", "run once, wait for the children, and print only the final answer")
    .action(lazily(() => import("../commands/chat.js"), "chat"));
  addMcpFlags(addSavingFlags(addBudgetFlags(addEngineFlags(program.command("serve")))))
    .description("serve a live page, MCP over HTTP and Prometheus metrics, on loopback")
    .option("--port <n>", "0 takes any that is free", whole(0, 65_535), DEFAULT_PORT)
    .action(lazily(() => import("../commands/serve.js"), "serve"));
  program
    .command("report")
    .description("write a delegation's page as one HTML file")
    .argument("[id]", "a delegation's id, a part of that id, or the id of one of its children (default: the newest)")
    .option("--out <file>", "an .html file, or - for standard output (default: ID.html)")
    .action(lazily(() => import("../commands/report.js"), "report"));
  addWorkerFlags(program.command("worker"))
    .description("run children for the engines that share its cluster.redis_url")
    .action(lazily(() => import("../commands/worker.js"), "worker"));
  addSandboxFlag(addRouteFlags(program.command("doctor")))
    .description("check the config, plugins, routes, profiles and keys; only --live uses the network")
    .option("--live", "send each route a few tiny requests, to try its key, streaming, usage, tools and schemas")
    .option("--timeout <seconds>", "the time that each live check has (default: 60)", positiveNumber)
    .option("--json", "print one JSON object")
    .action(lazily(() => import("../commands/doctor.js"), "doctor"));
  addRoutingCommands(program);
  addConfigCommands(program);
  addBenchFlags(program.command("bench"))
    .description("measure how many children an endpoint and this machine can carry")
    .argument("[file]", "tasks to run over and over (default: a built-in workload)")
    .action(lazily(() => import("../commands/bench.js"), "bench"));
  addSimulateFlags(program.command("simulate"))
    .description("serve a simulated model on loopback, and print its URL")
    .action(lazily(() => import("../commands/simulate.js"), "simulate"));
  return program;
}

function addRoutingCommands(program: Command): void {
  program
    .command("delegation")
    .description("list or choose the backend that routes tasks")
    .argument("[name]", "the backend to save in config.yaml")
    .option("--json", "print one JSON object")
    .action(lazily(() => import("../commands/delegation.js"), "delegation"));

  const plugins = program.command("plugins").description("list, enable and disable plugins, and run their commands");
  const load = () => import("../commands/plugins.js");
  plugins
    .command("list")
    .description("show each plugin and whether it loads")
    .option("--json", "print one JSON list")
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
    .argument("<name>", "the command")
    .argument("[args...]", "passed on as one line of text")
    .allowUnknownOption()
    .action(lazily(load, "run"));
}

function addConfigCommands(program: Command): void {
  const config = program.command("config").description("read and change config.yaml");
  const load = () => import("../commands/config.js");
  config
    .command("get")
    .description("print a setting, with keys hidden")
    .argument("[key]", "such as delegation.backend (default: everything)")
    .option("--json", "print it as JSON")
    .action(lazily(load, "get"));
  config
    .command("set")
    .description("change a setting, keeping the file's comments")
    .argument("<key>", "such as delegation.backend")
    .argument("<value>", "in YAML, such as 20, true or [a, b]")
    .action(lazily(load, "set"));
}
