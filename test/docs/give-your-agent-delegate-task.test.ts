import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { delegating } from "../engine/tree.js";
import { callTool, ROOT, write } from "../support/harness.js";
import { follow } from "./follow.js";
import { tokensOf } from "./steps.js";

const GUIDE = "docs/guides/give-your-agent-delegate-task.md";

function script({ model, goal, turn, results }) {
  if (model === "gpt-5")
    return turn === 0 ? delegating([{ goal: "Count" }]) : JSON.parse(results[0]).results[0].summary;
  if (goal !== "Count") return goal.includes("charged") ? "billing" : "bug";
  if (turn === 0) return callTool("read_file", { path: "tickets.csv" });
  return `There are ${results[0].match(/\d,/g).length} tickets.`;
}

test("an MCP host and an AI SDK agent both delegate", async () => {
  const page = await follow(GUIDE, {
    script,
    replace: { "https://api.openai.com/v1": "$SIM" },
    // Stands in for the host: prints the server's command, which follows `mcp add retinue --`.
    programs: { claude: '#!/bin/sh\nshift 4\nexecutable=$(command -v "$1")\nshift\necho "$executable" "$@"\n' },
  });
  const [command, ...args] = (await page.run("claude mcp add")).stdout.trim().split(" ");
  await page.run("retinue doctor");

  // As a host does, this passes on none of the reader's variables.
  write(page.home, { ".retinue/.env": `OPENAI_API_KEY=key-from-the-file\nOPENAI_BASE_URL=${page.sim.url}\n` });
  const host = new Client({ name: "host", version: "1" });
  await host.connect(new StdioClientTransport({ command, args, cwd: page.cwd, env: { HOME: page.home } }));
  onTestFinished(() => host.close());
  const { text } = tokensOf(GUIDE).find((token) => token.lang === "json");
  await host.callTool({ name: "delegate_task", arguments: JSON.parse(text) });
  await page.run("retinue results");
  expect(page.read("labelled.csv")).toMatch(/March.*,billing,.*\r?\n.*PDF.*,bug,/);

  await page.skip("npm install");
  for (const name of ["ai", "@ai-sdk"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(page.home, "node_modules", name));
  }
  expect((await page.run("node agent.mjs")).stdout).toBe("There are 2 tickets.\n");
});
