/** Who else a failure is likely to hold for: nobody, or every request to that model, with that key, or to that address. */
export type Concern = "request" | "model" | "key" | "endpoint";

/** What Retinue does about one kind of failure. */
export interface Policy {
  /** A `counted` retry uses up one of `max_retries`. A `waited` one is rate control's to end. */
  retry: "never" | "counted" | "waited";
  /** Whether the child goes on with the next model of its route. */
  fallback: boolean;
  /** Whether a plain resume takes the task up again. `once_fixed` is for something that the resume itself lacked. */
  resume: "no" | "yes" | "once_fixed";
  /** A refusal may narrow this: a quota can be one model's, and a bare 403 says too little to be held against a key. */
  concerns: Concern;
}

const FINAL = { retry: "never", fallback: false, resume: "no", concerns: "request" } satisfies Policy;
const LACKING = { ...FINAL, resume: "once_fixed" } satisfies Policy;

/** The codes of a task that was routed. `npm run docs` makes the reference from these two tables and their comments. */
const RAN = {
  // The endpoint refused the request.
  /** The endpoint refused the key. */
  auth: { retry: "never", fallback: true, resume: "no", concerns: "key" },
  /** A balance, a spending limit or a daily limit is used up. */
  quota_exhausted: { retry: "counted", fallback: true, resume: "yes", concerns: "key" },
  /** The model is at a rate limit. */
  rate_limited: { retry: "waited", fallback: true, resume: "yes", concerns: "model" },
  /** The model is too busy. */
  overloaded: { retry: "waited", fallback: true, resume: "yes", concerns: "model" },
  /** The endpoint knows no such model or path. */
  not_found: { retry: "never", fallback: true, resume: "no", concerns: "model" },
  /** The model or the server takes no tools. */
  tools_unsupported: { retry: "never", fallback: true, resume: "no", concerns: "request" },
  /** The server failed. */
  server_error: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  /** The server could not parse the model's tool call or JSON. */
  bad_generation: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  /** The endpoint refused the request. */
  bad_request: FINAL,
  /** The conversation is too long, even with its tool results cut. */
  context_overflow: FINAL,
  /** The provider blocked the request or the answer. */
  content_filter: FINAL,

  // No whole response came.
  /** No connection could be made. */
  unreachable: { retry: "waited", fallback: true, resume: "yes", concerns: "endpoint" },
  /** The server's certificate is bad. */
  tls: { retry: "never", fallback: true, resume: "no", concerns: "endpoint" },
  /** The server redirects. */
  redirect: { retry: "never", fallback: true, resume: "no", concerns: "endpoint" },
  /** This machine has no descriptors or ports left. */
  no_sockets: { retry: "waited", fallback: true, resume: "no", concerns: "request" },
  /** The connection broke. */
  connection: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  /** The response ended early. */
  stream_cut: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  /** The response was garbled. */
  bad_stream: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  /** The request made no progress. An entry gives this as `timeout`, with `stalled: true`. */
  stalled: { retry: "counted", fallback: true, resume: "yes", concerns: "request" },
  /** A provider's batch ended without answering the request. */
  batch_unanswered: { retry: "counted", fallback: false, resume: "yes", concerns: "request" },
  /** The response is not a model's. */
  bad_response: { retry: "never", fallback: true, resume: "no", concerns: "request" },
  /** The response is too long. */
  response_too_large: { retry: "never", fallback: true, resume: "no", concerns: "request" },

  // What came was not an answer.
  /** The model said nothing. It is asked again only if there is a fallback. */
  empty: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  /** The answer broke its schema, even after a repair turn. */
  invalid_output: FINAL,
  /** The answer hit the limit on output tokens. */
  truncated: FINAL,
  /** The model kept writing a tool call as text. */
  unparsed_tool_call: FINAL,
  /** The server ended the answer for an unknown reason. */
  unknown_finish: FINAL,
  /** The child kept repeating its tool calls. */
  looping: FINAL,
  /** The child used all its turns. */
  max_iterations: FINAL,

  // The answer did not get through its checks.
  /** The answer failed a check, and no tries were left. */
  rejected: FINAL,
  /** A check, or a Standard Schema's validation, could not run. */
  check_failed: { ...FINAL, resume: "yes" },

  // The child was ended from outside, or could not run.
  /** The task was stopped. */
  stopped: { ...FINAL, resume: "yes" },
  /** Its engine was closed. */
  engine_closed: { ...FINAL, resume: "yes" },
  /** The delegation's budget is spent. */
  budget: { ...FINAL, resume: "yes" },
  /** The task was not started, as too many had failed. */
  max_failures: { ...FINAL, resume: "yes" },
  /** A tool made no progress for `child_timeout_seconds`. */
  timeout: FINAL,
  /** The task's image could not be sent. */
  bad_image: FINAL,
  /** The child's worktree could not be made or set up. */
  worktree: FINAL,
  /** The child kept killing its thread or worker. */
  child_crashed: FINAL,
  /** Retinue itself failed. */
  internal: FINAL,
} satisfies Record<string, Policy>;

/** The codes of a task that was refused before it ran. */
const REFUSED = {
  /** A field of the task is wrong. */
  bad_input: FINAL,
  /** Its `output_schema` is wrong. */
  bad_schema: FINAL,
  /** The task sets a reserved name, such as `model`. */
  reserved_parameter: FINAL,
  /** The backend does not declare one of the task's fields. */
  unknown_parameter: FINAL,
  /** A backend's parameter has a wrong value. */
  bad_parameter: FINAL,
  /** The backend refused the task. */
  route_refused: FINAL,
  /** The backend failed. */
  backend_failed: FINAL,
  /** The backend did not answer in time. */
  routing_timeout: FINAL,
  /** The route has no model. */
  no_model: FINAL,
  /** The route has no address. */
  no_endpoint: FINAL,
  /** The route's address is wrong. */
  bad_url: FINAL,
  /** The route's provider does not exist. */
  unknown_provider: FINAL,
  /** The route's profile does not exist. */
  unknown_profile: FINAL,
  /** A value in the route is wrong. */
  bad_config: FINAL,
  /** The key holds a stray character. */
  bad_key: FINAL,
  /** The key is for another origin. */
  key_origin: FINAL,
  /** The route does not offer the service tier. */
  tier_unavailable: FINAL,
  /** The route needs a Hermes feature that Retinue lacks. */
  unsupported: FINAL,
  /** The key is not set. */
  missing_key: LACKING,
  /** A tool that the delegation had is gone. */
  missing_tool: LACKING,
  /** There is a cost budget, and the model has no price. */
  no_price: LACKING,
  /** A resume can't restore the stored route. */
  route_changed: LACKING,
  /** This machine can't make the sandbox. */
  no_sandbox: LACKING,
  /** No worker of the fleet can run the task. */
  no_worker: LACKING,
  /** A fleet needs the key to be in a named variable. */
  unnamed_key: LACKING,
} satisfies Record<string, Policy>;

/** Every code that a task can end with. */
export const ERROR_CODES = { ...RAN, ...REFUSED };

export type ErrorCode = keyof typeof ERROR_CODES;

const POLICIES: ReadonlyMap<string, Policy> = new Map(Object.entries(ERROR_CODES));

/** Nothing is done about a code that is not in the table. */
export function policyOf(code: string): Policy {
  return POLICIES.get(code) ?? FINAL;
}

export function concernOf({ code, concerns }: { code: string; concerns?: Concern | undefined }): Concern {
  return concerns ?? policyOf(code).concerns;
}

/** Whether a failure says that the model is busy, and nothing about the task. */
export function isThrottle(code: string): boolean {
  const { retry, concerns } = policyOf(code);
  return retry === "waited" && concerns === "model";
}

/** Whether another key might not meet this failure. */
export function isKeyFault(code: string): boolean {
  return policyOf(code).concerns === "key";
}

/** Whether the request goes to the other keys of its pool before it is given up. Keys differ in the models that they reach. */
export function triesOtherKeys(failure: { code: string; concerns?: Concern | undefined }): boolean {
  return isKeyFault(failure.code) || (concernOf(failure) === "model" && !isThrottle(failure.code));
}
