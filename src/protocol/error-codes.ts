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

/** Every code that a task can end with. `docs/reference/errors.md` is tested against it. */
export const ERROR_CODES = {
  // The endpoint refused the request.
  auth: { retry: "never", fallback: true, resume: "no", concerns: "key" },
  quota_exhausted: { retry: "counted", fallback: true, resume: "yes", concerns: "key" },
  rate_limited: { retry: "waited", fallback: true, resume: "yes", concerns: "model" },
  overloaded: { retry: "waited", fallback: true, resume: "yes", concerns: "model" },
  not_found: { retry: "never", fallback: true, resume: "no", concerns: "model" },
  tools_unsupported: { retry: "never", fallback: true, resume: "no", concerns: "request" },
  server_error: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  bad_generation: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  bad_request: FINAL,
  context_overflow: FINAL,
  content_filter: FINAL,

  // No whole response came.
  unreachable: { retry: "waited", fallback: true, resume: "yes", concerns: "endpoint" },
  tls: { retry: "never", fallback: true, resume: "no", concerns: "endpoint" },
  redirect: { retry: "never", fallback: true, resume: "no", concerns: "endpoint" },
  no_sockets: { retry: "waited", fallback: true, resume: "no", concerns: "request" },
  connection: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  stream_cut: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  bad_stream: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  stalled: { retry: "counted", fallback: true, resume: "yes", concerns: "request" },
  batch_unanswered: { retry: "counted", fallback: false, resume: "yes", concerns: "request" },
  bad_response: { retry: "never", fallback: true, resume: "no", concerns: "request" },
  response_too_large: { retry: "never", fallback: true, resume: "no", concerns: "request" },

  // What came was not an answer.
  empty: { retry: "counted", fallback: true, resume: "no", concerns: "request" },
  invalid_output: FINAL,
  truncated: FINAL,
  unparsed_tool_call: FINAL,
  unknown_finish: FINAL,
  looping: FINAL,
  max_iterations: FINAL,

  // The answer did not get through its checks.
  rejected: FINAL,
  check_failed: { ...FINAL, resume: "yes" },

  // The child was ended from outside, or could not run.
  stopped: { ...FINAL, resume: "yes" },
  engine_closed: { ...FINAL, resume: "yes" },
  budget: { ...FINAL, resume: "yes" },
  max_failures: { ...FINAL, resume: "yes" },
  timeout: FINAL,
  bad_image: FINAL,
  worktree: FINAL,
  child_crashed: FINAL,
  internal: FINAL,

  // The task was refused before it ran.
  bad_input: FINAL,
  bad_schema: FINAL,
  reserved_parameter: FINAL,
  unknown_parameter: FINAL,
  bad_parameter: FINAL,
  route_refused: FINAL,
  backend_failed: FINAL,
  routing_timeout: FINAL,
  no_model: FINAL,
  no_endpoint: FINAL,
  bad_url: FINAL,
  unknown_provider: FINAL,
  unknown_profile: FINAL,
  bad_config: FINAL,
  bad_key: FINAL,
  key_origin: FINAL,
  tier_unavailable: FINAL,
  unsupported: FINAL,
  missing_key: LACKING,
  missing_tool: LACKING,
  no_price: LACKING,
  route_changed: LACKING,
  no_sandbox: LACKING,
  no_worker: LACKING,
  unnamed_key: LACKING,
} satisfies Record<string, Policy>;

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
