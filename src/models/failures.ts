import type { Concern, ErrorCode } from "../protocol/error-codes.js";
import { codeOf, type Problem } from "../protocol/errors.js";
import { parseJson } from "../protocol/json.js";
import { type Headers, header, retryHint } from "./headers.js";
import { type Meaning, meaningOf, readRefusal, TELLING_CHARS } from "./refusals.js";
import { ALL_VENDORS } from "./vendors/index.js";

/** Why a request brought no whole reply. `ERROR_CODES` says what is done about it. */
export interface Failure extends Problem {
  /** `aborted` is for a request that we gave up ourselves. */
  code: ErrorCode | "aborted";
  /** Set where it is narrower than the code's own. */
  concerns?: Concern;
  /** Set when the server itself says whether to try again. */
  retry?: boolean;
  /** How long the server asked us to wait. */
  waitMs?: number;
  /** The output cap that the account's balance would pay for, when the server names one. */
  affordableTokens?: number;
  /** The start of the server's error, as it sent it. */
  words?: string;
}

/** A longer wait than this is a quota that will not come back in time. */
const MAX_WAIT_MS = 300_000;

/** Gateways pass a vendor's errors on, so its signs count whichever server a request went to. */
const VENDOR_SIGNS = ALL_VENDORS.flatMap(({ refusals = [] }) => refusals);
const NEEDS_RESPONSES = /(use|only supported in) \/?v1\/responses/i;
const AFFORDABLE = /can only afford (\d{1,9})/i;

const FIXES: Partial<Record<ErrorCode, string>> = {
  auth: "Check the key that is configured for this endpoint.",
  quota_exhausted: "Add credit or wait for the quota to reset.",
  rate_limited: "Lower --concurrency, or try again later.",
  not_found:
    "Check the model's name, and the base URL, which usually ends in /v1. Many servers offer only --api-mode chat_completions.",
  context_overflow: "Give the task less to read, or use a model with a larger context window.",
  tools_unsupported: "Turn on tool calling in the server, or run with --toolsets none.",
  server_error: "Try again later, or check the server.",
  overloaded: "Try again later.",
  bad_request: "Check the model's name and the request settings.",
  bad_generation: "The server could not read what the model wrote. Retry the task, or try another model.",
  content_filter: "The provider's filter blocked the request. Reword the task.",
};

/** Classifies a response that is not 2xx. */
export function httpFailure(status: number, headers: Headers, body: string, nowMs: number): Failure {
  if (status < 400) {
    const message = `The server redirects (HTTP ${status}) to ${header(headers, "location")}. Redirects are not followed, so that a key can't leave its origin: set the base URL to the final address.`;
    return { code: "redirect", message };
  }
  const waitMs = retryHint(headers, body, nowMs);
  const said = header(headers, "x-should-retry");
  const failure = classify(status, parseJson(body) ?? body, waitMs);
  if (said === "false" || said === "true") failure.retry ??= said === "true";
  return failure;
}

/** Classifies an error that came inside a 200 response. */
export function streamFailure(error: unknown): Failure {
  return classify(undefined, error, retryHint({}, JSON.stringify(error).slice(0, TELLING_CHARS), 0));
}

export function networkFailure(error: Error, origin: string): Failure {
  const code = codeOf(error);
  const cause = error.message.includes(code) ? error.message : `${code} ${error.message}`.trim();
  if (/EMFILE|ENFILE|EADDRNOTAVAIL|EADDRINUSE|ENOBUFS/.test(code)) {
    const message = `No socket could be opened to ${origin} (${cause}). Raise the limit with ulimit -n, or lower --concurrency.`;
    return { code: "no_sockets", message };
  }
  if (/CERT|SSL|TLS|UNABLE_TO_VERIFY|EPROTO/.test(code)) {
    const message = `No secure connection to ${origin} (${cause}). Check http against https in the base URL, or name the server's authority in NODE_EXTRA_CA_CERTS.`;
    return { code: "tls", message };
  }
  if (/ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|CONNECT_TIMEOUT/.test(code)) {
    const message = `Could not connect to ${origin} (${cause}). Check the base URL, and that the server is running.`;
    return { code: "unreachable", message };
  }
  const message = `The connection to ${origin} broke (${cause}). Check the server and the network.`;
  return { code: "connection", message };
}

export function notAModelApi(body: string): Failure {
  const message = `The server's reply is not from a model API. Check the base URL, which usually ends in /v1, and the API mode. It sent: ${body}`;
  return { code: "bad_response", message };
}

function classify(status: number | undefined, body: unknown, waitMs: number | undefined): Failure {
  const refusal = readRefusal(status, body);
  const words = (typeof body === "string" ? body : JSON.stringify(body)).slice(0, TELLING_CHARS);
  const { means: code, concerns } = withHint(meaningOf(refusal, VENDOR_SIGNS), refusal.status, waitMs);
  const affordable = code === "quota_exhausted" ? AFFORDABLE.exec(words)?.[1] : undefined;
  const tooLong = waitMs !== undefined && waitMs > MAX_WAIT_MS;
  const message = [
    status === undefined ? "The server reported an error." : `HTTP ${status}.`,
    tooLong && `The server asks for a wait of ${Math.round(waitMs / 1000)} s.`,
    affordable !== undefined && `The balance pays for only ${affordable} output tokens.`,
    NEEDS_RESPONSES.test(words) ? "Set api_mode to codex_responses." : FIXES[code],
    // The server's words come last, so that cutting a long message keeps the fix.
    `The server said: ${refusal.words || "nothing"}`,
  ];
  return {
    code,
    message: message.filter(Boolean).join(" "),
    words,
    ...(concerns && { concerns }),
    // Nobody waits that long, but it says when a quota is worth another try.
    ...(waitMs !== undefined && (!tooLong || code === "quota_exhausted") && { waitMs }),
    ...(tooLong && { retry: false }),
    ...(affordable !== undefined && { affordableTokens: Number(affordable) }),
  };
}

/** A wait that the server asks for tells a throttle from a quota better than its wording does. */
function withHint(meaning: Meaning, status: number | undefined, waitMs: number | undefined): Meaning {
  if (waitMs === undefined) return meaning;
  if (waitMs > MAX_WAIT_MS) {
    return meaning.means === "rate_limited" ? { means: "quota_exhausted", concerns: "model" } : meaning;
  }
  const passing = meaning.means === "quota_exhausted" && !meaning.concerns && status === 429;
  return passing ? { means: "rate_limited" } : meaning;
}
