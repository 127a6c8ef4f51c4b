import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, folder, server } from "../../support/harness.js";

async function user() {
  const sim = await server(({ goal }) => `did ${goal}`);
  const home = folder({ "config.yaml": JSON.stringify({ model: { default: "sim", base_url: sim.url } }) });
  return (cwd: string, ...args: string[]) => cli([...args, "--home", home], { cwd });
}

test.each(["resume", "results"])("%s keeps another project's results out of this one's file", async (verb) => {
  const retinue = await user();
  const [mine, other] = [folder({ "t.txt": "mine" }), folder({ "t.txt": "other" })];
  for (const cwd of [mine, other]) await retinue(cwd, "run", "t.txt", "--out", "out.csv");
  const read = (name: string) => readFileSync(join(mine, name), "utf8");

  const { code, stderr } = await retinue(mine, verb, "--out", "out.csv");
  expect([code, stderr]).toEqual([2, expect.stringContaining(`which ran in ${other}`)]);
  const [, id] = new RegExp(`as in: retinue ${verb} (\\w+)`).exec(stderr);
  expect((await retinue(mine, verb, id, "--out", "out.csv")).code).toBe(0);
  expect(read("out.csv")).toContain("did mine");

  expect((await retinue(mine, verb, "--out", "new.csv")).code).toBe(0);
  expect(read("new.csv")).toContain("did other");
});

test.each([
  ["../b/*.js", "{{path}}", "read", /outside the workspace.*--workspace/],
  ["*.js", "{{path}}", "none", /a child can't open its file/],
  ["../b/*.js", "{{content}}", "none", /^(?!.*Warning)/s],
  ["*.js", "{{Content}}", "none", /^(?!.*Warning)/s],
  ["*.js", "{{path}}", "read", /^(?!.*Warning)/s],
])("--each %s with %s and the tools %s warns only if the file can't be read", async (each, goal, tools, expected) => {
  const cwd = join(folder({ "a/x.js": "1", "b/y.js": "2" }), "a");
  const args = ["run", "--each", each, "--goal", `Review ${goal}`, "--toolsets", tools, "--dry-run"];
  expect((await (await user())(cwd, ...args)).stderr).toMatch(expected);
});

test("--context with words in place of a file says that it takes a file", async () => {
  const { stderr } = await (await user())(folder({ "t.txt": "go" }), "run", "t.txt", "--context", "Be brief");
  expect(stderr).toContain("--context takes a file");
});
