// @ts-check
// Joins the compiled modules into a few files, as loading hundreds one by one takes longer than a short task does.
import { join } from "node:path";
import { buildSync } from "esbuild";

/** The host's entry points share their chunks, so that a process has one copy of each class. */
const HOST = {
  index: "index.js",
  cli: "apps/cli/main.js",
  "ai-sdk": "apps/frameworks/ai-sdk.js",
  "openai-agents": "apps/frameworks/openai-agents.js",
};
const THREAD = { thread: "workers/threads/thread.js" };

/** @param {string} root The full path of a package whose dist/ has been compiled. */
export function bundle(root) {
  for (const entryPoints of [HOST, THREAD]) {
    buildSync({
      absWorkingDir: join(root, "dist"),
      entryPoints,
      outdir: "bundle",
      bundle: true,
      splitting: true,
      packages: "external",
      platform: "node",
      format: "esm",
    });
  }
}
