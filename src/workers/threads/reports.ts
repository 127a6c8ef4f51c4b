// How children's reports cross from a thread to the host. JSON crosses faster than many small objects, and most of its
// cost is in the names of fields. So the reports that every turn makes go as rows, and all others as they are.
import type { ChildReport, TurnNews } from "../../protocol/child.js";
import type { Tokens } from "../../protocol/entry.js";
import type { PermitRequest, Receipt } from "../../protocol/permit.js";
import type { StepFacts } from "../../protocol/transcript.js";

type Report = ChildReport | { type: "secret"; value: string };
export type FromThread = [id: string, report: Report];

/** Makes the compiler ask for a new field here, even an optional one. */
type EveryField<Shape> = Record<keyof Shape, unknown>;

/** Times are whole microseconds, which are as exact as an event gives them, and quicker to write than fractions. */
type Row =
  | [kind: "ask", deployment: number, delayMs: number, inputTokens: number, cutAt: number, begun: boolean]
  | [kind: "receipt", tokens: Tokens, costUsd: number | null]
  | [kind: "tool", tool: string, failed: boolean]
  | [
      kind: "turn",
      tokens: Tokens,
      costUsd: number | null,
      tools: string[],
      finish: string,
      queuedUs: number,
      firstTokenUs: number,
      durationUs: number,
      responseId: string | null,
      responseModel: string | null,
      reasoningTokens: number | null,
      cacheWriteTokens: number | null,
    ];

/** Steps are JSON already, so they go beside the rest, unescaped. */
export function packReports(batch: FromThread[]): string[] {
  const texts: string[] = [];
  const packed = batch.map(([id, report]) => {
    if (report.type === "step") {
      texts.push(report.json);
      report.json = "";
    }
    return [id, rowOf(report) ?? report];
  });
  texts.push(JSON.stringify(packed));
  return texts;
}

export function unpackReports(texts: string[]): FromThread[] {
  const packed: [id: string, report: Row | Report][] = JSON.parse(texts.at(-1) ?? "[]");
  let at = 0;
  return packed.map((pair) => {
    const report = Array.isArray(pair[1]) ? reportOf(pair[1]) : pair[1];
    if (report.type === "step") report.json = texts[at++] ?? "";
    return [pair[0], report];
  });
}

/** Undefined for a report that no row holds whole. */
function rowOf(report: Report): Row | undefined {
  if (report.type === "ask") {
    const { deployment, delayMs, inputTokens, cutAt, begun, prefix } = report.ask;
    return prefix ? undefined : ["ask", deployment, delayMs, inputTokens, cutAt, begun];
  }
  if (report.type === "receipt") {
    const { failure, tokens, costUsd, limits } = report.receipt;
    return failure || limits ? undefined : ["receipt", tokens, costUsd];
  }
  if (report.type !== "step") return undefined;
  const { facts, news } = report;
  if (facts.type === "tool" && news?.type === "tool") return ["tool", news.tool, news.failed];
  if (facts.type !== "reply" || news?.type !== "turn") return undefined;
  return [
    "turn",
    news.tokens,
    facts.costUsd ?? null,
    news.tools,
    news.finish,
    Math.round(news.queuedMs * 1e3),
    Math.round(news.firstTokenMs * 1e3),
    Math.round(news.durationMs * 1e3),
    news.responseId ?? null,
    news.responseModel ?? null,
    news.reasoningTokens ?? null,
    news.cacheWriteTokens ?? null,
  ];
}

/** By index, as taking a list apart by pattern runs an iterator. */
function reportOf(row: Row): Report {
  switch (row[0]) {
    case "ask": {
      const ask = {
        deployment: row[1],
        delayMs: row[2],
        inputTokens: row[3],
        cutAt: row[4],
        begun: row[5],
        prefix: undefined,
      };
      return { type: "ask", ask: ask satisfies EveryField<PermitRequest> };
    }
    case "receipt": {
      const receipt = { failure: null, tokens: row[1], costUsd: row[2], limits: undefined };
      return { type: "receipt", receipt: receipt satisfies EveryField<Receipt> };
    }
    case "tool":
      return { type: "step", json: "", facts: { type: "tool" }, news: { type: "tool", tool: row[1], failed: row[2] } };
    case "turn": {
      const tokens = row[1];
      const news: TurnNews = {
        type: "turn",
        tokens,
        tools: row[3],
        finish: row[4],
        queuedMs: row[5] / 1e3,
        firstTokenMs: row[6] / 1e3,
        durationMs: row[7] / 1e3,
        responseId: row[8] ?? undefined,
        responseModel: row[9] ?? undefined,
        reasoningTokens: row[10] ?? undefined,
        cacheWriteTokens: row[11] ?? undefined,
      };
      const facts: StepFacts = { type: "reply", input: tokens.input, output: tokens.output, costUsd: row[2] };
      return { type: "step", json: "", facts, news };
    }
  }
}
