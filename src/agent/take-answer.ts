import type { Failure } from "../models/failures.js";
import type { StepNews } from "../protocol/child.js";
import type { Tokens } from "../protocol/entry.js";
import type { Problem } from "../protocol/errors.js";
import { chargeOf, type Deployment } from "../protocol/route.js";
import { MASK, type Secrets } from "../protocol/secrets.js";
import { excerpt } from "../protocol/text.js";
import type { ReplyStep } from "../protocol/transcript.js";
import type { ChildRun } from "./child-run.js";
import { toReply, usageOf, visibleText } from "./reply.js";
import type { Sent } from "./send.js";

const MAX_PROBLEM_CHARS = 800;
const MIN_ECHOED_KEY_CHARS = 4;

export const EMPTY: Failure = { code: "empty", message: "The model ended without an answer." };
export const BUDGET_CUT: Failure = {
  code: "budget",
  message: "The answer needs more tokens than the budget reserved for it.",
};

/** What a request was sent under. */
interface Terms {
  /** The place in the route's chain. */
  at: number;
  key: string | null;
  queuedMs: number;
  /** Of the model's price, what such a request costs. */
  priceShare: number;
  /** The failure of an answer that meets its cap, where the cap was not the user's own. */
  cutOff: Failure | null;
}

interface Usage {
  tokens: Tokens;
  costUsd: number | null;
}

export interface Failed extends Usage {
  failure: Failure;
  problem: Problem;
  /** Adds the failure to the conversation. `retryMs` is the back-off before the next try, or null for none. */
  record(retryMs: number | null): void;
}

/** Adds a whole reply to the conversation, once `onReply` has been told what it used. Anything else is returned. */
export function takeAnswer(run: ChildRun, sent: Sent, terms: Terms, onReply: (usage: Usage) => void): Failed | null {
  const { agent, conversation, watchdog } = run;
  const { deployments } = agent.setup.route;
  const deployment = deployments[terms.at] ?? deployments[0];
  const { model, price } = deployment.target;
  const { answer, durationMs } = sent;
  const tokens = usageOf(answer);
  const charge = chargeOf(tokens, price, answer.draft.costUsd, terms.priceShare, answer.draft.hourWriteTokens);
  const { costUsd } = charge;
  const reply = answer.failure ? null : toReply(answer, conversation, agent.secrets);
  const isLastTry = terms.at === deployments.length - 1 && !answer.dropFormat;
  const failure = answer.failure ?? (reply && flawOf(reply, terms.cutOff, isLastTry));
  if (!failure) {
    onReply({ tokens, costUsd });
    if (reply) conversation.add(Object.assign(reply, charge, { model }), turnNews(reply, sent, terms.queuedMs, run));
    return null;
  }
  const problem = safeProblem(failure, terms.key, deployment, agent.secrets);
  const record = (retryMs: number | null): void =>
    conversation.add(
      { type: "failure", problem, text: visibleText(answer, agent.secrets), tokens, ...charge, model },
      { type: "failure", problem, tokens, durationMs, retryMs: watchdog.ending ? null : retryMs },
    );
  return { failure, problem, tokens, costUsd, record };
}

/** Why a reply that came whole is not kept. */
function flawOf({ finish, text, calls }: ReplyStep, cutOff: Failure | null, isLastTry: boolean): Failure | null {
  if (finish === "length") return cutOff;
  return !isLastTry && finish === "stop" && calls.length === 0 && text.trim() === "" ? EMPTY : null;
}

function turnNews({ tokens, calls, finish }: ReplyStep, sent: Sent, queuedMs: number, { agent }: ChildRun): StepNews {
  const { responseId, responseModel, reasoningTokens, cacheWriteTokens } = sent.answer.draft;
  const { firstTokenMs, durationMs } = sent;
  const tools = calls.map(({ name }) => name);
  return {
    type: "turn",
    tokens,
    tools,
    finish,
    queuedMs,
    firstTokenMs,
    durationMs,
    responseId: responseId && agent.secrets.redact(responseId),
    responseModel: responseModel && agent.secrets.redact(responseModel),
    reasoningTokens,
    cacheWriteTokens,
  };
}

/** Servers echo keys in their errors. Hiding comes before cutting, or the start of a key could be left. */
export function safeProblem(
  { code, message }: Failure,
  key: string | null,
  { credentials }: Deployment,
  secrets: Secrets,
): Problem {
  let text = secrets.redact(message);
  if (key !== null && key.length >= MIN_ECHOED_KEY_CHARS) text = text.replaceAll(key, MASK);
  if (code === "auth" && key === null && Object.keys(credentials.headers).length === 0) {
    text = `No key was sent: name one with --key-env or key_env. ${text}`;
  }
  return { code, message: excerpt(text, MAX_PROBLEM_CHARS) };
}
