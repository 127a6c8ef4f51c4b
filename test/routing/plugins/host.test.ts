import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { node, write } from "../../support/harness.js";
import { HOSTS, load, probeHome } from "./support.js";

const reasonOf = (answer: Promise<unknown>) => answer.catch(({ message }) => message);

/** A program that loads the home's plugins, never closes them, and goes on with `rest`. */
const program = (home: string, rest: string) =>
  node([
    "--input-type=module",
    "--eval",
    `import { loadConfig } from "./dist/config/config.js";
     import { loadPlugins } from "./dist/routing/plugins/load.js";
     const { backends } = await loadPlugins(loadConfig(${JSON.stringify(home)}, { data: {} }), { warn: console.error });
     const route = (goal) => backends[0].routeTask({ goal, context: null, index: 0 }, {});
     ${rest}`,
  ]);

describe.each(HOSTS)("$where", (place) => {
  test("that dies refuses the tasks in hand, keeps the answers given, and is started again", async () => {
    const { route } = await load(probeHome(place));
    const [before, ...lost] = await Promise.all(["pid", "exit", "pid"].map((goal) => reasonOf(route(goal))));
    expect(lost).toEqual(Array(2).fill("its host process exited with code 3"));
    expect(before.label).toMatch(/^\d+$/);
    expect(before.label).not.toBe(String(process.pid));
    expect(await route("default")).toMatchObject({ model: "usual" });
    expect(await route("pid")).not.toEqual(before);
  });

  test("that keeps dying is given a rest", async () => {
    const { route } = await load(probeHome(place));
    for (let life = 0; life < 5; life++) await expect(route("exit")).rejects.toThrow(/code 3$/);
    await expect(route("pid")).rejects.toThrow("code 3; after 5 failures in a row it is not restarted for 30 s");
  });

  test("that can no longer load its plugin says why", async () => {
    const home = probeHome(place);
    const file = `plugins/probe/${place.language === "js" ? "index.mjs" : "__init__.py"}`;
    const { route } = await load(home);
    write(home, { [file]: "" });
    await expect(route("exit")).rejects.toThrow("code 3");
    await expect(route("pid")).rejects.toThrow("no function register(ctx)");
  });

  test("is ended for answering nothing, but not for a long line of tasks or a slow person", async () => {
    const { route, run } = await load(probeHome(place, { host: { timeout_seconds: 1 } }), {
      promptModelSelection: () => sleep(1_300, "a"),
      askChoice: async () => "yes",
    });
    const before = await route("pid");
    expect(await Promise.all(Array.from({ length: 13 }, () => route("slow")))).toHaveLength(13);
    expect(await run("pick")).toBe("a yes");
    expect(await Promise.all(["pid", "hang", "pid"].map((goal) => reasonOf(route(goal))))).toEqual([
      before,
      ...Array(2).fill("its host process answered nothing for 1 s (plugins.host.timeout_seconds)"),
    ]);
    expect(await route("pid")).not.toEqual(before);
  });

  test("refuses a task or an answer that is too large, and only that one", async () => {
    const { route } = await load(probeHome(place));
    const answers = [route("pid", { context: "x".repeat(33 * 2 ** 20) }), route("huge"), route("later")];
    const tooLarge = expect.stringContaining("32 MiB at most");
    expect(await Promise.all(answers.map(reasonOf))).toEqual([tooLarge, tooLarge, { model: "later" }]);
  });

  test("outlives Ctrl-C, and ends when closed", async () => {
    const { route, close } = await load(probeHome(place));
    const { label } = await route("pid");
    process.kill(Number(label), "SIGINT");
    await route("slow");
    expect(await route("pid")).toEqual({ label });
    await close();
    expect(() => process.kill(Number(label), 0)).toThrow("ESRCH");
    await expect(route("pid")).rejects.toThrow("closed");
  });

  test("sends what a plugin prints to stderr, and doesn't keep an idle program alive", async () => {
    const { done } = program(probeHome(place), `console.log((await route("print")).label);`);
    expect(await done).toEqual({ code: 0, stdout: "read 0\n", stderr: '{"id": 1, "value": "printed"}\n' });
  });

  test("ends with its parent, even while the plugin hangs", async () => {
    const { child, until } = program(probeHome(place), `await route("hang");`);
    await until(({ stderr }) => stderr.includes("hanging"));
    child.kill("SIGKILL");
    // The host holds the same stderr, which therefore closes only when it has gone too.
    expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  });

  test("runs under plugins.host.launcher", async () => {
    const launched = await load(probeHome(place, { host: { launcher: ["env", "A=1"] } }));
    expect(await launched.route("later")).toEqual({ model: "later" });
    const { reports } = await load(probeHome(place, { host: { launcher: ["no-such-launcher"] } }));
    expect(reports[0].error).toContain("no-such-launcher can't be run (ENOENT). Correct plugins.host.launcher");
  });
});
