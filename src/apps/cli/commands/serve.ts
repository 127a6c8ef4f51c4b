import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { loadEnv } from "../../../config/env.js";
import { findHome } from "../../../config/home.js";
import { openEngine } from "../../../engine/create.js";
import { RetinueError } from "../../../protocol/errors.js";
import { type McpOptions, mcpFactory } from "../../mcp/server.js";
import { startWeb } from "../../web/server.js";
import { nextSteps } from "../display/next-steps.js";
import { catchInterrupts } from "../exit.js";
import { budgetOverlayOf, type EngineFlags } from "../grammar/flags.js";
import { note, print, warn } from "../output.js";

interface ServeFlags extends EngineFlags, McpOptions {
  port: number;
}

const TOKEN = /^[\w.~+/=-]{16,512}$/;

export async function serve(flags: ServeFlags): Promise<void> {
  const given = loadEnv(findHome(flags.home), process.env).get("RETINUE_TOKEN");
  if (given !== undefined && !TOKEN.test(given)) {
    const message = "RETINUE_TOKEN must be 16 to 512 letters, digits or any of ._~+/=-. Unset it to have one made.";
    throw new RetinueError("bad_config", message);
  }
  const token = given ?? randomBytes(24).toString("base64url");
  const engine = await openEngine(flags, budgetOverlayOf(flags));
  try {
    engine.addSecret(token);
    engine.on("warning", ({ message }) => warn(message));
    const web = await startWeb(engine, {
      port: flags.port,
      token,
      mcp: mcpFactory(engine, flags),
      advise: (run) => nextSteps(run, flags),
    });
    const interrupted = once(catchInterrupts(note), "abort");
    print(given ? `${web.url}/` : `${web.url}/#token=${token}`);
    const which = given ? "RETINUE_TOKEN" : "the token in that link";
    note(
      `Serving until Ctrl-C. MCP is at ${web.url}/mcp and metrics at ${web.url}/metrics. Every request needs ${which}.`,
    );
    await interrupted;
    await Promise.all([engine.close(), web.close()]);
  } finally {
    await engine.close();
  }
}
