import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { ROOT } from "../../support/harness.js";

/** What the guide tells a user to put in Hermes's config.yaml. */
export const HERMES_LINE = parse(
  /`(mcp_servers: .+?)`/.exec(readFileSync(join(ROOT, "docs/guides/give-your-agent-delegate-task.md"), "utf8"))[1],
);
