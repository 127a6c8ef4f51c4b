import { type Command, Help, type Option } from "commander";
import {
  addAcceptFlags,
  addBudgetFlags,
  addChildFlags,
  addInputFlags,
  addMcpFlags,
  addRouteFlags,
  addSavingFlags,
  addWorktreeFlags,
} from "./flags.js";

/** The flags that several commands share, in the order of `--help`. The reference lists each such group once. */
const GROUPS = {
  Input: addInputFlags,
  MCP: addMcpFlags,
  Route: addRouteFlags,
  Child: addChildFlags,
  Budget: addBudgetFlags,
  Saving: addSavingFlags,
  Check: addAcceptFlags,
  Worktree: addWorktreeFlags,
};
const headingOf = (name: string): string => `${name} flags:`;
const HEADINGS = Object.keys(GROUPS).map(headingOf);

export function addGroups(command: Command, ...names: (keyof typeof GROUPS)[]): Command {
  for (const name of names) GROUPS[name](command.optionsGroup(headingOf(name)));
  return command.optionsGroup("Options:");
}

/** For commander's help: a command's own flags come first, and then the shared groups. */
export function groupItems<Item extends Command | Option>(
  all: Item[],
  visible: Item[],
  groupOf: (item: Item) => string,
): Map<string, Item[]> {
  const groups = [...new Help().groupItems(all, visible, groupOf)];
  return new Map(groups.sort(([a], [b]) => HEADINGS.indexOf(a) - HEADINGS.indexOf(b)));
}
