import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { cli, folder, goals, server, setup } from "../../support/harness.js";
import { HOSTILE, snapshotIn } from "./support.js";

describe("retinue report", () => {
  it("writes one file in which goals and answers are only data", async () => {
    const { home, session } = await setup(() => HOSTILE);
    const { delegation_id: id, results } = await session.delegate({ goal: HOSTILE });
    const cwd = folder();
    expect(await cli(["report", "--home", home], { cwd })).toEqual({ code: 0, stdout: `${id}.html\n`, stderr: "" });
    const page = readFileSync(join(cwd, `${id}.html`), "utf8");
    expect(page).not.toContain("<img");
    const { changes, transcripts } = snapshotIn(page);
    expect(changes.rows).toMatchObject([{ goal: HOSTILE, status: "completed" }]);
    expect(transcripts[results[0].subagent_id].blocks.map(({ text }) => text)).toEqual([HOSTILE, HOSTILE]);
    for (const args of [["deleg_00000000"], ["--out", "tasks.jsonl"], ["--out", "no/such/folder.html"]]) {
      expect((await cli(["report", ...args, "--home", home], { cwd })).code).toBe(2);
    }
  });

  it("says what was asked, and takes a part of an id", async () => {
    const { url } = await server(() => '{"ok":true}');
    const [home, cwd] = [folder(), folder({ "rows.csv": "id,text\n7,a", "schema.json": '{"type":"object"}' })];
    const flags = ["--output-schema", "schema.json", "--base-url", url, "--model", "m", "--home", home];
    const run = () => cli(["run", "rows.csv", "--goal", "Judge {{text}}", ...flags], { cwd });
    const id = JSON.parse((await run()).stdout).subagent_id.slice(-8);
    await run();
    const { changes, totals } = snapshotIn(
      (await cli(["report", id.slice(0, 6), "--out", "-", "--home", home])).stdout,
    );
    expect(changes).toMatchObject({
      run: { id: `deleg_${id}`, goal: "rows.csv" },
      rows: [{ userId: "7", columns: [["text", "a"]] }],
      overview: {
        input: "rows.csv",
        texts: [
          ["Template", "Judge {{text}}"],
          ["Schema", '{\n  "type": "object"\n}'],
        ],
      },
    });
    expect(totals.routes).toEqual(["custom/m"]);
    expect(await cli(["report", "deleg_", "--home", home])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("Several"),
    });
  });

  it("reads a goal that is not well-formed text, and a task that was refused", async () => {
    const { home, session } = await setup(() => "done");
    await session.delegate({ tasks: [{ goal: "half \ud83d and \0 null" }, { goal: "odd", model: "other" }] });
    const { changes } = snapshotIn((await cli(["report", "--out", "-", "--home", home])).stdout);
    expect(changes.rows).toMatchObject([
      { goal: "odd", status: "error", model: null, startedAt: null },
      { goal: expect.stringMatching(/^half .+ and /), status: "completed" },
    ]);
  });

  it("reads an address that is not well-formed text", async () => {
    const base_url = `${(await server()).url}/\ud83d`;
    const { home, session } = await setup(undefined, { model: { base_url } });
    await session.delegate({ goal: "a" });
    const { code, stdout } = await cli(["report", "--out", "-", "--home", home]);
    expect([code, stdout && snapshotIn(stdout).changes.rows.length]).toEqual([0, 1]);
  });

  it("divides tasks, passes and cost by model, and leaves reused tasks out of that", async () => {
    const { home, session } = await setup(({ goal, model }) => ({
      text: model === "big" || goal !== "task 2" ? "right" : "wrong",
      usage: { input: 10, output: 5, cost: model === "big" ? 15 : 1 },
    }));
    const options = { accept: { command: "grep -q right", retries: 0 }, escalateTo: "big", reuse: true };
    await session.delegate({ tasks: goals(1) }, options);
    await session.delegate({ tasks: goals(3) }, options);
    const { totals } = snapshotIn((await cli(["report", "--out", "-", "--home", home])).stdout);
    expect(totals).toMatchObject({ states: { completed: 3 }, reused: 1, cost: 17 });
    expect(totals.models).toEqual([
      { model: "sim", judge: false, tasks: 2, passed: 1, cost_usd: 2 },
      { model: "big", judge: false, tasks: 1, passed: 1, cost_usd: 15 },
    ]);
  });

  it("cuts a large run, keeps its failures and its totals, and says so", async () => {
    const { home, session } = await setup(({ goal }) => (goal === "task 1199" ? { status: 400 } : "<".repeat(2_000)), {
      delegation: { max_concurrent_children: 100 },
    });
    const { results, tokens } = await session.delegate({ tasks: goals(1_200) });
    const { stdout, stderr } = await cli(["report", "--out", "-", "--home", home]);
    const { totals, transcripts, cut } = snapshotIn(stdout);
    expect(stdout.length).toBeLessThan(5 * 2 ** 20);
    expect(totals).toMatchObject({ states: { completed: 1_199, failed: 1 }, output: tokens.output });
    expect(Object.keys(transcripts)[0]).toBe(results[1_199].subagent_id);
    expect(cut).toContain(`transcripts of ${Object.keys(transcripts).length},`);
    expect(cut).toContain("retinue log");
    expect(stderr).toBe(`${cut}\n`);
  });
});
