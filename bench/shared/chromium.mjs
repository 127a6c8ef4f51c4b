// @ts-check
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** Starts the Chromium on `PATH`, or the one that `RETINUE_CHROMIUM` names. */
export function launchChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((path) => NAMES.map((name) => join(path, name)));
  const executablePath = process.env.RETINUE_CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Put chromium on PATH, or set RETINUE_CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
