import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { callTool, cli, folder, never, setup } from "../../../support/harness.js";
import { serving } from "../support.js";
import { open, violations } from "./browser.js";

/** It ends an isolate, and then turns the rest of its paragraph round. */
const REVERSING = "שלום \u2069\u202e";
const NARROW = { width: 375, height: 700 };

/** A workflow that is running, with a failure, stages, columns, a tool call and two models. */
async function busyRun() {
  const { home, session } = await setup(({ goal, turn, model }) => {
    if (goal === "held") return never();
    if (goal === "bad") return { status: 400 };
    return turn === 0 ? callTool("list_files", {}) : model === "big" ? "right" : "wrong";
  });
  const accept = { check: ({ summary }) => summary === "right", retries: 0 };
  session
    .workflow(
      async ({ agent, log }) => {
        log("begun");
        await agent(
          { goal: REVERSING, id: REVERSING, metadata: { city: REVERSING, n: 1 } },
          { stage: "one", accept, escalateTo: "big" },
        );
        await Promise.allSettled([agent({ goal: "bad" }, { stage: "two" }), agent({ goal: "held" }, { stage: "two" })]);
      },
      { name: REVERSING },
    )
    .catch(() => {});
  return { home, web: await serving(home) };
}

const fitsWidth = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("html, main, #list, #transcript")].every((it) => it.scrollWidth <= it.clientWidth),
  );

describe("the page's accessibility", () => {
  it("meets WCAG AA in both themes, live and as a report, and right-to-left text moves nothing around it", async () => {
    const { home, web } = await busyRun();
    const { page } = await open(web.origin);
    await page.getByText("wants its token").waitFor();
    expect(await violations(page)).toEqual([]);
    await page.goto(web.link);
    await page.getByRole("button", { name: "1 bad_request" }).waitFor();
    await page.getByRole("treeitem").first().click();
    await page.locator(".call .block").first().waitFor();
    expect(await violations(page)).toEqual([]);
    const lefts = await page.locator("#child h2").evaluate(({ lastChild: id }) =>
      [3, 4].map((at) => {
        const range = new Range();
        range.setStart(id, at);
        range.setEnd(id, at + 1);
        return range.getBoundingClientRect().left;
      }),
    );
    expect(lefts[0]).toBeLessThan(lefts[1]);
    await page.getByRole("button", { name: "Stop" }).click();
    expect(await violations(page)).toEqual([]);
    await page.getByRole("button", { name: "Stop this run" }).click();
    await page.locator("#advice").waitFor();

    const file = join(folder(), "report.html");
    await cli(["report", "--out", file, "--home", home]);
    await page.goto(pathToFileURL(file).href);
    await page.getByText("as of").waitFor();
    expect(await violations(page)).toEqual([]);
    await page.setViewportSize(NARROW);
    expect([await fitsWidth(page), await violations(page)]).toEqual([true, []]);
  });

  it("fits 375 px, where the keyboard reaches everything and its focus is always in sight", async () => {
    const { page } = await open((await busyRun()).web.link, NARROW);
    await page.getByRole("button", { name: "1 bad_request" }).waitFor();
    expect(await fitsWidth(page)).toBe(true);
    const focused = () =>
      page.evaluate(() => {
        const it = document.activeElement;
        const { top, bottom } = it.getBoundingClientRect();
        const isInSight = getComputedStyle(it).outlineStyle === "solid" && bottom > 0 && top < innerHeight;
        return isInSight ? it.id || it.textContent : `out of sight: ${it.outerHTML}`;
      });
    const reached = [];
    while (reached.at(-1) !== "list" && reached.length < 40) {
      await page.keyboard.press("Tab");
      reached.push(await focused());
    }
    expect(reached.filter((name) => name.startsWith("out of sight"))).toEqual([]);
    expect(reached).toEqual(
      expect.arrayContaining(["skip", "Stop", "cause-bad_request", "What was asked", "only-failed", "search", "list"]),
    );
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await page.locator("#transcript .problem").first().waitFor();
    expect([await focused(), await fitsWidth(page)]).toEqual(["transcript", true]);
    await page.keyboard.press("Escape");
    expect(await focused()).toBe("list");
  });
});
