import { describe, expect, it } from "vitest";
import { goals, never, setup } from "../../../support/harness.js";
import { serving } from "../support.js";
import { open } from "./browser.js";

describe("the user's place on the page", () => {
  it("stays on its run when another starts, and Stop asks by name before it ends that one alone", async () => {
    const { home, session } = await setup(never);
    const first = await session.dispatch({ goal: "first job" });
    const { page, goalsShown } = await open((await serving(home)).link);
    await expect.poll(goalsShown).toEqual(["first job"]);
    await session.dispatch({ goal: "second job" });
    await page.getByRole("link", { name: "second job" }).waitFor();
    expect(await goalsShown()).toEqual(["first job"]);

    const stop = page.getByRole("button", { name: "Stop", exact: true });
    await stop.click();
    expect(await page.getByRole("dialog").innerText()).toMatch(new RegExp(`first job.*${first.delegation_id}`, "s"));
    await page.keyboard.press("Enter");
    expect(await page.getByRole("dialog").count()).toBe(0);

    await page.route("**/api/stop/*", (route) => route.fulfill({ status: 504, json: { error: "No answer." } }), {
      times: 1,
    });
    for (const outcome of ["was not stopped. No answer.", "1 task can be resumed"]) {
      await stop.click();
      await page.getByRole("button", { name: "Stop this run" }).click();
      await page.getByText(outcome).waitFor();
    }
    expect(await page.locator("#notice:visible, .stop:visible, #causes").count()).toBe(0);
    expect(await page.locator("nav .dot").evaluateAll((dots) => dots.map((dot) => dot.ariaLabel))).toEqual([
      "running",
      "interrupted",
    ]);
    const resumed = session.resume(first.delegation_id);
    await stop.waitFor();
    await Promise.all([session.stop(), resumed]);
  });

  it("is in the address, for a reload, the back button and a new tab", async () => {
    const { home, session } = await setup(({ goal }) => (goal.endsWith("1") ? { status: 400 } : "done"));
    const { delegation_id: id, results } = await session.delegate({ tasks: goals(12) });
    await session.delegate({ goal: "newer" });
    const web = await serving(home);
    const { page, goalsShown } = await open(web.link);
    await page.getByRole("link", { name: "task 0" }).click();
    await page.getByRole("button", { name: "failed 2" }).click();
    await page.getByRole("searchbox").fill("task 11");
    await page.getByRole("treeitem").click();
    const child = results[11].subagent_id;
    expect(page.url()).toBe(`${web.origin}/#run=${id}&child=${child}&show=failed&find=task+11`);

    const tab = await page.context().newPage();
    await Promise.all([tab.goto(page.url()), page.reload()]);
    for (const each of [tab, page]) {
      await each.getByRole("heading", { name: child }).waitFor();
      expect(await each.locator("#rows .text").allTextContents()).toEqual(["task 11"]);
      expect(await each.getByRole("searchbox").inputValue()).toBe("task 11");
    }
    await page.goBack();
    await page.locator("#child").waitFor({ state: "hidden" });
    await page.goBack();
    await expect.poll(async () => (await goalsShown()).length).toBe(12);
    await page.goBack();
    await expect.poll(goalsShown).toEqual(["newer"]);
    await page.goto(`${web.origin}/#${id}`);
    await expect.poll(goalsShown).toContain("task 3");
  });

  it("outlives a restart of the server, whose new token is asked for with the reason", async () => {
    const { home, session } = await setup(() => "done");
    await session.delegate({ goal: "older" });
    await session.delegate({ goal: "newer" });
    const web = await serving(home);
    const { page, goalsShown } = await open(web.link);
    await page.getByRole("link", { name: "older" }).click();
    await expect.poll(goalsShown).toEqual(["older"]);
    web.child.kill("SIGINT");
    await Promise.all([web.done, page.getByText("Start retinue serve again").waitFor()]);
    const again = await serving(home, ["--port", new URL(web.origin).port]);
    await page.getByText("It makes a new one each time it starts").waitFor();
    await page.getByLabel("Token").fill("a-wrong-one");
    await page.keyboard.press("Enter");
    await page.getByText("That is not this server's token").waitFor();
    await page.getByLabel("Token").fill(again.link);
    await page.keyboard.press("Enter");
    await page.getByRole("treeitem", { name: "older" }).waitFor();
    expect(await page.locator("#notice:visible, #sign-in:visible").count()).toBe(0);
  });
});
