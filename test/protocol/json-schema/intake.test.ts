import { zodResponseFormat, zodTextFormat } from "openai/helpers/zod";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { z as z3 } from "zod/v3";
import { BAD_ANSWERS } from "../../../src/simulator/bad-answers.js";
import { readTask } from "../../../src/tasks/task.js";
import { inTurn, runOne } from "../../models/support.js";
import { cli, folder, parseLines, server, setup } from "../../support/harness.js";

const text = { type: "string" };
const L = { type: "object", properties: { label: text }, required: ["label"] };
const ZOD = z.object({ label: z.string() });
const WRAPPED = { name: "answer", strict: true, schema: L };
const taken = (output_schema: unknown) =>
  JSON.parse(readTask({ goal: "g", output_schema }, 0, { role: "leaf" }).schema);

describe("output_schema", () => {
  it.each([
    ["a wrapped schema", WRAPPED],
    ["a zod schema", ZOD],
  ])("enforces %s", async (_, output_schema) => {
    const { entry } = await runOne(inTurn('{"real":true}', '{"label":"spam"}'), { task: { output_schema } });
    expect(entry).toMatchObject({ status: "completed", output: { label: "spam" }, schema_retries: 1 });
  });

  it.each([
    ["OpenAI's json_schema", WRAPPED],
    ["that as text", JSON.stringify(WRAPPED)],
    ["a response_format", { response_format: { type: "json_schema", json_schema: WRAPPED } }],
    ["a Responses format", { text: { format: { type: "json_schema", ...WRAPPED } } }],
    ["Anthropic's output_config", { output_config: { format: { type: "json_schema", schema: L } } }],
    ["zodResponseFormat", zodResponseFormat(ZOD, "answer")],
    ["zodTextFormat", zodTextFormat(ZOD, "answer")],
    ["a wrapped zod schema", { name: "answer", schema: ZOD }],
    ["a Standard Schema that is a function", Object.assign(() => {}, { "~standard": ZOD["~standard"] })],
  ])("takes the schema out of %s", (_, given) => expect(taken(given)).toMatchObject(L));

  it.each([
    [{}],
    [{ title: "Anything", description: "Any JSON", "x-owner": "me" }],
    [{ ...L, name: "answer", strict: true, version: 2, propertyOrdering: ["label"], requires: ["auth"] }],
    [{ type: "object", example: { type: "string" }, bsonType: "object" }],
    [{ type: "number", unit: "kg", cost: 3, note: "n", ref: "T-1", errorMessage: { type: "a number" } }],
    [{ type: "object", properties: { schema: text, requird: text, def: text, any: { tsType: "unknown" } } }],
    [{ const: { tpye: "string" } }],
    [{ $ref: "#/components/L", components: { L } }],
    [Object.assign(z.toJSONSchema(ZOD), { maxProperties: 1 })],
  ])("takes %j as it is", (given) => expect(taken(given)).toEqual(JSON.parse(JSON.stringify(given))));

  it("takes true for any JSON", () => expect([taken(true), taken("true")]).toEqual([{}, {}]));

  it.each([
    ["an example", { label: "spam", score: 1 }, /"label" is not a keyword.*"properties"/],
    ["a bare map of fields", { label: text }, /Put the fields under "properties"/],
    ["a map with a field named like a keyword", { items: { type: "array" }, total: text }, /"total".*"properties"/],
    ["a map with a field named like a wrapper's", { name: text, schema: text }, /"properties"/],
    ["a map with only a field named text", { text }, /"properties"/],
    ["fields beside the type", { type: "object", label: text }, /"label".*"properties"/],
    ["fields under another word", { type: "object", fields: { label: text } }, /"fields".*"properties"/],
    ["a misspelt keyword", { type: "object", propertys: { label: text } }, /Write "properties"/],
    ["one beside good ones", { type: "object", properties: L.properties, requried: ["label"] }, /Write "required"/],
    [
      "one deep inside",
      { items: { properties: { a: { ...text, max_length: 3 } } } },
      /items.properties.a.*"maxLength"/,
    ],
    ["definitions alone", { $defs: { L } }, /Add a "\$ref"/],
    ["a wrapper around a mistake", { name: "answer", schema: { label: "string" } }, /"label"/],
    ["a wrapper with no schema", { name: "answer", strict: true }, /constrains nothing/],
    ["zod 3", z3.object({}), /zod that gives no JSON Schema.*converter/],
    ["zod mini", mini.object({}), /gives no JSON Schema/],
    ["what JSON can't hold", z.object({ at: z.date() }), /can't be converted.*Date/],
    ["a zod schema turned into JSON", JSON.stringify(ZOD), /comes from a library such as zod/],
    [
      "zod inside a JSON Schema",
      { type: "object", properties: { label: z.string() } },
      /comes from a library such as zod/,
    ],
  ])("refuses %s, with the fix", (_, given, words) => {
    expect(() => taken(given)).toThrow(
      expect.objectContaining({ code: "bad_schema", message: expect.stringMatching(words) }),
    );
  });

  it("is read in the same way at the top of a call, and in a model's arguments", async () => {
    const { session } = await setup(BAD_ANSWERS["unrelated-json"]);
    const { results } = await session.delegate({ tasks: [{ goal: "g" }], output_schema: ZOD });
    expect(results[0].exit_reason).toBe("invalid_output");
    const answer = await session.call({ tasks: [{ goal: "g", output_schema: { label: "spam" } }] });
    expect(JSON.stringify(answer)).toContain("bad_schema");
  });

  it("is read in the same way from a task file and from --output-schema", async () => {
    const { url } = await server(BAD_ANSWERS["unrelated-json"]);
    const cwd = folder({
      "tasks.json": JSON.stringify([{ goal: "a", output_schema: WRAPPED }, { goal: "b" }]),
      "wrapped.json": JSON.stringify(WRAPPED),
      "example.yaml": "label: spam",
    });
    const run = (file) =>
      cli(["run", "tasks.json", "--base-url", url, "--model", "m", "--output-schema", file], { cwd });
    expect(parseLines((await run("wrapped.json")).stdout)).toMatchObject(
      Array(2).fill({ exit_reason: "invalid_output" }),
    );
    expect((await run("example.yaml")).stderr).toMatch(/example.yaml.*constrains nothing/);
  });
});
