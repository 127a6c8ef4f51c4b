import type { ApiMode } from "../protocol/route.js";
import { anthropic } from "./anthropic.js";
import { chatCompletions } from "./chat-completions.js";
import { responses } from "./responses.js";
import type { Wire } from "./wire.js";

export const WIRES: Record<ApiMode, Wire> = {
  chat_completions: chatCompletions,
  codex_responses: responses,
  anthropic_messages: anthropic,
};
