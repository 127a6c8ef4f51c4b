// Every request carries the whole conversation. Encoding it again each time would cost the square of its length, so
// the earlier turns of a long one are kept as bytes, and those same bytes are sent again.
import type { Body, Message } from "./wire.js";

/** A conversation is kept as bytes only once this much of it is not, so that a short one costs no memory. */
const MIN_BLOCK_CHARS = 16_384;
/** A smaller block is joined to the next, as each block takes a write of its own. */
const FULL_BLOCK_BYTES = 262_144;
/** A longer end becomes bytes at once. As text, it would be held twice more until its request is answered. */
const MAX_TAIL_CHARS = 65_536;

/**
 * A protocol's items for a part of a conversation, which begins at its start or at a reply with tool calls. The result
 * must depend on nothing but the arguments, and is never empty. `isEnd` says that no message follows.
 */
export type EncodeItems = (messages: readonly Message[], isEnd: boolean) => readonly object[];

interface Encoded {
  encode: EncodeItems;
  /** The messages that are in `blocks`. One that changes must be replaced by another object. */
  messages: Message[];
  blocks: Buffer[];
  chars: number;
  /** How much was left out of the blocks at the last request. */
  restChars: number;
}

const conversations = new WeakMap<readonly Message[], Encoded>();

/** `head` is the request's JSON up to where the conversation's items go, which is the end of its last field. */
export function bodyOf(head: string, messages: readonly Message[], encode: EncodeItems): Body {
  const known = conversations.get(messages);
  const holds = known?.encode === encode && isStartOf(known.messages, messages);
  const encoded = holds ? known : { encode, messages: [], blocks: [], chars: 0, restChars: 0 };
  if (encoded.restChars >= MIN_BLOCK_CHARS) extend(encoded, messages);
  const rest = JSON.stringify(encode(messages.slice(encoded.messages.length), true));
  encoded.restChars = rest.length;
  if (known || rest.length >= MIN_BLOCK_CHARS) conversations.set(messages, encoded);
  const chars = head.length + encoded.chars + rest.length;
  if (rest.length <= MAX_TAIL_CHARS) return { head, blocks: encoded.blocks, tail: `${rest.slice(1)}}`, chars };
  return { head, blocks: [...encoded.blocks, Buffer.from(rest).subarray(1)], tail: "}", chars };
}

/** For when the same messages are to be encoded in another way from now on. */
export function forgetEncoding(messages: readonly Message[]): void {
  conversations.delete(messages);
}

export function bodyText({ head, blocks, tail }: Body): string {
  return head + blocks.join("") + tail;
}

function isStartOf(start: readonly Message[], messages: readonly Message[]): boolean {
  const next = messages[start.length];
  const partsThere = start.length === 0 || (next !== undefined && opensRound(next, start.length, messages));
  return partsThere && start.every((message, at) => message === messages[at]);
}

/** Adds all that comes before the latest round of tool calls. */
function extend(encoded: Encoded, messages: readonly Message[]): void {
  const end = messages.findLastIndex(opensRound);
  const added = messages.slice(encoded.messages.length, Math.max(0, end));
  if (added.length === 0) return;
  const text = `${JSON.stringify(encoded.encode(added, false)).slice(1, -1)},`;
  const last = encoded.blocks.at(-1);
  const bytes = Buffer.from(text);
  // A new list, as a request may still be reading the old one.
  encoded.blocks =
    last && last.length < FULL_BLOCK_BYTES
      ? [...encoded.blocks.slice(0, -1), Buffer.concat([last, bytes])]
      : [...encoded.blocks, bytes];
  encoded.messages.push(...added);
  encoded.chars += text.length;
}

/** After a reply without calls, a protocol may join the two replies into one item. */
function opensRound(message: Message, at: number, messages: readonly Message[]): boolean {
  return message.type === "reply" && message.calls.length > 0 && messages[at - 1]?.type !== "reply";
}
