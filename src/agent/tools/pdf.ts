import { statSync } from "node:fs";
import pLimit from "p-limit";
import { Piscina } from "piscina";
import { messageOf } from "../../protocol/errors.js";
import { packageFile } from "../../protocol/package-files.js";
import { plural } from "../../protocol/text.js";
import type { PdfJob, PdfText } from "./pdf-thread.js";
import { MAX_KEY_CHARS } from "./text-file.js";
import type { ToolContext } from "./tool.js";

const MAX_PDF_BYTES = 100_000_000;
const MAX_PAGES = 50;
const MAX_CHARS = 100_000;
const MAX_MS = 30_000;
const MAX_HEAP_MB = 512;
const MAX_THREADS = 2;
const IDLE_MS = 5_000;
const THREAD_FILE = packageFile("dist/agent/tools/pdf-thread.js");

const pool = new Piscina<PdfJob, PdfText>({
  filename: THREAD_FILE,
  minThreads: 0,
  maxThreads: MAX_THREADS,
  idleTimeout: IDLE_MS,
  atomics: "disabled",
  recordTiming: false,
  resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  // The host's own flags can keep a thread from starting, and Node aborts if one is ended while it requires an ES module.
  execArgv: ["--no-experimental-require-module"],
});
// An idle thread that dies takes no read with it.
pool.on("error", () => {});
/** Reads wait here and not in the pool, so that the wait is no part of their time. */
const inTurn = pLimit(MAX_THREADS);

/** The text of some pages of a PDF, from page `first`, and how to get the rest. */
export async function readPdf(
  { real, path }: { real: string; path: string },
  { first, limit }: { first: number; limit: number },
  { signal, redact }: Pick<ToolContext, "signal" | "redact">,
  maxMs = MAX_MS,
): Promise<string> {
  if (statSync(real).size > MAX_PDF_BYTES)
    throw new Error(`"${path}" is a PDF of over ${MAX_PDF_BYTES} bytes. Split it.`);
  const job = { real, first, maxPages: Math.min(limit, MAX_PAGES), maxChars: MAX_CHARS + MAX_KEY_CHARS };
  const read = await inTurn(() => extract(job, signal, maxMs));
  if ("fault" in read) throw new Error(`The PDF "${path}" could not be read (${read.fault}). Say so in your answer.`);
  const { total, pages } = read;
  if (first > total)
    throw new Error(`That is past the end: the PDF has ${plural(total, "page")}. Use a smaller offset.`);

  let text = "";
  let next = first;
  for (const page of pages.map(redact)) {
    if (next > first && text.length + page.length > MAX_CHARS) break;
    const body = page.length > MAX_CHARS ? `${page.slice(0, MAX_CHARS)}\n[The rest of this page is cut.]` : page.trim();
    text += `[Page ${next++} of ${total}]\n${body || "[No text could be taken from this page. It may be a scan.]"}\n`;
  }
  return next > total ? text : `${text}[For the rest, use offset ${next}.]`;
}

async function extract(job: PdfJob, stopped: AbortSignal, maxMs: number): Promise<PdfText> {
  stopped.throwIfAborted();
  const ending = new AbortController();
  const end = (): void => ending.abort();
  const timer = setTimeout(end, maxMs);
  stopped.addEventListener("abort", end);
  try {
    return await pool.run(job, { signal: ending.signal });
  } catch (error) {
    stopped.throwIfAborted();
    return {
      fault: ending.signal.aborted ? `it took over ${maxMs / 1000} s; a smaller limit may help` : messageOf(error),
    };
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener("abort", end);
  }
}
