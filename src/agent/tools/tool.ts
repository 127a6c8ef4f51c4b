import type { ToolLimit } from "../../protocol/child.js";
import type { JsonObject } from "../../protocol/json.js";
import type { ToolDefinition } from "../../protocol/task.js";
import type { Effect, FileVersion } from "../../protocol/transcript.js";

export interface ToolContext {
  /** The workspace's real, absolute path. */
  workspace: string;
  /** Real, absolute paths of folders that stay closed even when they are inside the workspace. */
  closedPaths: readonly string[];
  /** Hides the keys that the engine resolved. Apply it before text is cut or matched, or part of a key can show. */
  redact(text: string): string;
  /** Runs one of the host's tools. */
  callHost(tool: string, args: JsonObject): Promise<ToolResult>;
  /** The digest of a file as the child's model knows it, if it does. Set only for a child that can replace files. */
  knownDigest?: ((path: string) => string | undefined) | undefined;
  /** Fires when the child is stopped or times out. It may be inherited, and a spread then leaves it out. */
  readonly signal: AbortSignal;
}

export interface ToolResult {
  text: string;
  failed?: boolean;
  effect?: Effect;
  /** Made by `pictureOf`, whose text must be in `text`. */
  images?: string[];
  version?: FileVersion;
}

export interface Tool extends ToolDefinition {
  /** Whether a call changes anything. Such a call starts only after the turn that asks for it is committed. */
  sideEffects: boolean;
  /** The concurrency limit that a call waits for. Such a tool returns as soon as the signal fires, and its result is waited for. */
  toolLimit?: ToolLimit;
  /** Whether it has a time limit of its own, in place of the one on making no progress. */
  timed?: boolean;
  /** `args` has met `parameters`. The message of anything thrown becomes an error result that the model reads. */
  run(args: JsonObject, context: ToolContext): string | ToolResult | Promise<string | ToolResult>;
}
