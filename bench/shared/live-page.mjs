// @ts-check
// A home with a finished run, open in a browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { startSimulator } from "../../dist/simulator/index.js";
import { launchChromium } from "./chromium.mjs";
import { ENV } from "./stage.mjs";

const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/**
 * Runs `retinue run tickets.csv` with these arguments on the simulator, and then serves the home.
 * @template T
 * @param {{ csv: string, args: string[], simulator: Parameters<typeof startSimulator>[0] }} job
 * @param {(page: import("playwright-core").Page, link: string) => Promise<T>} look
 */
export async function withLivePage({ csv, args, simulator: options }, look) {
  const cwd = mkdtempSync(join(tmpdir(), "retinue-bench-"));
  const env = { ...ENV, RETINUE_HOME: join(cwd, "home") };
  /** @type {(() => unknown)[]} */
  const cleanUps = [() => rmSync(cwd, { recursive: true, force: true })];
  try {
    const simulator = await startSimulator({ record: false, ...options });
    cleanUps.unshift(() => simulator.close());
    writeFileSync(join(cwd, "tickets.csv"), csv);
    const run = [MAIN, "run", "tickets.csv", "--base-url", simulator.url, "--model", "sim", ...args];
    await once(spawn(process.execPath, run, { cwd, env, stdio: ["ignore", "ignore", "inherit"] }), "exit");
    const server = spawn(process.execPath, [MAIN, "serve", "--port", "0"], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const exited = once(server, "exit");
    cleanUps.unshift(() => server.kill() && exited);
    const [link] = await Promise.race([once(server.stdout, "data"), exited]);
    const browser = await launchChromium();
    cleanUps.unshift(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: "en-US" });
    return await look(page, String(link).trim());
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
