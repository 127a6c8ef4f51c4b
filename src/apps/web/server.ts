import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type Server } from "@modelcontextprotocol/server";
import type { Engine } from "../../engine/engine.js";
import { codeOf, problemOf, RetinueError } from "../../protocol/errors.js";
import { apiOf } from "./api.js";
import { documentOf } from "./document.js";
import { FleetMonitor } from "./fleet-monitor.js";
import { checkSize, checkSource, checkToken, MAX_BODY_BYTES } from "./guard.js";
import { metricsOf } from "./metrics.js";
import type { Advise } from "./overview.js";

const HOST = "127.0.0.1";
const MAX_CONNECTIONS = 1_024;
/** For a request to arrive whole. An answer can take as long as it needs. */
const REQUEST_TIMEOUT_MS = 60_000;
const STATUS: Record<string, number> = { bad_input: 400, unknown_id: 404, no_answer: 504 };

export interface WebOptions {
  /** 0 takes any that is free. */
  port: number;
  token: string;
  mcp: () => Server;
  advise: Advise;
}

/** Serves MCP, metrics and the live page on loopback. */
export async function startWeb(engine: Engine, { port, token, mcp, advise }: WebOptions) {
  const page = documentOf();
  const { cluster } = engine.config();
  const fleet = cluster && new FleetMonitor(cluster);
  const api = apiOf(engine.runs, fleet, advise);
  const metrics = metricsOf(engine);
  const limits = { maxRequestBodySize: MAX_BODY_BYTES };
  const handler = createMcpHandler(mcp, limits);
  const serveMcp = toNodeHandler(handler, limits);
  const headers = Object.entries({
    "content-security-policy": `${page.policy}; frame-ancestors 'none'`,
    "cache-control": "no-store",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
  });

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    for (const [name, value] of headers) response.setHeader(name, value);
    const { method = "", url: path = "" } = request;
    // A browser can't send a token for the page itself, which is why the page holds no data.
    const isPage = method === "GET" && path === "/";
    const refusal = checkSource(request) ?? (isPage ? undefined : checkToken(request, token)) ?? checkSize(request);
    if (refusal) {
      if (refusal.status === 401) response.setHeader("www-authenticate", "Bearer");
      return sendJson(response, refusal.status, { error: refusal.error });
    }
    if (isPage) return send(response, 200, "text/html; charset=utf-8", page.text);
    const url = new URL(`http://${HOST}${path.startsWith("/") ? path : "/"}`);
    if (url.pathname === "/mcp") return serveMcp(request, response);
    if (method === "GET" && url.pathname === "/metrics") {
      return send(response, 200, metrics.contentType, await metrics.metrics());
    }
    const data = await api(method, url);
    if (data !== undefined) return sendJson(response, 200, data);
    sendJson(response, 404, { error: "There is no such route. Use /, /mcp or /metrics." });
  }

  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    answer(request, response).catch((error: unknown) => {
      const { code, message } = problemOf(error);
      if (response.headersSent) response.destroy();
      else sendJson(response, STATUS[code] ?? 500, { error: message });
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, HOST), "listening").catch((error: unknown) => {
    if (!["EADDRINUSE", "EACCES"].includes(codeOf(error))) throw error;
    throw new RetinueError("bad_usage", `Port ${port} can't be used (${codeOf(error)}). Pick another with --port.`);
  });
  const address = server.address();
  return {
    url: `http://${HOST}:${typeof address === "object" ? address?.port : port}`,
    /** Call it after the engine's `close` has begun, or the calls that it cuts off are stopped and not suspended. */
    async close(): Promise<void> {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      fleet?.close();
      await Promise.all([closed, handler.close()]);
    },
  };
}

function send(response: ServerResponse, status: number, type: string, body: string): void {
  response.writeHead(status, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
}

function sendJson(response: ServerResponse, status: number, data: unknown): void {
  send(response, status, "application/json", JSON.stringify(data));
}
