// What llama.cpp's server and its small model are known to do. The model samples, so several children get each task.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, describe, expect, test } from "vitest";
import { API_MODES } from "../../src/protocol/route.js";
import { cli, folder, parseLines, ROOT } from "../support/harness.js";
import { describeEntry, doctor, HEALTHY, run } from "./run.js";
import { CONTEXT_TOKENS, startLlama } from "./servers/start.mjs";

const llama = await startLlama();
afterAll(llama.stop);

const TICKET_RUNS = 5;
/** Model-labelled. */
const RIGHT_LABELS = ["billing", "bug", "feature", "billing"];

test("the README's tickets example gives a valid answer for every row", async () => {
  const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");
  const args = [
    "run",
    "tickets.csv",
    "--goal",
    "Classify: {{text}}",
    "--output-schema",
    "label.json",
    "--out",
    "labelled.csv",
  ];
  const shown = read("README.md")
    .replaceAll("examples/tickets/", "")
    .replace(/\\\n +/g, "");
  expect(shown).toContain(`retinue ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  const config = `model:\n  default: ${llama.model}\n  base_url: ${llama.url}\n  key_env: MY_KEY\n`;
  const files = {
    "tickets.csv": read("examples/tickets/tickets.csv"),
    "label.json": read("examples/tickets/label.json"),
  };

  const total = { rows: 0, valid: 0, right: 0 };
  for (let round = 0; round < TICKET_RUNS; round++) {
    // A folder of its own, or a child could read the last run's labels.
    const cwd = folder(files);
    const env = { HOME: folder({ ".retinue/config.yaml": config }), MY_KEY: llama.key };
    const { stdout } = await cli(args, { cwd, env });
    const rows: Record<string, string>[] = parse(readFileSync(join(cwd, "labelled.csv")), { columns: true, bom: true });
    console.log(parseLines(stdout).map(describeEntry).join("\n"));
    total.rows += rows.length;
    total.valid += rows.filter(({ status }) => status === "completed").length;
    total.right += rows.filter(({ label }, at) => label === RIGHT_LABELS[at]).length;
  }
  console.log(`Of ${total.rows} answers, ${total.valid} are valid and ${total.right} have the right label.`);
  expect(total.valid).toBe(TICKET_RUNS * RIGHT_LABELS.length);
});

test("the server holds answers to a schema that the goal argues against", async () => {
  const properties = { colour: { enum: ["ochre", "teal"] } };
  const output_schema = { type: "object", properties, required: ["colour"], additionalProperties: false };
  const task = { goal: "Say hello in one plain sentence. Do not use JSON.", output_schema };
  for (const entry of await run(llama, [task, task])) {
    expect(entry).toMatchObject({ status: "completed", output: { colour: expect.stringMatching(/^(ochre|teal)$/) } });
    expect(entry.schema_retries ?? 0).toBe(0);
  }
});

test("a schema that the server can't compile is left to the prompt and our own check", async () => {
  const output_schema = {
    type: "object",
    properties: { city: { type: "string", pattern: "aris" } },
    required: ["city"],
  };
  const [entry] = await run(llama, [{ goal: 'Give the capital of France, like {"city": "Lima"}.', output_schema }]);
  expect(["completed", "invalid_output"], entry.error).toContain(entry.exit_reason);
});

describe.each(API_MODES)("%s", (apiMode) => {
  const endpoint = { ...llama, apiMode };

  test("a child calls a tool through the server's parser, and answers from its result", async () => {
    const task = { goal: "Read the file note.txt, and tell me the code of the harbour gate." };
    const files = { "note.txt": "The code of the harbour gate is 48213.\n" };
    const entries = await run(endpoint, [task, task, task, task], { toolsets: "read", files });
    const read = expect.objectContaining({
      tool: "read_file",
      target: expect.stringMatching(/note\.txt$/),
      status: "ok",
    });
    expect(entries).toContainEqual(
      expect.objectContaining({
        status: "completed",
        summary: expect.stringContaining("48213"),
        tool_trace: expect.arrayContaining([read]),
      }),
    );
  });

  test("each turn takes one request, though the server closes the connection after each stream", async () => {
    const tasks = ["France", "Japan", "Italy"].map((country) => ({ goal: `Name the capital of ${country}.` }));
    const entries = await run(endpoint, tasks, { flags: ["--concurrency", "1"] });
    expect(entries.map(({ api_calls }) => api_calls)).toEqual([1, 1, 1]);
  });

  test("a task that overflows the context fails alone", async () => {
    const long = { goal: "Summarise this.", context: "word ".repeat(2 * CONTEXT_TOKENS) };
    expect(await run(endpoint, [long, { goal: "Name the capital of France." }])).toMatchObject([
      { status: "failed", error_code: "context_overflow" },
      { status: "completed" },
    ]);
  });

  test("doctor --live finds that the server enforces schemas only on Chat Completions", async () => {
    expect(await doctor(endpoint)).toEqual({ ...HEALTHY, schema: apiMode === "chat_completions" ? "ok" : "problem" });
  });
});

test("doctor --live finds a server whose tool call parser is off", async () => {
  const unparsed = await startLlama(["--skip-chat-parsing"]);
  const checks = await doctor(unparsed).finally(unparsed.stop);
  expect(checks).toMatchObject({ key: "ok", answer: "ok", "tool call": "problem" });
});
