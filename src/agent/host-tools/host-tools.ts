import type { Config } from "../../config/config.js";
import type { HostAnswer, HostToolDefinition, ToolRequest } from "../../protocol/child.js";
import { DelegationError, messageOf, RetinueError } from "../../protocol/errors.js";
import { kindOf } from "../../protocol/json.js";
import type { Secrets } from "../../protocol/secrets.js";
import { cutMiddle } from "../../protocol/text.js";
import { readFunctionTool } from "./function-tool.js";
import { type AnyHostTool, type Approve, Illustrated, type ServedTool, type ToolCaller } from "./host-tool.js";
import type { McpServer } from "./mcp-server.js";

const MAX_RESULT_CHARS = 100_000;

interface Options {
  tools?: readonly AnyHostTool[];
  approve?: Approve;
}

/** What children ask of the host's thread: its function tools, its MCP servers, and its approval. */
export class HostTools {
  readonly #given: ServedTool[] = [];
  readonly #approve: Approve | undefined;
  readonly #secrets: Secrets;
  readonly #warn: (message: string) => void;
  readonly #byName = new Map<string, ServedTool>();
  readonly #servers = new Map<string, Promise<McpServer>>();
  #closed = false;

  /** `taken` names the built-in tools. */
  constructor(
    { tools = [], approve }: Options,
    taken: readonly string[],
    secrets: Secrets,
    warn: (code: string, message: string) => void = () => {},
  ) {
    if (!Array.isArray(tools)) throw new RetinueError("bad_tool", `tools must be a list, not ${kindOf(tools)}.`);
    if (approve !== undefined && typeof approve !== "function") {
      throw new RetinueError("bad_tool", `approve must be a function, not ${kindOf(approve)}.`);
    }
    for (const [at, tool] of tools.entries()) {
      const read = readFunctionTool(tool, at, [...taken, ...this.#byName.keys()]);
      this.#byName.set(read.name, read);
      this.#given.push(read);
    }
    this.#approve = approve;
    this.#secrets = secrets;
    this.#warn = (message) => warn("tool_left_out", secrets.redact(message));
  }

  /** The names of the program's own tools. */
  get functions(): string[] {
    return this.#given.map(({ name }) => name);
  }

  get approves(): boolean {
    return this.#approve !== undefined;
  }

  /** The function tools, and those of the named servers, which are connected if they are not yet. */
  async definitions(servers: readonly string[], config: Config): Promise<HostToolDefinition[]> {
    const served = await Promise.all(servers.map(async (name) => (await this.#server(name, config)).tools(this.#warn)));
    for (const tool of served.flat()) {
      if (!this.#given.some(({ name }) => name === tool.name)) this.#byName.set(tool.name, tool);
    }
    const tools = new Map([...served.flat(), ...this.#given].map((tool) => [tool.name, tool]));
    return [...tools.values()].map(({ name, description = "", parameters, sideEffects, timed, instructions }) => ({
      name,
      description,
      parameters: JSON.parse(JSON.stringify(parameters)),
      sideEffects: sideEffects !== false,
      ...(timed && { timed }),
      ...(instructions && { instructions }),
    }));
  }

  /** Never rejects. */
  async answer({ kind, tool, args }: ToolRequest, caller: ToolCaller): Promise<HostAnswer> {
    try {
      if (kind === "approve") {
        const verdict = await this.#approve?.({ ...caller, tool, args });
        const reason = typeof verdict === "string" ? ` ${verdict}` : "";
        return verdict === true ? { text: "", failed: false } : this.#bounded(`The call was denied.${reason}`, true);
      }
      const found = this.#byName.get(tool);
      if (!found) throw new Error(`The tool ${tool} is gone. Go on without it.`);
      const result = await found.execute(args, caller);
      if (result instanceof Illustrated) {
        return { ...this.#bounded(result.text, false), ...(result.images.length > 0 && { images: result.images }) };
      }
      return this.#bounded(typeof result === "string" ? result : (JSON.stringify(result) ?? "Done."), false);
    } catch (error) {
      return this.#bounded(`${kind === "approve" ? "The call could not be approved: " : ""}${messageOf(error)}`, true);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([...this.#servers.values()].map(async (server) => (await server).close()));
  }

  #bounded(text: string, failed: boolean): HostAnswer {
    return { text: cutMiddle(this.#secrets.redact(text), MAX_RESULT_CHARS), failed };
  }

  /** A server whose settings have changed is a new one. The old one stays, for the calls that use it. */
  #server(name: string, config: Config): Promise<McpServer> {
    if (this.#closed) throw new DelegationError("engine_closed", "The engine is closed. Make a new one.");
    const spec = config.mcpServers.get(name);
    if (!spec) throw new DelegationError("missing_tool", `There is no MCP server "${name}". Add it under mcp_servers.`);
    const read = spec();
    const key = JSON.stringify([name, read]);
    const server =
      this.#servers.get(key) ??
      import("./mcp-server.js").then(({ McpServer }) => new McpServer(name, read, config.env, this.#secrets));
    this.#servers.set(key, server);
    return server;
  }
}
