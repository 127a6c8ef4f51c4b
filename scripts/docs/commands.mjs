// @ts-check
// Every command, argument and flag, in the words of --help.
import { buildProgram } from "../../dist/apps/cli/grammar/program.js";

/** @import { Command, Option } from "commander" */

/** A flag outside the groups is listed once too, if this many commands have it. */
const MIN_SHARING = 3;
/** Flags, templates, URLs, settings, file names and variables, unless they are marked as code already. */
const CODE =
  /`[^`]*`|"[^"]*"|--[a-z-]+|\{\{\w+\}\}|http:[^\s,;)]+|~\/[\w.]+|\w*(?:\.[a-zA-Z]\w+)+|\b[A-Z]+[_:][A-Z]+|\b[a-z]+_[a-z]+|(?<= )-(?= )/g;

/** The page that explains a command. */
const PAGES = new Map(
  Object.entries({
    run: "[Task files](task-files.md)",
    workflow: "[Workflows](workflows.md)",
    resume: "[Background work](background.md)",
    prune: "[Background work](background.md)",
    merge: "[Worktrees](worktrees.md)",
    mcp: "[MCP](mcp.md)",
    chat: "[Chat](chat.md)",
    serve: "[The live page](serve.md)",
    worker: "[Fleets](cluster.md)",
    doctor: "[Trying an endpoint](#trying-an-endpoint)",
    delegation: "[Backends](backends.md)",
    "plugins list": "[Plugins](plugins.md)",
    "config set": "[Configuration](config.md)",
    bench: "[Benchmarking](benchmarking.md)",
  }).map(([name, link]) => [`retinue ${name}`, ` See ${link}.`]),
);

const program = buildProgram();
/** @type {(command: Command) => Command[]} */
const leavesOf = (command) => (command.commands.length === 0 ? [command] : command.commands.flatMap(leavesOf));
/** @type {(command: Command) => string} */
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());
const leaves = leavesOf(program);

/** @param {string} help */
function sentence(help) {
  const text = help.replace(CODE, (code) => (code.startsWith("`") ? code : `\`${code}\``));
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/** Two flags are the same if they give the same line. @param {Option} option */
function lineOf({ flags, description, argChoices, defaultValue, defaultValueDescription }) {
  const choices = argChoices ? `: ${argChoices.map((choice) => `\`${choice}\``).join(", ")}` : "";
  const otherwise = defaultValue === undefined ? "" : ` (default: ${defaultValueDescription ?? defaultValue})`;
  return `- \`${flags}\`: ${sentence(description + otherwise + choices)}`;
}

/** By heading, the lines of each group that --help calls "… flags:". @type {Map<string, Set<string>>} */
const groups = new Map();
for (const option of leaves.flatMap((command) => command.options)) {
  const heading = option.helpGroupHeading?.match(/^(\w+) flags:$/)?.[1];
  if (heading) groups.set(heading, (groups.get(heading) ?? new Set()).add(lineOf(option)));
}

const sorted = [...groups].sort(([a], [b]) => a.localeCompare(b, "en"));

const parts = leaves.map((command) => {
  const lines = command.options.map(lineOf);
  const taken = sorted.filter(([, group]) => [...group].every((line) => lines.includes(line)));
  const rest = command.options.filter((option) => !taken.some(([, group]) => group.has(lineOf(option))));
  return { command, taken: taken.map(([heading]) => heading), rest };
});
const ungrouped = parts.flatMap(({ rest }) => rest.map(lineOf));
const common = new Set(ungrouped.filter((line) => ungrouped.filter((other) => other === line).length >= MIN_SHARING));

export function commands() {
  const sections = parts.map(({ command, taken, rest }) => {
    const shared = [
      ...rest.filter((option) => common.has(lineOf(option))).map(({ long }) => `\`${long}\``),
      ...taken.map((heading, at) => {
        const link = `[${heading}](#${heading.toLowerCase()}-flags)`;
        return `${at === 0 ? "the " : ""}${link}${at === taken.length - 1 ? " flags" : ""}`;
      }),
    ];
    const operands = command.registeredArguments.map((argument) => {
      const name = argument.name() + (argument.variadic ? "..." : "");
      return `- \`${argument.required ? `<${name}>` : `[${name}]`}\`: ${sentence(argument.description)}`;
    });
    const takes = shared.length > 0 ? ` It takes ${new Intl.ListFormat("en-GB").format(shared)}.` : "";
    const list = [...operands, ...rest.map(lineOf).filter((line) => !common.has(line))];
    return [
      `### \`${nameOf(command)}\``,
      sentence(command.description()) + takes + (PAGES.get(nameOf(command)) ?? ""),
      list.join("\n"),
    ];
  });
  return sections.flat().join("\n\n");
}

export function sharedFlags() {
  const sections = sorted.map(([heading, lines]) => `### ${heading} flags\n\n${[...lines].join("\n")}`);
  return [[...program.options.map(lineOf), ...common].join("\n"), ...sections].join("\n\n");
}
