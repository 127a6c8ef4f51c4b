import { expect, test } from "vitest";
import { freePort } from "../workers/cluster/redis-server.mjs";
import { follow } from "./follow.js";

// The figures depend on the machine, so the runs are shortened and only their counts are checked.
test("both loops run on the practice server, and a saved run is compared", async () => {
  const port = String(await freePort());
  const replace = { 8000: port, "--latency 200": "--latency 5", "--duration 8": "--duration 1" };
  const page = await follow("docs/guides/size-an-endpoint.md", { replace });
  await (await page.start("retinue simulate")).until(/Serving/);

  expect((await page.run("--html")).stdout).toMatch(/^at once +children\/s .* done +failed +429s .* capacity$/m);
  expect(page.read("load.html")).toContain("my-model");

  await page.run("> before.json");
  const saved = JSON.parse(page.read("before.json"));
  expect(saved.levels.map(({ completed }) => completed)).toEqual([5, 10, 20]);
  expect(saved).toHaveProperty("knee");

  expect((await page.run("--compare")).stdout).toContain("Change from before.json");
});
