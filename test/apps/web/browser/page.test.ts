import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { delegating, orchestrator } from "../../../engine/tree.js";
import { cli, folder, goals, latch, never, server, setup } from "../../../support/harness.js";
import { BATCH, batchSetup } from "../../../tasks/batches/support.js";
import { HOSTILE, serving } from "../support.js";
import { open } from "./browser.js";

describe("the page", () => {
  it("shows a tree as it runs, as text, and stops it. Its report shows the same.", async () => {
    const { home, session } = await setup(
      ({ goal }) => (goal === "lead" ? delegating([{ goal: "held" }]) : goal === "held" ? never() : HOSTILE),
      { delegation: { max_spawn_depth: 2 } },
    );
    const web = await serving(home);
    const { page, goalsShown } = await open(web.link);
    await page.getByText("Nothing has run").waitFor();
    expect(page.url()).toBe(`${web.origin}/`);

    await session.dispatch({ tasks: [{ goal: HOSTILE }, orchestrator("lead")] });
    await expect.poll(goalsShown).toEqual([HOSTILE, "lead", "held"]);
    await page.locator("[data-fold]").click();
    expect(await goalsShown()).toEqual([HOSTILE, "lead"]);
    await page.getByRole("searchbox").fill("HELD");
    expect(await goalsShown()).toEqual(["lead", "held"]);
    await page.getByRole("searchbox").fill("");
    await page.getByRole("button", { name: "completed 1" }).click();
    await page.getByRole("treeitem").click();
    await expect.poll(() => page.locator("#child pre").allTextContents()).toEqual([HOSTILE, HOSTILE]);
    expect(await page.locator("img").count()).toBe(0);
    expect(await page.locator("#nested").textContent()).toContain("own 2 tasks. Everything else includes the 1 ");
    await page.getByRole("button", { name: "Stop" }).click();
    await page.getByRole("button", { name: "Stop this run" }).click();
    await page.getByRole("button", { name: "interrupted 2" }).waitFor();

    const file = join(folder(), "report.html");
    await cli(["report", "--out", file, "--home", home]);
    await page.goto(pathToFileURL(file).href);
    await expect.poll(goalsShown).toEqual([HOSTILE, "lead", "held"]);
    await page.getByRole("tree").press("ArrowDown");
    await expect.poll(() => page.locator("#child pre").allTextContents()).toEqual([HOSTILE, HOSTILE]);
    expect(await page.locator("img, .stop").count()).toBe(0);
  });

  it("shows a workflow's stages, error, result and log as text, and lets go of dropped children", async () => {
    const { home, session } = await setup(() => "done");
    const web = await serving(home);
    const { page, goalsShown } = await open(web.link);
    const run = (goal: string, end: () => string) =>
      session.workflow(
        async ({ agent, log }) => {
          await agent({ goal: "kept" }, { stage: "review" });
          await agent({ goal }, { stage: HOSTILE });
          log(HOSTILE);
          return end();
        },
        { name: HOSTILE },
      );
    await expect(run("old", () => Promise.reject(new Error(HOSTILE)))).rejects.toThrow();
    await expect.poll(() => page.locator("#error pre").textContent()).toContain(HOSTILE);
    expect(await goalsShown()).toEqual(["kept", "old"]);
    await run("new", () => HOSTILE);
    await expect.poll(goalsShown).toEqual(["kept", "new"]);
    expect(await page.locator("h1 bdi, #result pre").allTextContents()).toEqual([HOSTILE, HOSTILE]);
    expect(await page.locator("#stages bdi").allTextContents()).toEqual(["review", HOSTILE]);
    expect(await page.locator("#log pre").textContent()).toContain(HOSTILE);
    expect(await page.locator("img, #error").count()).toBe(0);
  });

  it("asks for the token, draws only the rows in view of 10,000, and says when the server has gone", async () => {
    const { home, session } = await setup(({ goal }) => (goal === "task 7777" ? { status: 400 } : "done"), {
      delegation: { max_concurrent_children: 200 },
    });
    const web = await serving(home);
    const { page, goalsShown } = await open(web.origin);
    await page.getByLabel("Token").fill(web.token);
    await page.getByRole("button", { name: "Open" }).click();
    await session.delegate({ tasks: goals(10_000) });
    await page.getByRole("button", { name: "completed 9,999" }).waitFor();
    await expect.poll(() => page.locator("#endpoints").textContent()).toContain("9,999 answered, 1 failed");
    await page.getByRole("tree").press("End");
    await expect.poll(goalsShown).toContain("task 9999");
    expect((await goalsShown()).length).toBeLessThan(60);
    await page.getByRole("button", { name: "failed 1" }).click();
    expect(await goalsShown()).toEqual(["task 7777"]);
    web.child.kill("SIGINT");
    await page.getByText("The server does not answer").waitFor();
  });

  it("agrees with status on what is left, puts the causes first, and finds a row by its id or a column", async () => {
    const sim = await server(({ goal }) => (goal.endsWith("ticket 2") ? { status: 400 } : "done"));
    const rows = Array.from({ length: 9 }, (_, at) => `T-${100 + at},ticket ${at},${at === 4 ? "Zürich" : "Oslo"}`);
    const [home, cwd] = [folder(), folder({ "tickets.csv": `id,text,city\n${rows.join("\n")}` })];
    const template = `${"Read this support ticket with care. ".repeat(20)}\nTicket: {{text}}`;
    const flags = ["--base-url", sim.url, "--model", "m", "--max-tasks", "5", "--home", home];
    await cli(["run", "tickets.csv", "--goal", template, ...flags], { cwd });
    const { page, goalsShown, tile } = await open((await serving(home)).link);
    await expect.poll(goalsShown).toContain("…Ticket: ticket 8");
    expect([await tile("Completed"), await tile("Left to do")]).toEqual(["4", "4"]);
    const { stdout } = await cli(["status", "--home", home]);
    const advice = await page.locator("#advice p").allTextContents();
    expect(advice).toEqual(stdout.trim().split("\n").slice(-2));
    expect(advice).toEqual([
      expect.stringMatching(/^4 tasks can be resumed.*--home/),
      expect.stringMatching(/^1 task failed.*--retry-failed$/),
    ]);
    expect(await page.locator("#summary > section").first().locator("button").allInnerTexts()).toEqual([
      " 4 budget",
      " 1 bad_request",
    ]);
    expect(await page.locator("#causes ul").innerText()).toMatch(/higher --max-tasks.*HTTP 400.*Change the task/s);
    await page.getByRole("button", { name: "1 bad_request" }).click();
    expect(await goalsShown()).toEqual(["…Ticket: ticket 2"]);
    await page.getByRole("button", { name: "all 9" }).click();
    for (const [text, ticket] of [
      ["t-107", 7],
      ["city: zu\u0308rich", 4],
    ]) {
      await page.getByRole("searchbox").fill(text);
      expect(await goalsShown()).toEqual([`…Ticket: ticket ${ticket}`]);
    }
    expect(await page.getByRole("treeitem").innerText()).toMatch(/T-104.*Zürich/s);
    expect(await page.locator("#batches, #workers:visible, #models, #stages, #only-reused, #nested").count()).toBe(0);
    expect(await page.locator(".tiles > div").count()).toBe(6);
  });

  it("shows reuse, escalation, checks and the cache's saving when there are some", async () => {
    const { home, session } = await setup(({ goal, model }) => ({
      text: model === "big" || goal !== "task 2" ? "right" : "wrong",
      usage: { input: 100, cached: 40, output: 5 },
    }));
    const options = { accept: { command: "grep -q right", retries: 0 }, escalateTo: "big", reuse: true };
    await session.delegate({ tasks: goals(1) }, options);
    await session.delegate({ tasks: goals(3) }, options);
    const { page, goalsShown, tile } = await open((await serving(home)).link);
    await page.getByRole("button", { name: "escalated 1" }).click();
    expect(await goalsShown()).toEqual(["task 2"]);
    await page.getByRole("button", { name: "reused 1" }).click();
    expect(await goalsShown()).toEqual(["task 0"]);
    expect([await tile("Cached"), await tile("Passed checks"), await tile("Escalated")]).toEqual(["40%", "3", "1"]);
  });

  it("shows a provider's batch", async () => {
    const { home, session, sim } = await batchSetup("chat_completions", () => "done");
    await session.delegate({ tasks: goals(3) }, BATCH);
    const { page } = await open((await serving(home)).link);
    await page.locator("#batches").waitFor();
    const cells = [sim.batches[0].id, "sim", "completed collected", "3", "3", "0", ""];
    expect(await page.locator("#batches td").allTextContents()).toEqual(cells);
  });

  it("follows a transcript until the user scrolls up, with its header in view and each result under its call", async () => {
    const gates = [latch(), latch(), latch()];
    const { home, session } = await setup(async ({ turn }) => {
      await gates[turn]?.opened;
      const toolCalls = ["a", "b"].map((name) => ({ name: "read_file", args: { path: `${name}${turn}.txt` } }));
      return turn < gates.length ? { text: "line\n".repeat(60), toolCalls } : never();
    });
    await session.dispatch({ goal: "read" });
    const { page } = await open((await serving(home)).link);
    await page.getByRole("treeitem").click();
    const view = page.locator("#transcript");
    const afterTurn = async (turn: number) => {
      gates[turn].open();
      await expect.poll(() => page.locator(".call .block").count()).toBe(2 * (turn + 1));
      return view.evaluate((it) => ({ top: it.scrollTop, below: it.scrollHeight - it.scrollTop - it.clientHeight }));
    };
    expect((await afterTurn(0)).below).toBeLessThan(2);
    expect((await afterTurn(1)).below).toBeLessThan(2);
    expect((await page.locator("#child-header").boundingBox()).y).toBe(0);
    await view.evaluate((it) => it.scrollTo(0, 100));
    expect((await afterTurn(2)).top).toBe(100);
    const calls = await page.locator(".call").allInnerTexts();
    expect(calls.map((text) => text.match(/\w+\.txt/g))).toEqual(
      ["a0", "b0", "a1", "b1", "a2", "b2"].map((name) => [`${name}.txt`, `${name}.txt`]),
    );
  });
});
