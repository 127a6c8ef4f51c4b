import { expect, test } from "vitest";
import { follow } from "../../docs/follow.js";
import { latch, write } from "../../support/harness.js";
import { redisServer } from "./support.js";

test("two workers share the guide's job, and leave on Ctrl-C", async () => {
  const redis = await redisServer(["--requirepass", "open-sesame"]);
  // Nothing is answered until eight children run at once, which takes both workers.
  const full = latch();
  let asked = 0;
  const page = await follow("docs/guides/run-a-fleet.md", {
    async script() {
      if (++asked === 8) full.open();
      await full.opened;
      return "What am I?";
    },
    replace: { "queue.example:6379": `127.0.0.1:${redis.port}` },
  });
  write(page.home, { ".retinue/.env": "REDIS_PASSWORD=open-sesame\n" });

  const workers = [await page.start("--name w1"), await page.start("--name w2")];
  await Promise.all(workers.map((worker) => worker.until(/is ready/)));
  await page.run("retinue run");
  expect(page.read("riddles.csv").match(/completed,What am I\?/g)).toHaveLength(40);

  for (const worker of workers) expect((await worker.kill()).code).toBe(0);
  await page.finish();
  await page.sh("retinue run riddles.txt --limit 1");
});
