// A child can come upon an image at any turn, so one that its model or server won't take must not end it. The request
// is sent again with a note in the image's place.
import { digestOf } from "../protocol/digest.js";
import type { ToolStep } from "../protocol/transcript.js";
import type { Failure } from "./failures.js";
import { TELLING_CHARS } from "./refusals.js";
import { IMAGE_TOKENS, type Message, type Quirks } from "./wire.js";

/** The quirk of a model that takes no images at all. */
export const NO_IMAGES = "no_images";

const WITHHELD = "\n[Not shown: this model or its server does not take it. If that matters, say so in your answer.]";
const NAMES_IMAGES = /image|vision|multi.?modal|mmproj/i;
const TAKES_NONE =
  /(not|n't) support (image|vision|multi.?modal)(s|.?url|.?inputs?|\W*$|\.)|(image|vision|multi.?modal)(s|.?url| inputs?)? (is|are) (not|only) supported|support image input|not a (multi.?modal|vision) model|unknown variant \W?image_url/i;
/** OpenRouter answers with 404, and llama.cpp with 500. */
const REJECTIONS = ["bad_request", "not_found", "server_error"];
const MAX_REFUSED = 10_000;
const CHARS_PER_TOKEN = 4;

/** The results whose images this thread has seen a model turn down. */
const refused = new Set<string>();

/** What the model that `by` names is sent of a result. */
export type ShowResult = (result: ToolStep) => { text: string; images: readonly string[] };

export function resultShower(by: string, quirks: Quirks): ShowResult {
  return (result) => {
    const { text, images = [] } = result;
    const withheld = images.length > 0 && (quirks.has(NO_IMAGES) || refused.has(nameOf(result, by)));
    return withheld ? { text: text + WITHHELD, images: [] } : { text, images };
  };
}

/** The results whose images go in a request. */
export function resultsWithImages(messages: readonly Message[], show: ShowResult): ToolStep[] {
  const found: ToolStep[] = [];
  // Every request comes through here, and `flatMap` takes several times as long as a loop.
  for (const message of messages) {
    if (message.type !== "results") continue;
    for (const result of message.results) if (result.images && show(result).images.length > 0) found.push(result);
  }
  return found;
}

/** What a failure says of images: that the model takes none, that one was at fault, or nothing. */
export function blameOf({ code, words, message }: Failure): "all" | "some" | null {
  const said = (words ?? message).slice(0, TELLING_CHARS);
  if (!REJECTIONS.includes(code) || !NAMES_IMAGES.test(said)) return null;
  return TAKES_NONE.test(said) ? "all" : "some";
}

export function withhold(results: readonly ToolStep[], by: string): void {
  if (refused.size >= MAX_REFUSED) refused.clear();
  for (const result of results) refused.add(nameOf(result, by));
}

/** By how much a request's size overstates its tokens, as images count by their pixels and not by their base64. */
export function surplusChars(messages: readonly Message[], show: ShowResult): number {
  let chars = 0;
  for (const { images = [] } of resultsWithImages(messages, show)) {
    for (const image of images) chars += image.length - IMAGE_TOKENS * CHARS_PER_TOKEN;
  }
  return chars;
}

/** By content, as a child that goes on from its stored steps has new objects for them. */
function nameOf({ callId, text }: ToolStep, by: string): string {
  return digestOf(`${by} ${callId} ${text}`);
}
