/**
 * Follows a page of the manual as a reader would: in an empty folder and home, with `retinue` on PATH and installed in
 * node_modules. The simulator is the configured model, `openai:gpt-5-mini`, and serves every other `openai:`,
 * `anthropic:` and `openrouter:` model. The test of docs/guides/NAME.md is test/docs/NAME.test.ts.
 *
 * The first line of a fenced block says what is done with it:
 *
 *   ```sh                 Each command is run by bash. `cd` and variables carry over to the next.
 *   ```js file=audit.mjs  The block is saved, whatever its language. `~/` is the home. Name the file in the prose too.
 *   ```text output        The command before it must print these lines, in order, on stdout or stderr. "..." stands
 *                         for any text, and a word with a digit for any other such word. Spacing does not count.
 *   ```text, json, yaml   The block is only shown. A program that is not saved is an error.
 *
 * A test names only the commands that it cares about, by a part of their text. The steps before are done on the way.
 *
 *   const page = await follow("docs/guides/NAME.md", { script });
 *   await page.skip("npm install");                    // only for what can't run here
 *   const { stdout } = await page.run("retinue run", { code: 1 });
 *   const worker = await page.start("retinue worker"); // stays running, as in another terminal
 *   await worker.until(/ready/);
 *   await page.finish();                               // a test that leaves a step undone fails
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { Script, SimulatorOptions } from "../../src/simulator/index.js";
import { folder, ROOT, server, write } from "../support/harness.js";
import { type Step, stepsOf } from "./steps.js";

interface Options {
  script?: Script;
  simulator?: SimulatorOptions;
  /** What the reader has in the folder already. */
  files?: Record<string, string | Uint8Array>;
  /** The home's config.yaml. By default it names the model. */
  config?: string;
  env?: Record<string, string>;
  /** Stand-ins for what is the reader's own, such as a host or a port. In a stand-in, `$SIM` is the simulator's URL. */
  replace?: Record<string, string>;
  /** Commands to put on PATH, as the text of their scripts. */
  programs?: Record<string, string>;
  /** Runs each command that ends by itself on a terminal, where results are a table. All that it prints is `stdout`. */
  terminal?: boolean;
}

const GIT_CONFIG = "[user]\nname = Reader\nemail = reader@example.com\n[init]\ndefaultBranch = main\n";

const PTY = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

const onTerminal = (script: string) =>
  `TERM=dumb python3 -c '${PTY}' bash --norc -c 'stty cols 110 -onlcr; set -a -o pipefail\n${script.replaceAll("'", "'\\''")}'`;

const loosely = (text: string) => text.replace(/[\w.,]*\d([\w.,]*\w)?/g, "0").replace(/[ \t]+/g, " ");

function expectOutput({ text, output = "" }: Step, printed: string) {
  let rest = loosely(printed);
  for (const part of output.split(/\n|\.\.\./).map((each) => loosely(each).trim())) {
    const at = rest.indexOf(part);
    if (at < 0) expect.fail(`${text}\ndid not print "${part}" (0 is any number). It printed:\n${printed}`);
    rest = rest.slice(at + part.length);
  }
}

function binWith(programs: Record<string, string>) {
  const all = { retinue: `#!/bin/sh\nexec node "${join(ROOT, "dist/cli/main.js")}" "$@"\n`, ...programs };
  const bin = folder(all);
  for (const name of Object.keys(all)) chmodSync(join(bin, name), 0o755);
  return bin;
}

/** Starts bash in a process group of its own, which `kill` signals as a terminal would. */
function shell(script: string, options: { cwd: string; env: Record<string, string> }) {
  const child = spawn("bash", ["--norc", "-c", script], { ...options, detached: true });
  const output = { stdout: "", stderr: "", printed: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
      output.printed += text;
      child.emit("printed");
    });
  }
  const done = once(child, "close").then(([code]) => ({ code, ...output }));
  function kill(signal: NodeJS.Signals = "SIGINT") {
    try {
      process.kill(-child.pid, signal);
    } catch {
      // The whole group has ended already.
    }
    return done;
  }
  onTestFinished(async () => void (await kill("SIGKILL")));

  /** Resolves with the match, once the command has printed it. */
  async function until(pattern: RegExp) {
    while (!pattern.test(output.printed)) {
      const ended = await Promise.race([once(child, "printed").then(() => false), done]);
      if (ended) expect(output.printed).toMatch(pattern);
    }
    return pattern.exec(output.printed);
  }
  return { child, output, done, kill, until };
}

export async function follow(page: string, options: Options = {}) {
  const { script, simulator, files, config = "model:\n  default: openai:gpt-5-mini\n", replace = {} } = options;
  const sim = await server(script, simulator);
  const home = folder({ ".gitconfig": GIT_CONFIG, ".retinue/config.yaml": config });
  const cwd = join(home, "project");
  mkdirSync(cwd);
  write(cwd, files ?? {});
  // Node finds the package from any folder under the home, and the reader's folder stays as the page made it.
  mkdirSync(join(home, "node_modules"));
  symlinkSync(ROOT, join(home, "node_modules/retinue"));

  const PATH = [binWith(options.programs ?? {}), dirname(process.execPath), process.env.PATH].join(delimiter);
  const env: Record<string, string> = { PATH, HOME: home };
  for (const vendor of ["OPENAI", "ANTHROPIC", "OPENROUTER"]) {
    Object.assign(env, { [`${vendor}_BASE_URL`]: sim.url, [`${vendor}_API_KEY`]: `key-of-${vendor}` });
  }
  Object.assign(env, options.env);

  const state = join(folder({ state: "" }), "state");
  const steps = stepsOf(page);
  onTestFinished(({ task }) => {
    if (task.result?.state === "pass") expect(steps, `The steps of ${page} that were not done`).toEqual([]);
  });

  const localised = (text: string) =>
    Object.entries(replace).reduce((all, [from, to]) => all.replaceAll(from, to.replace("$SIM", sim.url)), text);
  const launch = (command: string) => shell(`. "${state}"; set -a -o pipefail\n${command}`, { cwd, env });

  async function perform(step: Step, code = 0) {
    const text = localised(step.text);
    const save = `{ export -p; printf 'cd %q\\n' "$PWD"; } > "${state}"`;
    const target = step.file?.replace(/^~/, home);
    const command = (options.terminal ? onTerminal : String)(`${text}\n(exit $?) && ${save}`);
    const running = launch(target ? `mkdir -p "${dirname(target)}" && cat > "${target}"` : command);
    running.child.stdin.on("error", () => {}).end(target ? text : "");
    const result = await running.done;
    if (process.env.SHOW_DOCS && !target) console.log(`$ ${text}\n${result.printed}`);
    expect(result.code, `The exit code of ${text}\n${result.printed}\n`).toBe(code);
    expectOutput({ text, output: localised(step.output ?? "") }, result.printed);
    return result;
  }

  /** Does the steps before the next command that contains `part`, and takes that command off the list. */
  async function reach(part: string) {
    const at = steps.findIndex(({ text, file }) => !file && text.includes(part));
    if (at < 0) throw new Error(`No command that is left in ${page} contains: ${part}`);
    for (const step of steps.splice(0, at)) await perform(step);
    return steps.shift();
  }

  return {
    sim,
    home,
    cwd,
    read: (path: string) => readFileSync(join(cwd, path), "utf8"),
    /** Set SHOW_DOCS=1 to see what each command prints. */
    run: async (part: string, { code = 0 } = {}) => perform(await reach(part), code),
    skip: async (part: string) => void (await reach(part)),
    /** The command's standard input stays open. Its `output` block is checked when the test ends. */
    async start(part: string) {
      const step = await reach(part);
      const running = launch(localised(step.text));
      onTestFinished(() => expectOutput({ ...step, output: localised(step.output ?? "") }, running.output.printed));
      return running;
    },
    /** Runs a command that is not on the page, such as one that the prose describes. */
    sh: (text: string, { code = 0 } = {}) => perform({ text }, code),
    async finish() {
      for (const step of steps.splice(0)) await perform(step);
    },
  };
}
