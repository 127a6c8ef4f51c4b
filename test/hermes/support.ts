import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { folder, ROOT } from "../support/harness.js";
import { PYTHON } from "./install.js";

/** With the sizes given, Hermes has no need to ask a catalogue for them. */
export const SIZES = { context_length: 128_000, ollama_num_ctx: 128_000 };
/** Keeps Hermes from downloading anything. */
export const OFFLINE = { security: { allow_lazy_installs: false, tirith_enabled: false } };

const envOf = (home: string) => ({ PATH: process.env.PATH, HOME: folder(), HERMES_HOME: home });

/** Runs the `hermes` command in a home. It ends if it tries to reach anything but `url`. */
export function hermes(home: string, url: string, args: string[], env = {}) {
  const script = join(ROOT, "test/hermes/command.py");
  return promisify(execFile)(PYTHON, ["-I", script, url, ...args], { cwd: folder(), env: { ...envOf(home), ...env } });
}

/** Runs Python that imports Hermes, under the same guard, and resolves with what it prints. */
export async function python(home: string, url: string, code: string): Promise<string> {
  const guard = 'import runpy, sys; runpy.run_path("bench/peers/hermes.py")["connect_only_to"](sys.argv[1])\n';
  return (await promisify(execFile)(PYTHON, ["-I", "-c", guard + code, url], { cwd: ROOT, env: envOf(home) })).stdout;
}
