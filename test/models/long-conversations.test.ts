import fc from "fast-check";
import { expect, test } from "vitest";
import { anthropic } from "../../src/models/anthropic.js";
import { bodyText } from "../../src/models/body.js";
import { chatCompletions } from "../../src/models/chat-completions.js";
import { responses } from "../../src/models/responses.js";
import { API_MODES } from "../../src/protocol/route.js";
import { callTool, setup } from "../support/harness.js";
import { ANTHROPIC, CHAT, PREFIX, RESPONSES, TASK, targetOf } from "./wires.js";

const WIRES = { [CHAT]: chatCompletions, [RESPONSES]: responses, [ANTHROPIC]: anthropic };
const LONG = 'a "quoted" → line 😀\n'.repeat(1_000);

const text = fc.constantFrom("", "short", LONG);
const reply = (said, calls = []) => ({ type: "reply", text: said, calls, finish: "stop" });
const CHANGES = {
  round(messages, said) {
    const id = `call_${messages.length}`;
    const results = [{ type: "tool", callId: id, name: "read_file", text: said, failed: false }];
    messages.push(reply("", [{ id, name: "read_file", args: "{}" }]), { type: "results", results });
  },
  answer: (messages, said) => messages.push(reply(said)),
  steer: (messages, said) => messages.push({ type: "user", text: said }),
  drop: (messages) => messages.length > 1 && messages.pop(),
  condense(messages) {
    const at = messages.findIndex(({ type }) => type === "results");
    if (at > 0) messages[at] = { type: "results", results: messages[at].results.map((it) => ({ ...it, text: "cut" })) };
  },
};
const change = fc.constantFrom("round", "round", "round", ...Object.keys(CHANGES));

test.each(API_MODES)("%s: a conversation that is kept as bytes is sent as if it were encoded afresh", (mode) => {
  const target = targetOf(mode, "https://openrouter.ai/api/v1", { model: "anthropic/claude-sonnet-4.5" });
  const encode = WIRES[mode].encoder(target, PREFIX, new Set(["no_user_after_tool"]), "", null);
  let kept = 0;
  const property = fc.property(fc.array(fc.tuple(change, text), { minLength: 8, maxLength: 16 }), (changes) => {
    const messages = [TASK];
    for (const [name, said] of changes) {
      CHANGES[name](messages, said);
      const [body, fresh] = [encode(messages, null), bodyText(encode([...messages], null))];
      if (bodyText(body) !== fresh || body.chars !== fresh.length) return false;
      kept += body.blocks.length;
    }
    return true;
  });
  fc.assert(property, { seed: 15, numRuns: 60 });
  expect(kept).toBeGreaterThan(100);
});

test.each(API_MODES)("%s: a long goal reaches the server whole, with its length stated", async (mode) => {
  const long = `é "😀"\n`.repeat(20_000);
  const script = ({ goal, raw, headers }) =>
    String(goal === long && Number(headers["content-length"]) === Buffer.byteLength(raw));
  const { session } = await setup(script, { model: { api_mode: mode } });
  const { results } = await session.delegate({ goal: long, context: "Be brief." });
  expect(results[0]).toMatchObject({ status: "completed", summary: "true" });
});

test.each(API_MODES)("%s: a long child's whole history reaches the server, with its length stated", async (mode) => {
  const files = Object.fromEntries(Array.from({ length: 15 }, (_, at) => [`${at}.txt`, `${at}: ${LONG}`]));
  const script = ({ turn, raw, headers }) => {
    if (Number(headers["content-length"]) !== Buffer.byteLength(raw)) return "wrong length";
    return turn < 15 ? callTool("read_file", { path: `${turn}.txt` }) : `${raw.split("→ line 😀").length - 1} lines`;
  };
  const { session } = await setup(script, { files, model: { api_mode: mode } });
  const { results } = await session.delegate({ goal: "read them all" });
  expect(results[0]).toMatchObject({ status: "completed", summary: "15000 lines", api_calls: 16 });
});
