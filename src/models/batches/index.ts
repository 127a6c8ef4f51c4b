import type { Deployment } from "../../protocol/route.js";
import { lowerCased } from "../headers.js";
import { WIRES } from "../wires.js";
import { anthropicBatches } from "./anthropic.js";
import type { BatchApi } from "./api.js";
import { Client } from "./client.js";
import { openaiBatches } from "./openai.js";

/** A batch belongs to an account, so all calls use the first key of a pool. The signal ends those in flight. */
export function batchApiOf({ target, credentials }: Deployment, signal: AbortSignal): BatchApi {
  const url = new URL(target.baseUrl);
  const wire = WIRES[target.apiMode];
  const base = url.pathname.replace(/\/+$/, "");
  const headers = wire.headers(target, credentials.keys[0] ?? null, lowerCased(credentials.headers));
  if (target.apiMode === "anthropic_messages") {
    return anthropicBatches(new Client(url, `${wire.path(base)}/batches`, headers, signal));
  }
  return openaiBatches(new Client(url, base, headers, signal), wire.path("/v1"));
}
