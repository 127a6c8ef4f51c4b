// What went wrong in a run, and what to do about it.
import type { ErrorCode } from "../../../protocol/error-codes.js";
import { figure } from "../../charts/figures.js";
import { type Content, html, type Markup } from "../../charts/markup.js";
import type { Tree } from "./tree.js";

const BUSY = "Resume later, or lower --concurrency.";
const NETWORK = "Check the server and any proxy, and retry.";
const WEAK_MODEL = "Read a transcript to see what the model did, and retry with a stronger --model.";

/** For the codes whose message is the provider's, or may lack the fix. Retinue's own refusals say it themselves. */
const FIXES: Partial<Record<string, string>> = {
  auth: "Check the key with retinue doctor --live, and retry.",
  quota_exhausted: "Add credit or raise the account's limit, and resume.",
  rate_limited: BUSY,
  overloaded: BUSY,
  not_found: "Check the model's name and the endpoint's address, and retry with the right --model.",
  tools_unsupported: "Retry with a --model that takes tools, or run the tasks without any.",
  server_error: "The provider failed. Retry later.",
  bad_generation: WEAK_MODEL,
  bad_request: "The provider refused these requests. Change the task or the setting that its message names.",
  content_filter: "The provider blocked these tasks. Reword them, or retry with another --model.",
  unreachable: "Check that the server is up and that its address is right, and resume.",
  connection: NETWORK,
  stream_cut: NETWORK,
  bad_stream: NETWORK,
  bad_response: "Check that the address is that of a model's API, with retinue doctor --live.",
  empty: WEAK_MODEL,
  invalid_output: "Say more clearly what the answer must hold, or retry with a stronger --model.",
  unparsed_tool_call: WEAK_MODEL,
  looping: WEAK_MODEL,
  rejected: "Open one to see what the check said. Then correct the check, or retry with a stronger --model.",
} satisfies Partial<Record<ErrorCode, string>>;

/** `chosen` is the code that the list is filtered by. */
export function causeList({ totals, errors }: Tree, chosen: string): Content {
  if (totals.causes.length === 0) return "";
  const items = totals.causes.map(({ code, state, count }) => {
    const fix = FIXES[code];
    return html`<li><button id="cause-${code}" data-cause="${code}" aria-pressed="${String(code === chosen)}"><i class="dot ${state}"></i> <b>${figure(count)}</b> ${code}</button>
<div><p class="message">${errors.get(code) ?? ""}</p>${fix ? html`<p class="fix">${fix}</p>` : ""}</div></li>`;
  });
  return html`<section id="causes" class="card"><h2>What went wrong</h2><ul>${items}</ul></section>`;
}

export function adviceList(advice: readonly string[]): Content {
  if (advice.length === 0) return "";
  return html`<section id="advice" class="card"><h2>What to do now</h2>${advice.map(withCommand)}</section>`;
}

function withCommand(sentence: string): Markup {
  const at = sentence.indexOf("retinue resume ");
  return at < 0
    ? html`<p>${sentence}</p>`
    : html`<p>${sentence.slice(0, at)}<code class="command">${sentence.slice(at)}</code></p>`;
}
