import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli, folder, goals, jsonLines, latch, never, server, startCli } from "../../support/harness.js";
import { snapshotIn } from "../web/support.js";

async function start(script, options = {}) {
  const sim = await server(script, options);
  const home = folder({ "tasks.jsonl": jsonLines(goals(3)) });
  const run = startCli([
    "run",
    join(home, "tasks.jsonl"),
    "--batch",
    "--base-url",
    sim.url,
    "--model",
    "sim",
    "--home",
    home,
  ]);
  return { sim, home, run, say: (...args) => cli([...args, "--home", home]) };
}

it("shows a batch's progress, leaves it running on SIGTERM, and collects it on a resume", {
  timeout: 120_000,
}, async () => {
  const released = latch();
  const { sim, home, run, say } = await start(({ goal }) =>
    goal === "task 0" ? "done" : released.opened.then(() => "done"),
  );
  await run.until(({ stderr }) => stderr.includes("3 waiting for a batch (1 answered), 0 running, 0 queued"));
  expect(run.output.stderr).toMatch(new RegExp(`kill ${run.child.pid}. Then collect it with: retinue resume deleg_`));
  run.child.kill("SIGTERM");
  expect([(await run.done).code, sim.batches[0].status]).toEqual([130, "in_progress"]);
  expect((await say("status")).stdout).toMatch(/batch_1 +sim +in_progress +1\/3 +0 +no .*No process is checking/s);
  const [{ delegation_id }] = JSON.parse((await say("list", "--json")).stdout);
  expect((await say("stop", delegation_id)).stdout).toContain("may still run at its provider");

  released.open();
  expect([(await say("resume")).code, sim.requests.length]).toEqual([0, 3]);
  const batches = [{ provider_id: "batch_1", status: "completed", requests: 3, completed: 3, collected: true }];
  expect(JSON.parse((await say("status", "--json")).stdout)).toMatchObject({ batches });
  await say("report", "--out", join(home, "report.html"));
  expect(snapshotIn(readFileSync(join(home, "report.html"), "utf8")).changes).toMatchObject({ batches });
});

it("cancels the batch on Ctrl-C", async () => {
  const { sim, run } = await start(never);
  await run.until(({ stderr }) => stderr.includes("Ctrl-C cancels it"));
  run.child.kill("SIGINT");
  expect([(await run.done).code, sim.batches[0].status, sim.files]).toEqual([130, "cancelled", []]);
});

it("gives the command that goes on where there are no batches", async () => {
  const { sim, run } = await start(() => "done", { batches: false });
  const { code, stderr } = await run.done;
  expect([code, sim.requests]).toEqual([2, []]);
  const command = /run: retinue (resume .* --no-batch)\n$/.exec(stderr)?.[1] ?? stderr;
  expect((await cli(command.split(" "))).code).toBe(0);
});
