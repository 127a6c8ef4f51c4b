import { type JsonObject, listOf, objectOf } from "../protocol/json.js";
import type { ReplyStep, ToolStep } from "../protocol/transcript.js";
import { bodyOf, type EncodeItems } from "./body.js";
import {
  BREAKPOINT,
  type Breakpoints,
  breakpointsOf,
  MARK,
  NO_BREAKPOINTS,
  NO_CACHE_KEY,
  NO_CACHE_MARKS,
  sharedBlocks,
} from "./cache-marks.js";
import { ChatReader } from "./chat-reader.js";
import { chatEffort } from "./effort.js";
import { isModel } from "./families.js";
import { overridesOf } from "./overrides.js";
import { fitId, replays } from "./replay.js";
import { resultShower, type ShowResult } from "./tool-images.js";
import { vendorOf } from "./vendors/index.js";
import { bearer, type Message, namedSchema, openObject, type Wire } from "./wire.js";

const UNREASONED_TURN = /"role":"assistant"(?:(?!"reasoning_content":).)*?"role":/s;
/** What Google takes in place of a signature, on a call that another model made. */
const UNSIGNED = { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } };

/** Goes between tool results and a steer or a correction, for a server that wants the model to speak there. */
const ACKNOWLEDGEMENT = { role: "assistant", content: "I have the results." };

/** OpenAI's Chat Completions, and the many servers that imitate it. */
export const chatCompletions: Wire = {
  path: (base) => `${base}/chat/completions`,

  headers: (_, key, own) => ({ ...bearer(key), ...own }),

  quirks: [
    ["no_stream_options", /stream_options|include_usage/, /"stream_options":/],
    ["max_completion_tokens", /max_tokens.*max_completion_tokens/s, /"max_tokens":/],
    NO_CACHE_MARKS,
    NO_BREAKPOINTS,
    NO_CACHE_KEY,
    ["no_user_after_tool", /role \W?user\W? after role \W?tool/i, /"role":"tool"/],
    ["needs_signature", /missing a thought_signature/i, /"tool_calls":/],
    ["needs_reasoning", /^(?=.*(missing|must be passed|required)).*reasoning_content/is, UNREASONED_TURN],
    [
      "no_reasoning_replay",
      /^(?!.*(missing|must be passed|required)).*(reasoning_(content|details|text)|['"`.]reasoning['"`]|extra_content|thinking_blocks)/is,
      /,"(reasoning(_content|_details|_text)?|extra_content|thinking_blocks)":/,
    ],
    ["no_reasoning_replay", /^(?!.*(missing|required)).*(thought|thinking)_signature/is, /,"\w+_signature":/],
    ["no_reasoning_replay", /reasoning input|think(ing)?.?chunk|['"`]thinking\\?['"`]/i, /\[\{"type":"thinking"/],
  ],

  encoder(target, { system, tools }, quirks, by, format) {
    const vendor = vendorOf(target);
    const overrides = overridesOf(target);
    const offered = [...tools.map((tool) => ({ type: "function", function: tool })), ...overrides.tools];
    const head = openObject({
      model: target.model,
      stream: true,
      ...chatEffort(target, quirks),
      ...(offered.length > 0 && { tools: offered }),
      ...(format && { response_format: { type: "json_schema", json_schema: namedSchema(format) } }),
      ...(format?.tools === "forbidden" && { tool_choice: "none" }),
      ...(overrides.fields.stream !== false && { stream_options: { include_usage: true } }),
      ...overrides.fields,
      ...(quirks.has("no_stream_options") && { stream_options: undefined }),
    });
    const marked = isModel(target.model, vendor.cacheMarks) && !quirks.has("no_cache_marks");
    const instructions = { role: "system", content: system };
    const opening = `"messages":[${JSON.stringify(marked ? withMark(instructions) : instructions)}`;
    const renamed = quirks.has("max_completion_tokens") || target.body.max_completion_tokens;
    const capName = renamed ? "max_completion_tokens" : (vendor.capField ?? "max_tokens");
    const breakpoints = breakpointsOf(target, { system, tools }, quirks);
    const style = { by, quirks, ids: vendor.callIds, marked, breakpoints, show: resultShower(by, quirks) };
    const items: EncodeItems = (messages, isEnd) => {
      const history: JsonObject[] = [];
      let previous: Message | undefined;
      for (const message of messages) {
        const parted = message.type === "user" && previous?.type === "results" && quirks.has("no_user_after_tool");
        if (parted) history.push(ACKNOWLEDGEMENT);
        const encoded = encode(message, style);
        if (Array.isArray(encoded)) for (const item of encoded) history.push(item);
        else history.push(encoded);
        previous = message;
      }
      // Writing to the cache costs extra, so a child's own part is marked only once it has shown that it takes turns.
      const newest = marked && isEnd && messages.length > 1 ? history.pop() : undefined;
      if (newest) history.push(withMark(newest));
      return history;
    };
    return (messages, outputCap) => {
      const cap = outputCap ?? overrides.cap;
      const capField = cap === null ? "" : `"${capName}":${cap},`;
      return bodyOf(`${head},${capField}${breakpoints.fields(messages)}${opening},`, messages, items);
    };
  },

  reader: () => new ChatReader(),
};

interface Style {
  by: string;
  quirks: ReadonlySet<string>;
  ids: RegExp | undefined;
  marked: boolean;
  breakpoints: Breakpoints;
  show: ShowResult;
}

/** Blank text can't carry a mark. */
function withMark(message: JsonObject): JsonObject {
  const { content, role } = message;
  if (role === "user" && Array.isArray(content)) {
    return { ...message, content: [...content.slice(0, -1), { ...objectOf(content.at(-1)), ...MARK }] };
  }
  if (typeof content !== "string" || content.trim() === "") return message;
  return { ...message, content: [{ type: "text", text: content, ...MARK }] };
}

function encode(message: Message, style: Style): JsonObject | JsonObject[] {
  switch (message.type) {
    case "user": {
      const { text, images } = message;
      const mark = style.marked ? MARK : style.breakpoints.isOn(message) && BREAKPOINT;
      const shared = mark ? sharedBlocks(message, mark) : null;
      if (!shared && !images?.length) return { role: "user", content: text };
      const pictures = (images ?? []).map(imagePart);
      return { role: "user", content: [...(shared ?? [{ type: "text", text }]), ...pictures] };
    }
    case "results":
      return encodeResults(message.results, style);
    case "reply":
      return encodeReply(message, style);
  }
}

function imagePart(url: string): JsonObject {
  return { type: "image_url", image_url: { url } };
}

/** A tool's message can hold only text, so the images follow in one from the user. */
function encodeResults(results: readonly ToolStep[], { ids, quirks, show }: Style): JsonObject[] {
  const pictures: JsonObject[] = [];
  const answers = results.map((result) => {
    const { text, images } = show(result);
    const id = fitId(result.callId, ids);
    if (images.length > 0) {
      const heading = `From the result of ${result.name} (call ${id}), not from the user:`;
      pictures.push({ type: "text", text: heading }, ...images.map(imagePart));
    }
    return { role: "tool", tool_call_id: id, content: text };
  });
  if (pictures.length === 0) return answers;
  return [
    ...answers,
    ...(quirks.has("no_user_after_tool") ? [ACKNOWLEDGEMENT] : []),
    { role: "user", content: pictures },
  ];
}

function encodeReply(reply: ReplyStep, { by, quirks, ids }: Style): JsonObject {
  const replay = replays(reply, by) && !quirks.has("no_reasoning_replay");
  const { thinking_parts: thinking, ...fields } = (replay && reply.opaque) || {};
  const said = reply.text === "" ? [] : [{ type: "text", text: reply.text }];
  return {
    role: "assistant",
    content: thinking ? [...listOf(thinking), ...said] : reply.text,
    ...(reply.calls.length > 0 && {
      tool_calls: reply.calls.map(({ id, name, args, opaque }, at) => ({
        id: fitId(id, ids),
        type: "function",
        function: { name, arguments: args },
        ...(at === 0 && quirks.has("needs_signature") && UNSIGNED),
        ...(replay && opaque),
      })),
    }),
    // For a turn that another model made. Some servers take an empty text for a missing one.
    ...(quirks.has("needs_reasoning") && { reasoning_content: " " }),
    ...fields,
  };
}
