// @ts-check
// Compiles src/ to dist/ and bundles it and the page's script, installing the dependencies first on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";

// A global install from a git URL passes its --global down, which `npm ci` refuses.
if (!existsSync("node_modules/typescript"))
  execSync("npm ci --global=false --include=dev --ignore-scripts", { stdio: "inherit" });
try {
  execSync("tsc", { stdio: "inherit" });
} catch {
  process.exit(1);
}
const { bundle } = await import("./bundle.mjs");
bundle(process.cwd());
const { buildSync } = await import("esbuild");
buildSync({
  entryPoints: ["src/apps/web/browser/main.ts"],
  outfile: "dist/apps/web/browser.js",
  bundle: true,
  format: "esm",
  target: "es2022",
  banner: { js: `/* Includes morphdom.\n${readFileSync("node_modules/morphdom/LICENSE", "utf8")} */` },
});
// The command keeps this path, as links to it and MCP hosts' settings outlive an upgrade.
mkdirSync("dist/cli", { recursive: true });
writeFileSync("dist/cli/main.js", '#!/usr/bin/env node\nimport "../bundle/cli.js";\n', { mode: 0o755 });
