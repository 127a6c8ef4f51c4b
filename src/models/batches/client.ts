import { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { isObject, type JsonObject, parseJson } from "../../protocol/json.js";
import { excerpt } from "../../protocol/text.js";
import { type Failure, httpFailure, networkFailure, notAModelApi } from "../failures.js";

/** For the headers, once the request has been sent, and between two pieces of the body. */
const SILENCE_MS = 300_000;
/** Of one JSON body, or one line of results. */
const MAX_JSON_CHARS = 16_000_000;
const MAX_ERROR_CHARS = 64_000;

export class BatchApiError extends Error {
  readonly failure: Failure;
  /** 0 when no response came. */
  readonly status: number;

  constructor(failure: Failure, status: number) {
    super(failure.message);
    this.failure = failure;
    this.status = status;
  }
}

/** A body that is too large to hold. */
export interface Upload {
  type: string;
  bytes: number;
  pieces: Iterable<Buffer>;
}

/** Calls one endpoint's batch API, on a connection of its own each time, as calls are far apart. */
export class Client {
  readonly #url: URL;
  readonly #base: string;
  readonly #headers: Record<string, string>;
  readonly #signal: AbortSignal;

  /** `base` is the path that all calls begin with. */
  constructor(url: URL, base: string, headers: Record<string, string>, signal: AbortSignal) {
    this.#url = url;
    this.#base = base;
    this.#headers = { "user-agent": "retinue", ...headers };
    this.#signal = signal;
  }

  /** Resolves only with an object that passes `isRight`, as a server without this API may answer 200 to anything. */
  async json(
    method: string,
    path: string,
    isRight: (body: JsonObject) => boolean,
    body?: object | Upload,
  ): Promise<JsonObject> {
    let text = "";
    for await (const piece of this.#call(method, path, body)) {
      text += piece;
      if (text.length > MAX_JSON_CHARS) break;
    }
    const value = parseJson(text);
    if (isObject(value) && isRight(value)) return value;
    throw new BatchApiError(notAModelApi(excerpt(text, 200)), 200);
  }

  /** The lines of a JSON Lines body. One that is not a JSON object, or is too long, is left out. */
  async *lines(path: string): AsyncGenerator<JsonObject> {
    let rest: string | null = "";
    let isEmpty = true;
    const framing = { isKnown: true };
    for await (const piece of this.#call("GET", path, undefined, framing)) {
      isEmpty &&= piece === "";
      const parts = piece.split("\n");
      for (const [at, part] of parts.entries()) {
        rest = rest === null || rest.length > MAX_JSON_CHARS ? null : rest + part;
        if (at === parts.length - 1) break;
        const value = parseJson(rest ?? "");
        rest = "";
        if (isObject(value)) yield value;
      }
    }
    const last = parseJson(rest ?? "");
    if (isObject(last)) yield last;
    else if (!framing.isKnown && (isEmpty || rest !== "")) {
      throw new BatchApiError(networkFailure(new Error("the results broke off"), this.#url.origin), 0);
    }
  }

  /** `framing` is told whether the body marks its own end. If not, one that is cut ends like one that is whole. */
  async *#call(
    method: string,
    path: string,
    given: object | Upload | undefined,
    framing = { isKnown: true },
  ): AsyncGenerator<string> {
    const { origin, search } = this.#url;
    // Loaded here, as the host thread has no other use for an HTTP client, and loading one slows every start.
    const { newConnection } = await import("../connections.js");
    const { client } = newConnection(origin);
    const upload = given && isUpload(given) ? given : undefined;
    const headers = {
      ...this.#headers,
      ...(given && { "content-type": upload?.type ?? "application/json" }),
      ...(upload && { "content-length": String(upload.bytes) }),
    };
    try {
      const response = await client.request({
        origin,
        method,
        path: this.#base + path + (path.includes("?") ? search.replace("?", "&") : search),
        headers,
        body: upload ? Readable.from(upload.pieces, { objectMode: false }) : given && JSON.stringify(given),
        signal: this.#signal,
        headersTimeout: SILENCE_MS,
        bodyTimeout: SILENCE_MS,
      });
      framing.isKnown = "content-length" in response.headers || "transfer-encoding" in response.headers;
      const decoder = new StringDecoder("utf8");
      let error = "";
      for await (const chunk of response.body) {
        if (response.statusCode < 300) yield decoder.write(chunk);
        else error += decoder.write(chunk);
        if (error.length > MAX_ERROR_CHARS) break;
      }
      if (response.statusCode < 300) return;
      throw new BatchApiError(
        httpFailure(response.statusCode, response.headers, error, Date.now()),
        response.statusCode,
      );
    } catch (error) {
      if (error instanceof BatchApiError || !(error instanceof Error) || this.#signal.aborted) throw error;
      throw new BatchApiError(networkFailure(error, origin), 0);
    } finally {
      client.destroy(null, () => {});
    }
  }
}

export function hasId({ id }: JsonObject): boolean {
  return typeof id === "string" && id !== "";
}

export function isList({ data }: JsonObject): boolean {
  return Array.isArray(data);
}

function isUpload(body: object): body is Upload {
  return "pieces" in body;
}
