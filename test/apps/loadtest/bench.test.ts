import { spawnSync } from "node:child_process";
import { closeSync, linkSync, openSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, folder, never, ROOT, server, setup, startCli, write } from "../../support/harness.js";

const words = (text: string) => ["bench", ...text.split(" ")];
const homeFor = (url: string, more = "") =>
  folder({
    "config.yaml": `model: {default: mine, provider: lab}\nproviders:\n  lab: {base_url: "${url}", key_env: LAB_KEY}\n${more}`,
    ".env": "LAB_KEY=sk-lab-0123456789\n",
  });

test("a turn's event tells its wait for a permit from the endpoint's time", async () => {
  const replies = [
    { status: 429, headers: { "retry-after-ms": "60" } },
    { text: ["a", "b", "c"], latencyMs: 40, tokenIntervalMs: 10 },
  ];
  const { engine, session } = await setup(() => replies.shift());
  const turns = [];
  engine.on("task:turn", (turn) => turns.push(turn));
  await session.delegate({ goal: "Go" });
  expect(turns).toHaveLength(1);
  expect(turns[0].queued_seconds).toBeGreaterThan(0.05);
  expect(turns[0].first_token_seconds).toBeGreaterThan(0.035);
  expect(turns[0].duration_seconds).toBeGreaterThan(turns[0].first_token_seconds);
});

test("by default it runs on the simulator, leaves no trace, and can be compared and drawn", async () => {
  const configured = await server();
  const [home, cwd, TMPDIR] = [homeFor(configured.url), folder(), folder()];
  const args = words(`--home ${home} --latency 20 --jitter 0 --concurrency 4,2 --repeats 2 --children 4`);
  const first = await cli([...args, "--json"], { cwd, env: { TMPDIR, HTTP_PROXY: configured.url } });
  expect(first.code).toBe(0);
  expect(first.stderr).toContain("22 children will send about 66 requests to the simulator.");
  const { levels, target } = JSON.parse(first.stdout);
  expect(target.simulator).toMatchObject({ latency_ms: 20, jitter: 0 });
  expect(first.stdout).not.toMatch(/"[a-z]+[A-Z]\w*":/);
  expect(levels).toMatchObject([2, 4].map((load) => ({ load, runs: 2, completed: 8, requests: 24, failed: 0 })));
  expect(levels[0].first_token_ms.p50).toBeGreaterThan(18);
  expect(levels[0].task_ms.p50).toBeGreaterThan(55);
  for (const share of [levels[0].busy.worker, levels[0].busy.simulator]) expect(share).toBeGreaterThan(0);
  expect([configured.total, readdirSync(home).sort(), readdirSync(TMPDIR)]).toEqual([0, [".env", "config.yaml"], []]);

  write(cwd, { "<old>.json": first.stdout });
  const second = await cli([...args, "--compare", "<old>.json", "--html", "page.html"], { cwd });
  expect(second.stdout).toMatch(/children\/s.*first token.*CPU\/child.*Change from <old>\.json\n/s);
  const page = readFileSync(join(cwd, "page.html"), "utf8");
  expect(page.match(/<svg/g)).toHaveLength(6);
  expect(page).toContain("saved run");
  expect(page).not.toMatch(/<old>|<script|https?:|NaN|undefined/);
});

test("a named endpoint gets nothing without --yes, and then the announced requests with the home's key", async () => {
  const sim = await server(() => ({ toolCalls: [{ name: "list_files", args: {} }] }));
  const fallback = await server();
  const home = homeFor(sim.url, `fallback_providers: [{model: other, base_url: "${fallback.url}"}]`);
  const cwd = folder({ "tasks.csv": "text\none\ntwo\n" });
  const args = words(
    `tasks.csv --goal Do:{{text}} --home ${home} --provider lab --concurrency 3,6 --repeats 1 --max-turns 2`,
  );
  const refused = await cli(args, { cwd });
  expect([refused.code, sim.total]).toEqual([2, 0]);
  expect(refused.stderr).toMatch(/45 children will send at least 45 requests, and at most 90 .* mine at 127.*--yes/s);

  const { code, stdout } = await cli([...args, "--yes", "--json"], { cwd });
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    cut_short: "failing",
    levels: [{ errors: [{ code: "max_iterations", count: 3 }] }],
  });
  expect(sim.requests.map(({ goal }) => goal).sort()).toEqual([...Array(4).fill("Do:one"), "Do:two", "Do:two"]);
  expect(sim.requests[0].key).toBe("sk-lab-0123456789");
  expect([fallback.total, readdirSync(home).sort()]).toEqual([0, [".env", "config.yaml"]]);
});

test("an open loop counts 429s, and Ctrl-C gives what has been measured", async () => {
  const sim = await server(({ goal }) => {
    if (sim.total === 1) return { status: 429, headers: { "retry-after-ms": "1" } };
    return /-[0-3]:/.test(goal) ? "ok" : never();
  });
  const bench = startCli(
    words(`--model m --base-url ${sim.url} --yes --json --rate 50,100,200 --children 4 --warmup 0 --repeats 1`),
  );
  await sim.until(() => sim.total > 5);
  bench.child.kill("SIGINT");
  const { code, stdout } = await bench.done;
  expect(code).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({
    mode: "open",
    cut_short: "interrupted",
    knee: null,
    no_knee: "cut_short",
    levels: [{ load: 50, completed: 4, failed: 0, requests: 5, throttled: 1, limited_by: expect.any(String) }],
  });
});

test.each([
  ["--concurrency 4,x", "a whole number from 1"],
  ["--rate 5 --concurrency 1,2", "Give it one number"],
  ["--concurrency 8 --children 4", "too few"],
  ["--rate 50000 --duration 100", "at most 200000 children"],
  ["--faults error=0.8,cut=0.8", "add up to at most 1"],
  ["--model m --latency 5", "cannot be used with"],
  ["--model m", "No model is configured"],
  ["--html nowhere/page.html", "can't be written"],
  ["--compare other.json", "holds no figures"],
  ["--compare open.json", "Use --rate 5."],
])("bench %s is refused before anything runs", async (flags, message) => {
  const cwd = folder({ "other.json": "[]", "open.json": '{"format": 1, "mode": "open", "levels": [{"load": 5}]}' });
  expect(await cli(words(flags), { cwd })).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test.each([
  ["tasks.txt --html tasks.txt", "the task file"],
  ["tasks.txt --html link.html", "the task file"],
  ["tasks.txt --html hard.html", "the task file"],
  ["tasks.txt --context notes.md --html home/../notes.md", "the --context file"],
  ["tasks.txt --output-schema schema.json --html schema.json", "the --output-schema file"],
  ["--rate 5 --compare old.json --html old.json", "the --compare baseline"],
  ["--each *.md --goal {{path}} --html notes.md", "a file that --each matches"],
  ["seen.jsonl --html a.png", "an image of these tasks"],
  ["--home home --html home/.env", "one of the home's files"],
])("bench %s is refused, as that is %s", async (flags, what) => {
  const files = {
    "tasks.txt": "Go\n",
    "notes.md": "Notes\n",
    "schema.json": '{"type": "object"}',
    "old.json": '{"format": 1, "mode": "open", "levels": [{"load": 5}]}',
    "seen.jsonl": '{"goal": "Look", "images": ["a.png"]}\n',
    "a.png": "image",
    "home/.env": "A=b\n",
  };
  const cwd = folder(files);
  symlinkSync("tasks.txt", join(cwd, "link.html"));
  linkSync(join(cwd, "tasks.txt"), join(cwd, "hard.html"));
  const stderr = expect.stringContaining(`is also ${what}. Choose another name.`);
  expect(await cli(words(flags), { cwd })).toEqual({ code: 2, stdout: "", stderr });
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), "utf8")).toBe(text);
});

test.each([
  ["- --html file", 0, "--html file is also the task file"],
  ["--json --html file", 1, "--html file is also where standard output goes"],
  ["file --json", 1, "takes standard output is also the task file"],
])("bench %s is refused when descriptor %i is that file", (flags, descriptor, message) => {
  const cwd = folder({ file: "Go\n" });
  const file = openSync(join(cwd, "file"), "a+");
  const stdio = ["ignore", "pipe", "pipe"].with(descriptor, file);
  const args = [join(ROOT, "dist/cli/main.js"), ...words(`${flags} --home ${cwd}`)];
  const { status, stderr } = spawnSync(process.execPath, args, { cwd, stdio, encoding: "utf8" });
  closeSync(file);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(readFileSync(join(cwd, "file"), "utf8")).toBe("Go\n");
});

test("a 400 for some tasks is named and charted, and ends no sweep even when it meets the first child", async () => {
  const sim = await server(({ goal }) => (goal === "bad" ? { status: 400 } : "ok"));
  const cwd = folder({ "tasks.txt": "bad\ngood\ngood\ngood\n" });
  const flags = `tasks.txt --model m --base-url ${sim.url} --yes --concurrency 1,2 --repeats 1 --html page.html`;
  const { code, stdout } = await cli(words(flags), { cwd });
  expect(code).toBe(1);
  expect(stdout).toMatch(/Failures by cause\n.*\n.* 1 +bad_request +1 +25% +the task\n.* 2 +bad_request +2 +25% /);
  expect(stdout).toContain("3 failed with bad_request, 25% of all children. Load is not the cause");
  expect(readFileSync(join(cwd, "page.html"), "utf8")).toContain("bad_request at 2: 25%");
});

test("a budget that is spent part-way through a sweep gives no knee, and is named", async () => {
  const sim = await server(() => "ok");
  const home = homeFor(sim.url, "delegation: {budget: {max_tasks: 6}}");
  const flags = `--home ${home} --provider lab --yes --concurrency 1,2,4 --repeats 1 --json`;
  const { code, stdout } = await cli(words(flags));
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({ knee: null, failures: [{ code: "budget", cause: "setup" }] });
});

test("figures that the first release saved are a baseline, and slower answers at the same rate a regression", async () => {
  const cwd = folder();
  const saved = join(ROOT, "test/apps/loadtest/saved-by-first-release.json");
  const flags = `--turns 1 --latency 1000 --rate 20 --children 6 --warmup 0 --repeats 1 --html page.html --compare ${saved}`;
  const { code, stdout } = await cli(words(flags), { cwd });
  expect(code).toBe(0);
  for (const text of [stdout, readFileSync(join(cwd, "page.html"), "utf8")]) {
    expect(text).toMatch(/A regression at 20 a second: .*task p50 \+\d+%/);
  }
});
