import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import Slugger from "github-slugger";
import type { Token } from "marked";
import { expect, test } from "vitest";
import { ROOT } from "../support/harness.js";
import { tokensOf } from "./steps.js";

const manual = readdirSync(join(ROOT, "docs"), { recursive: true, encoding: "utf8" })
  .filter((path) => path.endsWith(".md"))
  .map((path) => `docs/${path}`);
const pages = new Map(["README.md", "CONTRIBUTING.md", ...manual].map((page) => [page, tokensOf(page)]));

const textOf = (token: Token): string => ("tokens" in token ? token.tokens.map(textOf).join("") : token.text);

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string) {
  const slugger = new Slugger();
  return (pages.get(page) ?? []).filter(({ type }) => type === "heading").map((token) => slugger.slug(textOf(token)));
}

function linksOf(page: string) {
  return pages.get(page).flatMap((token) => {
    if ((token.type !== "link" && token.type !== "image") || /^[a-z]+:/.test(token.href)) return [];
    const [path, anchor] = token.href.split("#");
    return { where: `${page}: ${token.href}`, target: path ? join(dirname(page), path) : page, anchor };
  });
}

test("every link leads to a file, and to a heading that it has", () => {
  const dead = [...pages.keys()]
    .flatMap(linksOf)
    .filter(({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)));
  expect(dead.map(({ where }) => where)).toEqual([]);
});

test("the index lists every page", () => {
  const listed = linksOf("docs/README.md").map(({ target }) => target);
  expect(manual.filter((page) => !listed.includes(page))).toEqual(["docs/README.md"]);
});
