import { expect, test } from "vitest";
import { follow } from "./follow.js";

/** The default model leaves one package half done, and the stronger model finishes it. */
function migrator({ goal, model, turn, results }) {
  const [folder] = /packages\/\w+/.exec(goal);
  const edit = (file: string, old_text: string, new_text: string) => ({
    name: "edit_file",
    args: { path: `${folder}/${file}`, old_text, new_text },
  });
  const manifest = edit("package.json", "commonjs", "module");
  const code = edit("index.js", "module.exports =", "export default");
  if (model === "gpt-5" && results.length === 0) return { toolCalls: [code] };
  if (turn === 0) return { toolCalls: folder.endsWith("money") ? [manifest] : [manifest, code] };
  return "It is an ES module now.";
}

test("a package reaches the checkout only when it has passed its tests", async () => {
  const page = await follow("docs/guides/change-many-packages.md", {
    script: migrator,
    replace: { "$(npm root -g)": "$HOME/node_modules" },
  });
  const converted = () =>
    ["cart", "money", "slug"].filter((name) =>
      page.read(`monorepo/packages/${name}/package.json`).includes('"module"'),
    );

  await page.run("cd monorepo");
  // The packages depend only on each other, so npm needs no registry.
  await page.sh("printf '%s\\n' offline=true audit=false update-notifier=false > .npmrc");
  await page.run("retinue run", { code: 1 });
  expect(converted()).toEqual([]);
  await page.run("retinue merge");
  expect(converted()).toEqual(["cart", "slug"]);
  await page.finish();
  expect(converted()).toEqual(["cart", "money", "slug"]);
  const { stdout } = await page.sh("git status --porcelain && git worktree list && git branch");
  expect(stdout).toMatch(/^\S+ +\w+ \[main\]\n\* main\n$/);
}, 180_000);
