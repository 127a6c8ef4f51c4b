import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { callTool, cli, folder, jsonLines, latch, never, parseLines, ROOT, server } from "../../support/harness.js";

const MAIN = join(ROOT, "dist/cli/main.js");
const echo = ({ goal }) => `re: ${goal}`;

/** A run whose standard input stays open. */
async function open(script, flags: string[] = [], files = {}) {
  const sim = await server(script);
  const [home, cwd] = [folder(), folder(files)];
  const args = [MAIN, "run", "-", "--stream", "--home", home, "--base-url", sim.url, "--model", "sim", ...flags];
  const child = spawn(process.execPath, args, { cwd, env: {}, stdio: ["pipe", "pipe", "ignore"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  const send = (line) => child.stdin.write(`${typeof line === "string" ? line : JSON.stringify(line)}\n`);
  const ask = (line) => {
    send(line);
    return next();
  };
  return { sim, home, cwd, child, send, next, ask, code: once(child, "close").then(([code]) => code) };
}

describe("run --stream", () => {
  test("a task can follow from an answer, while an earlier task still runs", async () => {
    const slow = latch<string>();
    const run = await open((request) => (request.goal === "slow" ? slow.opened : echo(request)));
    run.send({ id: "s", goal: "slow" });
    const { summary } = await run.ask({ goal: "one" });
    expect(await run.ask({ goal: summary })).toMatchObject({ task_index: 2, summary: "re: re: one" });
    run.child.stdin.end();
    slow.open("late");
    expect(await run.next()).toMatchObject({ id: "s", summary: "late" });
    expect(await run.code).toBe(0);
  });

  test("each bad line gets its entry at once, the first too", async () => {
    const run = await open(echo);
    const bad = ['{"goal": "a', '{"id": "x"}', '{"goal": "a"} {"goal": "b"}', '[{"goal": "a"}]', "// note", "7"];
    for (const [index, line] of bad.entries()) {
      const entry = await run.ask(line);
      expect(entry).toMatchObject({ task_index: index, error_code: "bad_input", ...(index === 1 && { id: "x" }) });
      expect(entry.error).toContain(`stdin:${index + 1}: `);
    }
    run.send("");
    expect(await run.ask({ goal: "good" })).toMatchObject({ task_index: bad.length, status: "completed" });
    run.child.stdin.end();
    expect(await run.code).toBe(1);
  });

  test("it takes the input flags, and --limit ends it while its input is open", async () => {
    const flags = ["--goal", "Say {{word}}", "--context", "c.md", "--output-schema", "s.json", "--out", "o.jsonl"];
    const files = { "c.md": "Be brief.", "s.json": '{"type": "object"}' };
    const run = await open(() => '{"a": 1}', [...flags, "--limit", "1"], files);
    expect(await run.ask({ word: "hi" })).toMatchObject({ status: "completed", metadata: { word: "hi" } });
    expect(await run.code).toBe(0);
    for (const text of ["Say hi", "Be brief."]) expect(run.sim.requests[0].raw).toContain(text);
    expect(parseLines(readFileSync(join(run.cwd, "o.jsonl"), "utf8"))).toHaveLength(1);
  });

  test("Ctrl-C ends it while its input is open, and a resume goes on", async () => {
    const asked = latch();
    let count = 0;
    const run = await open(() => {
      asked.open();
      return count++ === 0 ? never() : "done";
    });
    run.send({ goal: "one" });
    await asked.opened;
    run.child.kill("SIGINT");
    expect(await run.code).toBe(130);
    expect(parseLines((await cli(["resume", "--home", run.home])).stdout)).toMatchObject([{ summary: "done" }]);
  });

  test("--max-failures ends it while its input is open", async () => {
    const run = await open(() => ({ status: 400 }), ["--max-failures", "1"]);
    expect(await run.ask({ goal: "one" })).not.toMatchObject({ status: "completed" });
    expect(await run.code).toBe(1);
  });

  test.each([
    ["no input", [], "", 0, /0 tasks/],
    ["input that breaks off", [], Buffer.from([0xff, 0x0a]), 2, /UTF-8/i],
    ["a file", ["tasks.jsonl"], "", 2, /reads JSON Lines from standard input/],
    ["--json", ["--json"], "", 2, /cannot be used with/],
    ["--context -", ["--context", "-"], "", 2, /Only one input can be standard input/],
  ])("with %s", async (_, flags, input, code, message) => {
    const { url } = await server();
    const result = await cli(["run", "--stream", "--base-url", url, "--model", "sim", ...flags], { input });
    expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(message) });
  });

  test("a task with no route gets its entry", async () => {
    const { code, stdout } = await cli(["run", "--stream"], { input: jsonLines([{ goal: "a" }]) });
    expect([code, parseLines(stdout)]).toMatchObject([1, [{ error_code: "no_model" }]]);
  });
});

describe("docs/reference/python.md", () => {
  /** `.ci/run` makes it, from python/requirements-dev.txt. */
  const VENV_PYTHON = join(ROOT, ".venv/bin/python");
  const page = readFileSync(join(ROOT, "docs/reference/python.md"), "utf8");
  const [client, tools] = [...page.matchAll(/```python\n(.*?)```/gs)].map(([, code]) => code);

  async function python(program: string, args: string[], script) {
    const sim = await server(script);
    const bin = folder({ retinue: `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n` });
    chmodSync(join(bin, "retinue"), 0o755);
    const env = { PATH: bin + delimiter + process.env.PATH, HOME: folder() };
    const all = [...args, "--base-url", sim.url, "--model", "sim"];
    return (await promisify(execFile)(program, all, { env, cwd: folder() })).stdout;
  }

  test("its client sends a task after it has read an answer", async () => {
    expect(await python("python3", ["-c", client], echo)).toBe("re: Where does it end? re: Name a river.\n");
  });

  test("a program can write more than a pipe holds before it reads", async () => {
    const program = `${client.slice(0, client.indexOf("    print("))}
    for _ in range(300):
        print(json.dumps({"goal": "x" * 20_000}), file=run.stdin, flush=True)
    run.stdin.close()
    print(len(list(run.stdout)))`;
    expect(await python("python3", ["-c", program], echo)).toBe("300\n");
  });

  test("its server is the example's", () => {
    expect(readFileSync(join(ROOT, "examples/python/order_tools.py"), "utf8")).toContain(tools);
  });

  test.skipIf(!existsSync(VENV_PYTHON))("the example's children call its function", async () => {
    const printed = await python(VENV_PYTHON, [join(ROOT, "examples/python/support.py")], ({ goal, results }) => {
      if (goal.startsWith("Write")) return goal.split("We found: ")[1];
      return results[0] ?? callTool("mcp__orders__order_status", { order_id: /[AB]-\d+/.exec(goal)[0] });
    });
    expect(printed).toMatch(/^ann: .*shipped on Monday/m);
    expect(printed).toMatch(/^bo: .*the card was declined/m);
  });
});
