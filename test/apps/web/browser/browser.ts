import axe from "axe-core";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "../../../../bench/shared/chromium.mjs";

/** A page that fails its test by any error, or by any breach of its Content-Security-Policy. */
export async function open(url: string, viewport = { width: 1500, height: 900 }) {
  const browser = await launchChromium();
  const context = await browser.newContext({ viewport, locale: "en-US" });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", ({ message }) => faults.push(message));
  page.on("console", (line) => line.text().includes("Content Security") && faults.push(line.text()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  const goalsShown = () => page.locator("#rows .text").allTextContents();
  const tile = (label: string) => page.locator(".tiles > div", { hasText: label }).locator("strong").textContent();
  return { page, goalsShown, tile };
}

/** What axe-core finds against WCAG 2.2 AA, in the light theme and in the dark one. */
export async function violations(page): Promise<string[]> {
  await page.evaluate(axe.source);
  const found = [];
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const results = await page.evaluate((options) => globalThis.axe.run(options), { runOnly, preload: false });
    expect(results.passes.map(({ id }) => id)).toContain("color-contrast");
    for (const { id, nodes } of results.violations)
      found.push(`${colorScheme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
  }
  return found;
}
