// Installs the package in an empty folder outside the repository, and uses it there as a new user would.
// It comes from `npm pack`, or with `--mode git` from the checkout's last commit, by a git URL.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Script, startSimulator } from "../../src/simulator/index.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const { version, devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const FROM_GIT = process.env.MODE === "git";
const NOTE = "The harbour opens at seven.";

const scratch = mkdtempSync(join(tmpdir(), "retinue-package-"));
const project = join(scratch, "project");
const installed = join(project, "node_modules/retinue");
const bin = join(project, "node_modules/.bin/retinue");

const playModel: Script = ({ goal, results: [result] }) => {
  if (goal.startsWith("Classify")) return '{"label": "other", "urgent": false}';
  const call = goal.includes("clock") ? { name: "clock", args: {} } : { name: "read_file", args: { path: "note.txt" } };
  return result ?? { toolCalls: [call] };
};
const simulator = await startSimulator({ script: playModel });

/** Without what `npm run` and vitest add, through which the repository's own packages could be found. */
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(NODE_(ENV|PATH)$|RETINUE_)/.test(name))),
  PATH: (process.env.PATH ?? "")
    .split(":")
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(":"),
  npm_config_engine_strict: "true",
};

async function run(command: string, args: string[], options: { cwd?: string; home?: string } = {}) {
  const { cwd = project, home = join(scratch, "unused") } = options;
  try {
    return await promisify(execFile)(command, args, { cwd, env: { ...env, RETINUE_HOME: home } });
  } catch (error) {
    // The compiler reports on stdout, which the error's own message leaves out.
    throw new Error(`${error}\n${error instanceof Error && "stdout" in error ? error.stdout : ""}`);
  }
}

const install = (...args: string[]) => run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", ...args]);

function newHome(): string {
  const home = mkdtempSync(join(scratch, "home-"));
  writeFileSync(join(home, "config.yaml"), `model:\n  default: some-model\n  base_url: ${simulator.url}\n`);
  return home;
}

async function source(): Promise<string> {
  if (FROM_GIT) {
    const { stdout } = await run("git", ["rev-parse", "HEAD"], { cwd: ROOT });
    return `git+${pathToFileURL(ROOT)}#${stdout.trim()}`;
  }
  await run("npm", ["pack", "--pack-destination", scratch], { cwd: ROOT });
  return join(scratch, `retinue-${version}.tgz`);
}

function shippedFiles(): string[] {
  return readdirSync(installed, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(installed, join(parentPath, name)))
    .filter((path) => !path.startsWith("node_modules/"));
}

beforeAll(async () => {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), '{"private": true}\n');
  writeFileSync(join(project, "note.txt"), NOTE);
  await install(await source());
});

afterAll(async () => {
  await simulator.close();
  rmSync(scratch, { recursive: true, force: true });
});

describe(`installed from ${FROM_GIT ? "a git URL" : "a tarball"} on Node ${process.versions.node}`, () => {
  test("it holds the licence, the manual and the build, and no tests, caches or stale files", () => {
    const files = shippedFiles();
    const needed = ["LICENSE", "README.md", "dist/index.d.ts", "dist/apps/web/browser.js", "python/host.py"];
    expect(files).toEqual(expect.arrayContaining(needed));
    const allowed =
      /^(LICENSE|(README|CONTRIBUTING)\.md|package\.json|dist\/.+\.(js|d\.ts)|python\/.+\.py|(docs|examples)\/.+)$/;
    expect(files.filter((path) => !allowed.test(path) || /(^|\/)(\.|test\/|__pycache__)|\.test\./.test(path))).toEqual(
      [],
    );
    const sources = files.flatMap((path) => /^dist\/(.+)\.d\.ts$/.exec(path)?.[1] ?? []);
    expect(sources.filter((path) => !existsSync(join(ROOT, "src", `${path}.ts`)))).toEqual([]);
  });

  test("every link of the manual leads to a file of the package", () => {
    const pages = shippedFiles().filter((path) => path.endsWith(".md"));
    const targets = pages.flatMap((page) =>
      [...readFileSync(join(installed, page), "utf8").matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, target = ""]) =>
        join(dirname(page), target),
      ),
    );
    expect(targets).toContain("docs/reference/commands.md");
    expect(targets.filter((target) => !existsSync(join(installed, target)))).toEqual([]);
  });

  test("the command runs a batch, with nothing but progress on stderr, and reports on it", async () => {
    const home = newHome();
    const tickets = join(installed, "examples/tickets");
    const batch = [join(tickets, "tickets.csv"), "--goal", "Classify: {{text}}", "--out", "labelled.csv"];
    const { stderr } = await run(bin, ["run", ...batch, "--output-schema", join(tickets, "label.json")], { home });
    expect(stderr).not.toMatch(/warning/i);
    expect(readFileSync(join(project, "labelled.csv"), "utf8").match(/,other,false,completed,/g)).toHaveLength(4);
    expect((await run(bin, ["report", "--out", "-"], { home })).stdout).toContain("charged twice");
    expect((await run(bin, ["--version"])).stdout).toBe(`${version}\n`);
  });

  test("a Python plugin routes a task", async () => {
    const home = newHome();
    cpSync(join(installed, "examples/plugins/tiers"), join(home, "plugins/tiers"), { recursive: true });
    const tiers = "[{name: cheap, description: Lookups., model: small-model}]";
    await run(bin, ["plugins", "enable", "tiers"], { home });
    await run(bin, ["config", "set", "delegation.backends.tiers.tiers", tiers], { home });
    await run(bin, ["delegation", "tiers"], { home });
    writeFileSync(join(project, "tasks.jsonl"), '{"goal": "Read note.txt", "tier": "cheap"}\n');
    expect(JSON.parse((await run(bin, ["run", "tasks.jsonl"], { home })).stdout)).toMatchObject({
      summary: NOTE,
      model: "small-model",
      route: { backend: "tiers", label: "cheap" },
    });
  });

  test("the MCP server answers a call", async () => {
    const client = new Client({ name: "host", version: "1" });
    onTestFinished(() => client.close());
    await client.connect(new StdioClientTransport({ command: bin, args: ["mcp", "--home", newHome()], cwd: project }));
    const answer = await client.callTool({ name: "delegate_task", arguments: { tasks: [{ goal: "Read note.txt" }] } });
    expect(answer.structuredContent).toMatchObject({ results: [{ status: "completed", summary: NOTE }] });
  });

  test("the examples run", async () => {
    const example = async (name: string) => (await run("node", [join(installed, "examples", name)])).stdout;
    expect((await example("tour.mjs")).match(/: completed \(read_file/g)).toHaveLength(3);
    expect(await example("worktrees.mjs")).toContain("Merged 14 tasks into main");
  }, 300_000);

  // Last, so that the others run without the compiler and the optional peers.
  test("a program compiles strictly against every entry point, and runs", async () => {
    const pinned = (...names: string[]) => names.map((name) => `${name}@${devDependencies[name]}`);
    const strict = ["--strict", "--module", "nodenext", "--types", "node"];
    const compile = (...args: string[]) => run(join(project, "node_modules/.bin/tsc"), [...strict, ...args]);

    await install(...pinned("typescript", "@types/node"));
    writeFileSync(join(project, "bare.mts"), 'export * from "retinue";\n');
    await compile("bare.mts", "--exactOptionalPropertyTypes");

    // The peers' own types need json-schema's, and fail under the flag above.
    await install(...pinned("ai", "@openai/agents", "zod"), "@types/json-schema@7");
    cpSync(join(ROOT, "test/package/library.mts"), join(project, "library.mts"));
    await compile("library.mts");
    const printed = JSON.parse((await run("node", ["library.mjs"], { home: newHome() })).stdout);
    expect(printed).toMatchObject({
      results: [{ status: "completed", summary: "noon", model: "chosen" }],
      score: 1,
      ended: 4,
      refusal: "goal",
      aiSdk: { results: [{ summary: NOTE }] },
      openAiAgents: expect.stringContaining(NOTE),
    });
  });
});
