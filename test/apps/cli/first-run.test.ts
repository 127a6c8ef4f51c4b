import { describe, expect, test } from "vitest";
import { cli, folder, server } from "../../support/harness.js";

const input = "Say hello.\n";
const commandsIn = (text: string) => [...text.matchAll(/run `retinue (.*?)`/g)].map(([, command]) => command);

describe("a vendor's key and an empty home", () => {
  async function openai(more = {}) {
    const sim = await server(() => "Hello.");
    return { sim, options: { input, env: { OPENAI_API_KEY: "key-of-openai", OPENAI_BASE_URL: sim.url, ...more } } };
  }

  test("a vendor's model goes to the vendor's host", async () => {
    const args = ["run", "-", "--model", "openai:gpt-5-mini", "--dry-run"];
    const dry = await cli(args, { input, env: { OPENAI_API_KEY: "key-of-openai" } });
    expect(dry).toMatchObject({ code: 0, stdout: expect.stringContaining("https://api.openai.com/v1") });
  });

  test.each([
    ["run - --model gpt-5-mini", "run - --model openai:gpt-5-mini"],
    ["run --model=openai/gpt-5-mini -", "run --model openai:gpt-5-mini -"],
    ["run - --model m --key-env OPENAI_API_KEY", "run - --model openai:m --key-env OPENAI_API_KEY"],
    ["doctor --model gpt-5-mini", "doctor --model openai:gpt-5-mini"],
  ])("%s gives a command that works", async (typed, mended) => {
    const { sim, options } = await openai();
    const { stdout, stderr } = await cli(typed.split(" "), options);
    expect([commandsIn(stdout + stderr), sim.total]).toEqual([[mended], 0]);
    expect((await cli(mended.split(" "), options)).code).toBe(0);
  });

  test.each(["model: m\n", "model:\n  default: m\n"])("doctor gives the command that mends %j", async (config) => {
    const { options } = await openai({ GROQ_API_KEY: "key-of-groq" });
    const home = folder({ "config.yaml": config });
    const commands = commandsIn((await cli(["doctor", "--home", home], options)).stdout);
    expect(commands).toEqual(["openai", "groq"].map((name) => `config set model.default ${name}:m --home ${home}`));
    expect((await cli(commands[0].split(" "), options)).code).toBe(0);
    expect((await cli(["run", "-", "--home", home], options)).code).toBe(0);
  });
});

describe("--temperature", () => {
  const runOn = ({ url }) => ["run", "-", "--base-url", url, "--model", "sim"];
  const sentTo = ({ requests }) => requests.map(({ body }) => body.temperature);

  test.each(["chat_completions", "codex_responses", "anthropic_messages"])(
    "0 wins over the config on %s",
    async (mode) => {
      const sim = await server();
      const home = folder({ "config.yaml": "delegation:\n  request_overrides:\n    temperature: 1\n" });
      await cli([...runOn(sim), "--api-mode", mode, "--temperature", "0", "--home", home], { input });
      expect(sim.requests).toMatchObject([{ protocol: mode, body: { temperature: 0 } }]);
    },
  );

  test("a resume keeps it, at another endpoint too, unless it gives its own", async () => {
    const [first, second] = [await server(() => ({ status: 400 })), await server(() => ({ status: 400 }))];
    const home = ["--home", folder()];
    await cli([...runOn(first), "--temperature", "0", ...home], { input });
    for (const flags of [[], ["--base-url", second.url], ["--temperature", ".5"]]) {
      await cli(["resume", "--retry-failed", ...flags, ...home]);
    }
    expect([sentTo(first), sentTo(second)]).toEqual([
      [0, 0],
      [0, 0.5],
    ]);
  });

  test("an answer is reused only at the same temperature", async () => {
    const sim = await server();
    const args = [...runOn(sim), "--reuse", "--home", folder(), "--workspace", folder()];
    for (const value of ["", "0", "0", "1"]) await cli([...args, ...(value && ["--temperature", value])], { input });
    expect(sentTo(sim)).toEqual([undefined, 0, 1]);
  });

  test.each(["2.1", "-1", "warm"])("%s is refused", async (value) => {
    const result = await cli(["run", "-", "--temperature", value], { input });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("from 0 to 2") });
  });
});
