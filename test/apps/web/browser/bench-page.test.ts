import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { cli, folder, server, write } from "../../../support/harness.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
/** A Hebrew word, and a control that turns all that follows it around. */
const [WORD, OVERRIDE] = ["\u05de\u05e9\u05d9\u05de\u05d5\u05ea", "\u202e"];

test("the saved bench page passes axe in both themes, fits 375 px, takes the keyboard and isolates right-to-left text", async () => {
  const sim = await server(({ goal }) => (goal === "bad" ? { status: 400 } : "ok"));
  const cwd = folder({ [WORD]: "bad\ngood\ngood\ngood\n" });
  const model = `${OVERRIDE}${"long".repeat(30)}`;
  const args = `bench ${WORD} --model ${model} --base-url ${sim.url} --yes --concurrency 1,2,4 --repeats 2`.split(" ");
  write(cwd, { "old.json": (await cli([...args, "--json"], { cwd })).stdout });
  await cli([...args, "--compare", "old.json", "--html", "page.html"], { cwd });

  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((path) => NAMES.map((name) => join(path, name)));
  const executablePath = process.env.RETINUE_CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Put chromium on PATH, or set RETINUE_CHROMIUM to its path.");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(cwd, "page.html")).href);
  await page.evaluate(axe.source);
  // Whether there is a knee depends on the machine's speed, and its row has a colour of its own.
  await page.evaluate(() => document.querySelector("tbody tr").classList.add("marked"));

  for (const [colorScheme, width] of [
    ["light", 1_200],
    ["dark", 1_200],
    ["light", 375],
    ["dark", 375],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate("axe.run()");
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  }

  for (const table of await page.locator(".scroll").all()) {
    await page.keyboard.press("Tab");
    const isShown = (element) => element.matches(":focus-visible") && getComputedStyle(element).outlineStyle !== "none";
    expect(await table.evaluate(isShown)).toBe(true);
  }
  await page.keyboard.press("ArrowRight");
  await expect.poll(() => page.evaluate(() => document.activeElement.scrollLeft)).toBeGreaterThan(0);

  // Left alone, the number in "WORD: 4 tasks" is drawn to the left of the word.
  const [word, number] = await page.locator("dd", { hasText: "4 tasks" }).evaluate(
    ({ firstChild: text }, parts) =>
      parts.map((part) => {
        const range = new Range();
        range.setStart(text, text.data.indexOf(part));
        range.setEnd(text, text.data.indexOf(part) + part.length);
        return range.getBoundingClientRect().left;
      }),
    [WORD, "4"],
  );
  expect(number).toBeGreaterThan(word);
  expect(await page.content()).not.toContain(OVERRIDE);
});
