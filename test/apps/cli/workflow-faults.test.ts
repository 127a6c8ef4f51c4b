import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { write } from "../../support/harness.js";
import { echo, project } from "./workflow-support.js";

const PATIENT = { timeout: 20_000 };

describe.each(["foreground", "background"])("a workflow's faults, in the %s", (where) => {
  /** Runs a command to the workflow's end. `said` is all that it had to say so far, on stderr or in its log. */
  async function attempt({ retinue, detach, home }, ...args: string[]) {
    const first = await (where === "foreground" ? retinue(...args) : detach(...args));
    if (!first.id) return { ...first, said: () => first.stderr };
    const waited = await retinue("wait");
    const log = () => readFileSync(join(home, "retinue.logs", `${first.id}.log`), "utf8");
    return { ...waited, said: log };
  }

  it.each([
    ["a syntax error", "a b.mjs", "\n\nconst = 1;", /a b\.mjs:3: SyntaxError/],
    ["a missing import", "a.mjs", 'import "./absent.mjs";', /does not load.*a\.mjs.*absent\.mjs/],
    ["a top level that throws", "a.mjs", '\nthrow new Error("Not today.");', /a\.mjs:2: Not today\./],
    ["TypeScript", "a.ts", "enum A {}\nexport default () => A;", /does not load.*a\.ts/],
    ["no default export", "a.mjs", "export const run = () => {};", /a\.mjs has no default export/],
  ])("refuses %s, and stores nothing", async (_, name, text, message) => {
    const made = await project("", echo, { [name]: text });
    const refused = await attempt(made, "workflow", name);
    expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(await made.json("list")).toEqual([]);
  });

  it.each([
    ["throws", "null.length;", /flow\.mjs:3: TypeError/],
    ["returns what JSON can't hold", "return { seen: new Map() };", /flow\.mjs: .*a Map at \.seen/],
    ["uses a step's name twice", 'await step("s", () => 1); await step("s", () => 2);', /flow\.mjs:3: The step "s"/],
  ])("loses nothing when it %s", async (_, fault, message) => {
    const made = await project(`await say("a");\n${fault}`);
    const failed = await attempt(made, "workflow", "flow.mjs");
    expect(failed).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
    expect(failed.stderr).toMatch(/retinue resume deleg_\w+\n$/);
    expect((await made.retinue("status")).stdout).toMatch(message);
    made.edit(`return say("a");`);
    expect(await attempt(made, "resume")).toMatchObject({ code: 0, stdout: "<a>\n" });
    expect(made.sent()).toEqual(["a"]);
  });

  it("loses nothing when its file is gone at the resume", async () => {
    const made = await project(`return say("a");`);
    await made.run();
    renameSync(made.file, `${made.file}.old`);
    const refused = await attempt(made, "resume");
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(`There is no file ${made.file}.`) });
    renameSync(`${made.file}.old`, made.file);
    expect([(await attempt(made, "resume")).stdout, made.sent()]).toEqual(["<a>\n", ["a"]]);
  });

  it("counts a call that fails, though nothing awaits it", async () => {
    const done = await attempt(await project('agent({ goal: "fail" }); return say("a");'), "workflow", "flow.mjs");
    expect(done).toMatchObject({ code: 0, stdout: "<a>\n", stderr: expect.stringContaining("1 completed, 1 failed") });
  });

  it.each([
    [
      "a call after the end",
      'setTimeout(() => agent({ goal: "late" }), 300); return "<a>";',
      /flow\.mjs:2: agent was called after/,
    ],
    [
      "a rejection that passes through its own function",
      'say("fail"); await say("fail too").catch(() => {}); return say("a");',
      /did not catch.*flow\.mjs:1: sa-0/,
    ],
    [
      "one that its own code makes",
      'say("b").then(() => null.length); await say("fail").catch(() => {}); return say("a");',
      /did not catch.*flow\.mjs:2: TypeError/,
    ],
    ["a timer that it leaves running", 'setInterval(() => {}, 1000); return say("a");', /left something running/],
  ])("warns of %s", async (_, body, message) => {
    const made = await project(body);
    const done = await attempt(made, "workflow", "flow.mjs");
    expect(done).toMatchObject({ code: 0, stdout: "<a>\n" });
    await expect.poll(done.said, PATIENT).toMatch(message);
    expect(made.sent()).not.toContain("late");
  });
});

describe("a workflow's script", () => {
  it("does not pass for a success when it ends the process", async () => {
    const files = { "stuck.mjs": "await new Promise(() => {});" };
    const { run, retinue } = await project('await say("a"); process.exit(0);', echo, files);
    expect(await run()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/ended before.*retinue resume deleg_/),
    });
    expect((await retinue("workflow", "stuck.mjs")).stderr).toMatch(/stuck\.mjs .*never ended/);
  });

  it("has its crash in the background logged with its line, and without keys", async () => {
    const key = "sk-not-for-the-log";
    const fault = `Promise.reject(new Error("${key}")); setTimeout(() => { throw new Error("${key}"); }, 100);`;
    const { detach, retinue, json, home } = await project(`await say("a"); ${fault} await new Promise(() => {});`);
    write(home, { ".env": `MY_KEY=${key}` });
    await detach("workflow", "flow.mjs", "--key-env", "MY_KEY");
    expect((await retinue("wait")).code).toBe(1);
    const log = readFileSync((await json("status")).log, "utf8");
    expect(log).toMatch(/did not catch.*\n.*crashed \(.*flow\.mjs:2: /);
    expect(log).not.toContain(key);
  });

  it("is not taken by run for a goal a line", async () => {
    const { retinue, sent } = await project("");
    expect(await retinue("run", "flow.mjs")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("retinue workflow"),
    });
    expect(sent()).toEqual([]);
  });
});
