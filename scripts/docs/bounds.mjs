// @ts-check
// The table of bounds, with each value read from the constant that enforces it.
import { constant } from "./source.mjs";
import { table } from "./tables.mjs";

/** @type {(file: string, name: string, unit?: number) => string} */
const n = (file, name, unit = 1) => (constant(`${file}.ts`, name) / unit).toLocaleString("en-US");
/** @type {(file: string, name: string) => string} */
const seconds = (file, name) => `${n(file, name, 1_000)} s`;
/** @type {(file: string, name: string) => string} */
const chars = (file, name) => `${n(file, name)} characters`;

export function bounds() {
  const rejected = "The input is rejected.";
  const threadMs = ["MAX_UNANSWERED_PINGS", "PING_MS"]
    .map((name) => constant("workers/threads/channel.ts", name))
    .reduce((pings, ms) => pings * ms);
  return table(
    ["What", "Bound", "Past the bound"],
    [
      ["Tasks in a delegation", n("tasks/input", "MAX_TASKS"), rejected],
      ["A goal or a context", chars("protocol/fields", "MAX_TEXT_CHARS"), rejected],
      [
        "The JSON of `output_schema`, `id` or a backend's parameter",
        `${chars("protocol/fields", "MAX_JSON_CHARS")}, ${n("protocol/json", "MAX_JSON_DEPTH")} levels`,
        rejected,
      ],
      ["The JSON of `metadata`", chars("protocol/fields", "MAX_METADATA_CHARS"), rejected],
      ["`group`", chars("protocol/fields", "MAX_GROUP_CHARS"), rejected],
      ["Images in a task", n("protocol/fields", "MAX_IMAGES"), rejected],
      ["An image's file", `${n("agent/images", "MAX_IMAGE_BYTES", 2 ** 20)} MiB`, "The task fails."],
      ["A backend's time to route a task", seconds("actors/router", "ROUTING_TIMEOUT_MS"), "The task is refused."],
      ["Fallbacks of a route", n("routing/deployments", "MAX_FALLBACKS"), "The rest are left out."],
      ["Keys in a pool", n("routing/keys", "MAX_POOL_KEYS"), "The rest are left out."],
      ["One reply of a model", chars("models/exchange", "MAX_REPLY_CHARS"), "The request fails."],
      [
        "Tool calls in one turn",
        `${n("agent/run-tools", "MAX_CALLS_PER_TURN")}, with ${n("agent/run-tools", "MAX_PARALLEL_CALLS")} at once`,
        "The child is told that the rest did not run.",
      ],
      ["One tool result", chars("agent/run-tools", "MAX_RESULT_CHARS"), "Its middle is cut."],
      [
        "Checking a value against a schema",
        `${seconds("protocol/json-schema/time-limit", "MAX_CHECK_MS")}, and up to ${seconds("protocol/json-schema/time-limit", "MAX_EXTRA_MS")} more for large ones`,
        "The value counts as invalid.",
      ],
      [
        "The paths of all of a schema's subschemas",
        chars("protocol/json-schema/size", "MAX_PATH_CHARS"),
        "The schema is refused.",
      ],
      ["A child's unread steering messages", n("actors/task-runner", "MAX_WAITING_STEERS"), "More are refused."],
      ["A stopped child's time to end", seconds("actors/child", "STOP_GRACE_MS"), "Its entry is made from the store."],
      [
        "A stopped delegation's wait for a locked store",
        seconds("actors/recorder", "STOP_GRACE_MS"),
        "It fails, and can be resumed.",
      ],
      [
        "Another process's time to answer `stop` or `steer`",
        seconds("store/owners", "ANSWER_MS"),
        "The command fails.",
      ],
      ["A thread's time to respond", `${threadMs / 1_000} s`, "It is ended, and its children go on."],
      [
        "The entries that a model is shown at once",
        `${n("tasks/model-view", "MAX_VIEW_BYTES")} bytes, or ${n("apps/mcp/server", "MAX_ANSWER_BYTES")} over MCP`,
        "The model reads the rest in pages.",
      ],
      [
        "Warnings that an engine remembers",
        n("engine/events", "MAX_REMEMBERED_WARNINGS"),
        "An old one may be repeated.",
      ],
      [
        "Tasks that are read and not yet stored",
        `${n("actors/router", "MAX_CHARS_IN_HAND", constant("protocol/task.ts", "LEAST_TASK_CHARS"))}, or ${chars("actors/router", "MAX_CHARS_IN_HAND")}`,
        "Reading waits.",
      ],
    ],
  );
}
