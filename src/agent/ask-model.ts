import type { Failure } from "../models/failures.js";
import type { BatchRequest } from "../protocol/batch.js";
import type { ExitReason } from "../protocol/entry.js";
import { policyOf } from "../protocol/error-codes.js";
import type { Problem } from "../protocol/errors.js";
import type { KeyCommand } from "../protocol/route.js";
import type { Ending } from "../protocol/transcript.js";
import { askBatch } from "./ask-batch.js";
import type { ChildRun } from "./child-run.js";
import { commandKey } from "./command-key.js";
import { Retries } from "./retries.js";
import { send } from "./send.js";
import { BUDGET_CUT, EMPTY, takeAnswer } from "./take-answer.js";

/** A balance that pays for less output than this is as good as spent. */
const MIN_AFFORDABLE_TOKENS = 256;
/** Siblings spend the same balance, so the cap that it pays for can fall between tries. */
const MAX_CAP_CUTS = 8;
/** A new key can expire too, while its request waits for a permit. */
const MAX_RENEWALS = 2;
const EXIT_REASONS: Record<string, ExitReason> = { budget: "budget", stalled: "timeout" };

/**
 * Adds the model's next reply to the conversation, going down the route's chain. Returns an ending if it gives up, and
 * the request if that goes in a batch.
 */
export async function askModel(run: ChildRun): Promise<Ending | BatchRequest | null> {
  const { agent, conversation, watchdog, batch } = run;
  const turn = { queuedMs: 0 };
  for (;;) {
    const batched = batch ? askBatch(run, batch, conversation.deployment) : "direct";
    const problem = batched === "direct" ? await askDeployment(run, conversation.deployment, turn) : batched;
    if (!problem || "body" in problem) return problem;
    if (watchdog.ending) return watchdog.ending;
    const next = agent.setup.route.deployments[conversation.deployment + 1];
    if (!next || !policyOf(problem.code).fallback) return { reason: EXIT_REASONS[problem.code] ?? "error", problem };
    const { provider, model } = next.target;
    const deployment = conversation.deployment + 1;
    conversation.add({ type: "fallback", leg: deployment, problem }, { type: "fallback", problem, provider, model });
  }
}

/** Null once there is a reply. */
async function askDeployment(run: ChildRun, at: number, turn: { queuedMs: number }): Promise<Problem | null> {
  const { agent, conversation, watchdog, host } = run;
  const { deployment, model } = agent.deployment(at);
  const isLast = at === agent.setup.route.deployments.length - 1;
  const retries = new Retries(agent.setup.settings.maxRetries, deployment.credentials.keys.length, !isLast);
  /** The output cap that the provider has said that one key's balance pays for. */
  let affordable: { key: number; tokens: number } | undefined;
  let delayMs = 0;
  let cutAt = 0;
  let capCuts = 0;
  let renewals = 0;
  const { keys, command } = deployment.credentials;
  for (;;) {
    const printed = command ? await printedKey(run, command) : null;
    if (printed !== null && typeof printed !== "string") return printed;
    const { inputTokens, turns } = conversation;
    const prefix = model.sharedPrefix(conversation.messages);
    const request = { deployment: at, delayMs, cutAt, inputTokens, begun: turns > 0, prefix };
    const askedAt = watchdog.clock.now();
    const decision = watchdog.ending ? undefined : await watchdog.wait(host.ask(request));
    if (!decision) return watchdog.ending?.problem ?? EMPTY;
    if ("denied" in decision) return decision.denied;

    turn.queuedMs += watchdog.clock.now() - askedAt;
    const key = printed ?? keys[decision.key] ?? null;
    const caps = capsOf(decision.outputCap, affordable?.key === decision.key ? affordable.tokens : undefined);
    const { cache } = decision;
    const allowance = { key, cache, outputCap: caps.tokens, enforce: conversation.repaired, conversationId: host.id };
    const sent = await send(run, model, allowance, retries.stallShare);
    const { answer } = sent;
    const terms = { at, key, queuedMs: turn.queuedMs, priceShare: 1, cutOff: caps.cutOff };
    const failed = takeAnswer(run, sent, terms, ({ tokens, costUsd }) =>
      host.receipt({ failure: null, tokens, costUsd, limits: answer.limits }),
    );
    if (!failed) return null;

    const { failure, problem, tokens, costUsd } = failed;
    const offered = usefulCap(failure, caps.tokens ?? deployment.target.maxOutputTokens);
    const capped = offered !== null && capCuts++ < MAX_CAP_CUTS;
    if (capped) affordable = { key: decision.key, tokens: offered };
    // A command that now fails counts as a change too, so that the next round reports why.
    const mayRenew = command && printed && failure.code === "auth" && renewals++ < MAX_RENEWALS;
    const renewed = mayRenew && (await printedKey(run, command, printed)) !== printed;
    const cured = answer.adapted || capped || renewed || (failure === EMPTY && Boolean(answer.dropFormat?.(failure)));
    const rejection = cured ? null : { ...problem, concerns: failure.concerns, waitMs: failure.waitMs };
    host.receipt({ failure: rejection, tokens, costUsd, limits: answer.limits });
    if (failure === BUDGET_CUT) cutAt = decision.outputCap ?? 0;
    let retryMs = cured || failure === BUDGET_CUT ? 0 : retries.after(failure, decision.key, sent.waitedOut);
    if (retryMs === null && answer.dropFormat?.(failure)) retryMs = 0;
    failed.record(retryMs);
    if (retryMs === null) return problem;
    delayMs = retryMs;
  }
}

/** The key of a `key_cmd`, hidden before it is used. */
async function printedKey(
  { agent, watchdog, host }: ChildRun,
  command: KeyCommand,
  refused?: string,
): Promise<string | Problem> {
  const key = await watchdog.wait(commandKey(command, refused));
  if (typeof key !== "string") return key ?? watchdog.ending?.problem ?? EMPTY;
  agent.secrets.add(key);
  host.hide?.(key);
  return key;
}

/** The lower of the budget's cap and the balance's, and the failure of an answer that meets it. */
function capsOf(budget: number | null, balance: number | undefined): { tokens: number | null; cutOff: Failure | null } {
  if (balance === undefined || (budget !== null && budget < balance)) {
    return { tokens: budget, cutOff: budget === null ? null : BUDGET_CUT };
  }
  const message = `The balance pays for only ${balance} output tokens, and the answer needs more. Add credit.`;
  return { tokens: balance, cutOff: { code: "quota_exhausted", message, concerns: "request", retry: false } };
}

/** The cap that a refusal offers, if a request with it is worth sending. */
function usefulCap({ affordableTokens: offered = 0 }: Failure, sentCap: number | null): number | null {
  return offered >= MIN_AFFORDABLE_TOKENS && offered < (sentCap ?? Number.POSITIVE_INFINITY) ? offered : null;
}
