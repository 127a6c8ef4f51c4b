import { execFile } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { HERMES_LINE } from "../apps/mcp/hermes-line.js";
import { callTool, folder, goals, ROOT, server } from "../support/harness.js";
import { PYTHON } from "./install.js";
import { OFFLINE, SIZES } from "./support.js";

const TOOL = "mcp__retinue__delegate_task";

/** Hermes's model makes these calls in turn, set up as the guide says. Resolves with what it is shown for each. */
async function shownFor(calls: object[], child, files = {}): Promise<string[]> {
  let shown = [];
  const parent = await server(({ body }) => {
    shown = body.messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    return shown.length < calls.length ? callTool(TOOL, calls[shown.length]) : "Done.";
  });
  const children = await server(child);
  const home = folder({
    ".hermes/config.yaml": JSON.stringify({
      model: { provider: "custom", default: "parent", base_url: parent.url, ...SIZES },
      ...OFFLINE,
      ...HERMES_LINE,
    }),
    ".retinue/config.yaml": JSON.stringify({ model: { default: "child", base_url: children.url } }),
    "bin/retinue": `#!/bin/sh\nexec "${process.execPath}" "${join(ROOT, "dist/cli/main.js")}" "$@"\n`,
  });
  chmodSync(join(home, "bin/retinue"), 0o755);
  const env = { PATH: `${join(home, "bin")}:${process.env.PATH}`, HOME: home, TMPDIR: home };
  const args = ["-I", join(ROOT, "test/hermes/chat.py"), parent.url];
  await promisify(execFile)(PYTHON, args, { cwd: folder(files), env, timeout: 170_000 });
  return shown;
}

/** Hermes puts a notice around the JSON of a result. */
const answerIn = (shown: string) => JSON.parse(/^\{.*\}$/m.exec(shown)[0]).structuredContent;

test("the documented line starts the server in Hermes's working folder", async () => {
  const [shown] = await shownFor([{ task_file: "t.txt" }], ({ goal }) => `did ${goal}`, { "t.txt": "sums" });
  expect(answerIn(shown)).toMatchObject({ status: "completed", results: [{ summary: "did sums" }] });
});

test("the model is shown all of an answer from four long children, in prose and in escapes", async () => {
  const child = ({ goal }) => ({ text: [goal.startsWith("prose") ? "word ".repeat(3_000) : '"\\'.repeat(7_500)] });
  const shown = await shownFor([{ tasks: goals(4, "prose") }, { tasks: goals(4, "escapes") }], child);
  expect(shown.map((each) => answerIn(each).results.length)).toEqual([4, 4]);
});

test("the model can correct itself after six refused calls", async () => {
  const refused = Array.from({ length: 6 }, (_, id) => ({ tasks: [{ id, goal: "" }] }));
  const shown = await shownFor([...refused, { tasks: goals(1) }], () => "ok");
  expect(shown.slice(0, -1)).toEqual(refused.map(() => expect.stringContaining("bad_input")));
  expect(answerIn(shown.at(-1))).toMatchObject({ status: "completed" });
});
