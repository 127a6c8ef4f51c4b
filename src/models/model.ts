import { randomUUID } from "node:crypto";
import type { BatchResult } from "../protocol/batch.js";
import type { CacheTicket, SharedPrefix } from "../protocol/permit.js";
import type { RateLimits, Target } from "../protocol/route.js";
import { bodyText, forgetEncoding } from "./body.js";
import { withCacheKey } from "./cache-marks.js";
import { type Connection, closeIdleConnections, newConnection, takeConnection } from "./connections.js";
import { effortQuirks } from "./effort.js";
import { Exchange, type RequestState, readWhole } from "./exchange.js";
import { type Failure, httpFailure } from "./failures.js";
import { Formats } from "./format.js";
import { limitsOf, lowerCased } from "./headers.js";
import type { Draft } from "./reader.js";
import { TELLING_CHARS } from "./refusals.js";
import { dropRefusedState } from "./replay.js";
import { cacheRulesOf, sharedPrefixOf } from "./shared-prefix.js";
import { blameOf, NO_IMAGES, resultShower, resultsWithImages, surplusChars, withhold } from "./tool-images.js";
import { ALL_VENDORS, vendorOf } from "./vendors/index.js";
import type { Body, Encode, Format, Message, OnProgress, Prefix, Quirks, Wire } from "./wire.js";
import { WIRES } from "./wires.js";

/** What one request may use. */
export interface Allowance {
  key: string | null;
  /** Replaces the target's cap on the answer, and any in its body. Null leaves them. */
  outputCap: number | null;
  /** Whether the server is to enforce the prefix's schema even if that shuts out tool calls. */
  enforce?: boolean;
  /** The same in all of one child's requests, and in no other's. */
  conversationId?: string;
  cache?: CacheTicket | undefined;
}

export interface Answer {
  /** Names the model and its endpoint. A reply's opaque state goes back only where its `by` is the same. */
  by: string;
  /** Partial when there is a failure. */
  draft: Draft;
  failure: Failure | null;
  limits?: RateLimits;
  /** The request's size, for estimating usage that the server did not report. */
  sentChars: number;
  /** Whether the server rejected an optional part of the request, which is left out from now on. */
  adapted: boolean;
  /** Set if the request carried our format. If that may have caused the failure, the conversation goes on without it. */
  dropFormat?(failure: Failure): boolean;
}

export interface ModelRequest {
  /** Never rejects. */
  answer: Promise<Answer>;
  state(): RequestState;
  abort(): void;
}

/** What this thread has learned that each model's server rejects. */
const learned = new Map<string, Quirks>();
const MAX_LEARNED_MODELS = 1_000;
const NO_QUIRKS: Quirks = new Set();

/** A connection that had lain idle this long, and breaks within as long again, was being closed by the server. */
const STALE_MS = 1_000;
/** The failures by which a vendor turns away a kind of key. */
const KEY_REFUSALS = ["auth", "quota_exhausted", "rate_limited", "bad_request"];

/** One model behind one endpoint, with the shared part of its requests serialised once. */
export class Model {
  readonly #wire: Wire;
  readonly #target: Target;
  readonly #prefix: Prefix;
  readonly #name: string;
  readonly #origin: string;
  readonly #path: string;
  readonly #headers: Record<string, string>;
  readonly #sessionHeader: string | undefined;
  /** Set where a header carries the key by which requests are routed to a cache, and not the body. */
  readonly #cacheHeader: string | undefined;
  readonly #formats: Formats | null;
  readonly #encoders = new Map<Format | null, { quirks: Quirks; encode: Encode }>();
  #shared: { quirks: Quirks; prefix: SharedPrefix | undefined } | undefined;

  constructor(target: Target, headers: Record<string, string>, prefix: Prefix) {
    const url = new URL(target.baseUrl);
    this.#wire = WIRES[target.apiMode];
    this.#target = target;
    this.#prefix = prefix;
    this.#name = `${target.apiMode} ${target.baseUrl} ${target.model}`;
    this.#formats = Formats.of(target, prefix, this.#name);
    this.#sessionHeader = vendorOf(target).sessionHeader;
    this.#cacheHeader = target.apiMode === "chat_completions" ? cacheRulesOf(target)?.routing?.header : undefined;
    this.#origin = url.origin;
    this.#path = this.#wire.path(url.pathname.replace(/\/+$/, "")) + url.search;
    this.#headers = lowerCased(headers);
  }

  /** What every conversation with this model starts with, if that is long enough to be cached. */
  sharedPrefix(messages: readonly Message[]): SharedPrefix | undefined {
    const quirks = learned.get(this.#name) ?? NO_QUIRKS;
    if (this.#shared?.quirks !== quirks) {
      this.#shared = { quirks, prefix: sharedPrefixOf(this.#target, this.#headers, this.#prefix, quirks, messages[0]) };
    }
    return this.#shared.prefix;
  }

  /** `onProgress` is called when more of the answer arrives, and not for keep-alives. */
  request(messages: readonly Message[], allowance: Allowance, onProgress: OnProgress): ModelRequest {
    const { key, outputCap, enforce = false } = allowance;
    const quirks = learned.get(this.#name) ?? NO_QUIRKS;
    const format = this.#formats?.choose(messages, enforce) ?? null;
    const cacheKey = allowance.cache?.key ?? null;
    // Encoded again when needed, because holding the body would cost its size for every open request.
    const bodyOf = (): Body => this.#body(messages, outputCap, quirks, format, cacheKey);
    let sentChars = 0;
    const send = (connection: Connection): Exchange => {
      const headers = {
        "content-type": "application/json",
        "user-agent": "retinue",
        ...(this.#sessionHeader && { [this.#sessionHeader]: allowance.conversationId ?? randomUUID() }),
        ...(this.#cacheHeader && cacheKey !== null && { [this.#cacheHeader]: cacheKey }),
        ...this.#wire.headers(this.#target, key, this.#headers),
      };
      const request = { origin: this.#origin, path: this.#path, headers, body: bodyOf() };
      sentChars = request.body.chars - surplusChars(messages, resultShower(this.#name, quirks));
      return new Exchange(this.#wire, connection, request, onProgress);
    };

    const connection = takeConnection(this.#origin);
    const sentAtMs = Date.now();
    const wasIdle = sentAtMs - (connection.idleSinceMs ?? sentAtMs) >= STALE_MS;
    let exchange = send(connection);
    let aborted = false;
    const answer = exchange.result.then(async (first): Promise<Answer> => {
      let failure = first;
      const unanswered = failure?.code === "connection" && exchange.status === 0;
      if (unanswered && wasIdle && !aborted && Date.now() - sentAtMs < STALE_MS) {
        exchange = send(newConnection(this.#origin));
        failure = await exchange.result;
      }
      if (failure?.code === "no_sockets") closeIdleConnections();
      const { adapted, dropFormat } = this.#learn(
        exchange.draft,
        failure,
        messages,
        outputCap,
        quirks,
        format,
        cacheKey,
      );
      if (failure && key !== null) failure = withKeyAdvice(failure, key);
      const limits = limitsOf(exchange.headers);
      return { by: this.#name, draft: exchange.draft, failure, sentChars, adapted, limits, dropFormat };
    });
    return {
      answer,
      state: () => exchange.state(),
      abort() {
        aborted = true;
        exchange.abort();
      },
    };
  }

  /** The JSON of a request that someone else is to send. */
  encode(messages: readonly Message[], outputCap: number | null, enforce: boolean): string {
    const format = this.#formats?.choose(messages, enforce) ?? null;
    return bodyText(this.#encoder(learned.get(this.#name) ?? NO_QUIRKS, format)(messages, outputCap));
  }

  /** Reads what came of a request that `encode` made. */
  read(messages: readonly Message[], outputCap: number | null, enforce: boolean, result: BatchResult): Answer {
    const quirks = learned.get(this.#name) ?? NO_QUIRKS;
    const format = this.#formats?.choose(messages, enforce) ?? null;
    const reader = this.#wire.reader();
    const { draft } = reader;
    let failure: Failure | null;
    if ("unanswered" in result) failure = { code: "batch_unanswered", message: result.unanswered, retry: result.retry };
    else
      failure =
        result.status >= 300 ? httpFailure(result.status, {}, result.body, Date.now()) : readWhole(reader, result.body);
    reader.end();
    const { chars } = this.#encoder(quirks, format)(messages, outputCap);
    const sentChars = chars - surplusChars(messages, resultShower(this.#name, quirks));
    return {
      by: this.#name,
      draft,
      failure,
      sentChars,
      ...this.#learn(draft, failure, messages, outputCap, quirks, format),
    };
  }

  /** Corrects a whole reply by what was asked for, and learns from a rejection. */
  #learn(
    draft: Draft,
    failure: Failure | null,
    messages: readonly Message[],
    outputCap: number | null,
    quirks: Quirks,
    format: Format | null,
    cacheKey: string | null = null,
  ): Pick<Answer, "adapted" | "dropFormat"> {
    if (!failure) this.#wire.review?.(draft, this.#target, outputCap);
    if (!failure && !format) this.#formats?.answered(messages);
    const bodyOf = (using: Quirks): Body => this.#body(messages, outputCap, using, format, cacheKey);
    let adapted = failure?.code === "bad_request" && this.#adapt(failure, messages, bodyOf, quirks);
    const formats = format && this.#formats;
    const blame = failure && blameOf(failure);
    if (blame) adapted ||= this.#dropImages(messages, quirks, blame);
    if (failure && formats) adapted ||= formats.failed(messages, format, failure);
    // Some servers say only that the content must be text.
    if (failure?.code === "bad_request") adapted ||= this.#dropImages(messages, quirks, "unknown");
    return { adapted, dropFormat: formats ? (last: Failure) => formats.drop(messages, last) : undefined };
  }

  #body(
    messages: readonly Message[],
    cap: number | null,
    quirks: Quirks,
    format: Format | null,
    cacheKey: string | null,
  ): Body {
    const body = this.#encoder(quirks, format)(messages, cap);
    return cacheKey === null || this.#cacheHeader || quirks.has("no_cache_key") ? body : withCacheKey(body, cacheKey);
  }

  /** Leaves tools' images out of the next request: the latest turn's, or else all. */
  #dropImages(messages: readonly Message[], quirks: Quirks, blame: "all" | "some" | "unknown"): boolean {
    const show = resultShower(this.#name, quirks);
    // The images of earlier turns have been taken, unless the server says otherwise.
    const recent = messages.slice(messages.findLastIndex(({ type }) => type === "reply"));
    const latest = resultsWithImages(recent, show);
    const suspects = latest.length > 0 || blame === "unknown" ? latest : resultsWithImages(messages, show);
    if (suspects.length === 0) return false;
    if (blame === "all") this.#remember([NO_IMAGES]);
    else withhold(suspects, this.#name);
    forgetEncoding(messages);
    return true;
  }

  #remember(cure: readonly string[]): void {
    if (learned.size >= MAX_LEARNED_MODELS) learned.clear();
    learned.set(this.#name, new Set([...(learned.get(this.#name) ?? []), ...cure]));
  }

  #encoder(quirks: Quirks, format: Format | null): Encode {
    const known = this.#encoders.get(format);
    if (known?.quirks === quirks) return known.encode;
    const prefix = format?.tools === "omitted" ? { ...this.#prefix, tools: [] } : this.#prefix;
    const encode = this.#wire.encoder(this.#target, prefix, quirks, this.#name, format);
    this.#encoders.set(format, { quirks, encode });
    return encode;
  }

  /** Learns a change, beyond the `quirks` that a request was made with, that would cure its rejection. */
  #adapt(failure: Failure, messages: readonly Message[], bodyOf: (quirks: Quirks) => Body, quirks: Quirks): boolean {
    const words = failure.message.slice(0, TELLING_CHARS);
    if (dropRefusedState(words, messages, this.#name)) {
      forgetEncoding(messages);
      return true;
    }
    const body = bodyText(bodyOf(quirks));
    const listed = this.#wire.quirks.find(
      ([name, rejection, sent]) => !quirks.has(name) && rejection.test(words) && sent.test(body),
    );
    const cure = listed ? [listed[0]] : effortQuirks(this.#target, quirks, failure.words ?? words);
    // A field that the user set stays as it is, and the same request would get the same answer.
    if (cure.length === 0 || bodyText(bodyOf(new Set([...quirks, ...cure]))) === body) return false;
    this.#remember(cure);
    return true;
  }
}

/** The advice comes first, so that cutting a long message keeps it. */
function withKeyAdvice(failure: Failure, key: string): Failure {
  const advice = ALL_VENDORS.find(({ keyAdvice }) => keyAdvice && key.startsWith(keyAdvice.prefix))?.keyAdvice?.advice;
  return advice && KEY_REFUSALS.includes(failure.code)
    ? { ...failure, message: `${advice} ${failure.message}` }
    : failure;
}
