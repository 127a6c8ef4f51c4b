import type { JsonObject } from "../protocol/json.js";
import type { ChildRun } from "./child-run.js";
import type { ToolContext, ToolResult } from "./tools/tool.js";
import { writeFileTool } from "./tools/write-file.js";

/** What a running child's tools are given. It is a class because V8 is slow to make an object literal with a getter. */
export class ChildToolContext implements ToolContext {
  readonly workspace: string;
  readonly closedPaths: readonly string[];
  readonly redact: ToolContext["redact"];
  readonly knownDigest: ToolContext["knownDigest"];
  readonly #child: ChildRun;

  constructor(child: ChildRun, workspace: string) {
    const { agent, conversation } = child;
    const { closedPaths, tools } = agent.setup.settings;
    this.#child = child;
    this.workspace = workspace;
    this.closedPaths = closedPaths;
    this.redact = agent.secrets.redact;
    this.knownDigest = tools.includes(writeFileTool.name) ? (path) => conversation.versions.digestOf(path) : undefined;
  }

  get signal(): AbortSignal {
    return this.#child.watchdog.signal;
  }

  readonly callHost = async (tool: string, args: JsonObject): Promise<ToolResult> => {
    const answer = await this.#child.host.request({ kind: "run", tool, args });
    if (answer.failed) throw new Error(answer.text);
    return answer;
  };
}
