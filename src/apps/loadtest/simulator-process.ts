import { fork } from "node:child_process";
import { RetinueError } from "../../protocol/errors.js";
import { packageFile } from "../../protocol/package-files.js";
import type { Behaviour } from "../../simulator/behaviour.js";

const MAIN_FILE = packageFile("dist/apps/loadtest/simulator-main.js");

export type SimulatorProcess = Awaited<ReturnType<typeof forkSimulator>>;

/** In a process of its own, so that its work is not counted as the client's. */
export async function forkSimulator(behaviour: Behaviour) {
  const child = fork(MAIN_FILE, [JSON.stringify(behaviour)], {
    execArgv: [],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  const gone = new Promise<null>((resolve) => child.on("exit", () => resolve(null)).on("error", () => resolve(null)));
  const heard = (): Promise<unknown> => Promise.race([gone, new Promise((resolve) => child.once("message", resolve))]);
  const url = await heard();
  if (typeof url !== "string") {
    throw new RetinueError("no_simulator", "The simulator did not start. Run `retinue simulate` to see why.");
  }
  return {
    url,
    /** The share of the time since the last call that it was busy. Null once it has died. */
    async busy() {
      child.send("busy", () => {});
      const share = await heard();
      return typeof share === "number" ? share : null;
    },
    async close() {
      child.kill();
      await gone;
    },
  };
}
