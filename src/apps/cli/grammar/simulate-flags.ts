import { type Command, InvalidArgumentError, Option } from "commander";
import { type Behaviour, FAULTS } from "../../../simulator/behaviour.js";

export interface ShapeFlags {
  turns: number;
  outputTokens: number;
}

export interface SimulatorFlags extends ShapeFlags {
  latency: number;
  jitter: number;
  tokenInterval: number;
  capacity?: number;
  maxConcurrent?: number;
  requestsPerSecond?: number;
  faults?: Behaviour["faults"];
  seed: number;
}

const MAX_MS = 600_000;

export function addSimulateFlags(command: Command): Command {
  command.option("--port <n>", "the port (default: any free one)", whole(0, 65_535));
  for (const option of [...shapeOptions(), ...simulatorOptions()])
    command.addOption(option.helpGroup("Simulator flags:"));
  return command
    .option("--cache", "cache prompts by the vendors' rules, and print the bill at the end")
    .option("--batch-latency <ms>", "the wait before a batch is worked on", whole(0, MAX_MS));
}

export function shapeOptions(): Option[] {
  return [
    new Option("--turns <n>", "how many turns each child takes; all but the last call a tool")
      .argParser(whole(1, 200))
      .default(3),
    new Option("--output-tokens <n>", "the length of the final answer").argParser(whole(1, 100_000)).default(50),
  ];
}

export function simulatorOptions(): Option[] {
  const count = whole(1, 1_000_000);
  return [
    new Option("--latency <ms>", "the wait before the first token").argParser(decimal(0, MAX_MS)).default(100),
    new Option("--jitter <share>", "the share by which the latency varies either way")
      .argParser(decimal(0, 1))
      .default(0.2),
    new Option("--token-interval <ms>", "the wait between tokens; 0 sends an answer whole")
      .argParser(whole(0, MAX_MS))
      .default(0),
    new Option("--capacity <n>", "serve n requests at once, and make the others wait").argParser(count),
    new Option("--max-concurrent <n>", "serve n requests at once, and refuse the others with a 429").argParser(count),
    new Option("--requests-per-second <n>", "refuse requests above this rate with a 429").argParser(count),
    new Option(
      "--faults <kind=share,...>",
      `the shares of requests that fail, such as error=0.02,cut=0.01; the kinds are ${FAULTS.join(", ")}`,
    ).argParser(faults),
    new Option("--seed <n>", "the random seed of the jitter and the faults")
      .argParser(whole(0, 2 ** 32 - 1))
      .default(1),
  ];
}

export function behaviourOf(flags: SimulatorFlags): Behaviour {
  const { jitter, turns, outputTokens, capacity, maxConcurrent, requestsPerSecond, faults = {}, seed } = flags;
  const pacing = { latencyMs: flags.latency, jitter, tokenIntervalMs: flags.tokenInterval };
  return { ...pacing, turns, outputTokens, capacity, maxConcurrent, requestsPerSecond, faults, seed };
}

export function whole(least: number, most: number): (text: string) => number {
  return ranged(/^\d+$/, "a whole number", least, most);
}

export function decimal(least: number, most: number): (text: string) => number {
  return ranged(/^\d*\.?\d+$/, "a number", least, most);
}

function ranged(form: RegExp, kind: string, least: number, most: number): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (form.test(text.trim()) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`Use ${kind} from ${least} to ${most}.`);
  };
}

function faults(text: string): Behaviour["faults"] {
  const shares: Behaviour["faults"] = {};
  for (const item of text.split(",")) {
    const [, name, share = ""] = /^\s*([\w-]+)=(.*)$/.exec(item) ?? [];
    const fault = FAULTS.find((known) => known === name);
    if (!fault) throw new InvalidArgumentError(`Give a share for ${FAULTS.join(", ")}, such as error=0.02.`);
    shares[fault] = decimal(0, 1)(share);
  }
  const total = Object.values(shares).reduce((sum, share) => sum + share, 0);
  if (total > 1 + Number.EPSILON) throw new InvalidArgumentError("The shares must add up to at most 1.");
  return shares;
}
