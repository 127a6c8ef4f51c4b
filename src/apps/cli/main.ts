#!/usr/bin/env node
import { CommanderError } from "commander";
import { problemOf } from "../../protocol/errors.js";
import { plainText } from "../../protocol/plain-text.js";
import { withExactCommands } from "./display/exact-commands.js";
import { EXIT } from "./exit.js";
import { buildProgram } from "./grammar/program.js";
import { limitHeapGrowth } from "./heap.js";
import { watchStdout } from "./output/stdout.js";

limitHeapGrowth();
watchStdout();

try {
  await buildProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.completed : EXIT.unusable;
  else {
    process.stderr.write(`retinue: ${plainText(withExactCommands(problemOf(error).message))}\n`);
    if (process.exitCode !== EXIT.interrupted) process.exitCode = EXIT.unusable;
  }
}
