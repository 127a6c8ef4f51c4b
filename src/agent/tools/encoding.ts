import { isAscii, isUtf8 } from "node:buffer";
import { StringDecoder } from "node:string_decoder";

/** A file's encoding is judged from the first piece of this size that is not ASCII. */
export const CHUNK_BYTES = 128 * 1024;
/** What stands for bytes that are no text. */
const REPLACEMENT = "\ufffd";
const REPLACEMENT_BYTES = Buffer.from(REPLACEMENT);
/** The bytes 0x80 to 0x9f, where Windows-1252 differs from Latin-1. Some versions of `TextDecoder` get them wrong. */
const WINDOWS_BLOCK = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/**
 * Windows-1252 has a character for every byte, so a file in any encoding that we don't know survives it.
 * `damaged` is UTF-8 with some stray bytes.
 */
export type Encoding = "utf8" | "damaged" | "utf16le" | "windows-1252";

/** What a read says of a file first. */
export const ENCODING_NOTES: Record<Encoding, string> = {
  utf8: "",
  damaged: `[Not valid UTF-8: stray bytes are shown as ${REPLACEMENT}. An edit of the text around them keeps them.]\n`,
  utf16le: "[Not UTF-8, but UTF-16. Edits and writes keep that.]\n",
  "windows-1252":
    "[Not UTF-8: shown as Windows-1252 (Latin-1), which edits and writes keep. If it looks garbled, it is in another encoding: add only ASCII.]\n",
};

/** Only with its byte-order mark. UTF-32 has the same one, and two NULs after it. */
export function isUtf16(start: Buffer): boolean {
  return start[0] === 0xff && start[1] === 0xfe && !(start[2] === 0 && start[3] === 0);
}

/** Turns a file's pieces, each of `CHUNK_BYTES` but the last, into its text. */
export class Decoder {
  /** As far as the pieces so far show. */
  encoding: Encoding = "utf8";
  #unicode = new StringDecoder("utf8");
  #begun = false;
  #judged = false;

  write(piece: Buffer): string {
    if (!this.#judged && !isAscii(piece)) {
      this.#judged = true;
      if (!this.#begun && isUtf16(piece)) [this.encoding, this.#unicode] = ["utf16le", new StringDecoder("utf16le")];
      else if (!isMostlyUtf8(piece)) this.encoding = "windows-1252";
    }
    this.#begun = true;
    if (this.encoding === "windows-1252") {
      return piece
        .toString("latin1")
        .replace(/[\x80-\x9f]/g, (char) => WINDOWS_BLOCK.charAt(char.charCodeAt(0) - 0x80));
    }
    const text = this.#unicode.write(piece);
    if (this.encoding === "utf8" && text.includes(REPLACEMENT) && !piece.includes(REPLACEMENT_BYTES)) {
      this.encoding = "damaged";
    }
    return text;
  }

  end(): string {
    const rest = this.#unicode.end();
    if (rest !== "" && this.encoding === "utf8") this.encoding = "damaged";
    return rest;
  }
}

export function decode(bytes: Buffer): { text: string; encoding: Encoding } {
  if (isUtf8(bytes)) return { text: bytes.toString(), encoding: "utf8" };
  const decoder = new Decoder();
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) text += decoder.write(bytes.subarray(at, at + CHUNK_BYTES));
  text += decoder.end();
  return { text, encoding: decoder.encoding === "utf8" ? "damaged" : decoder.encoding };
}

/** Throws what the model is to read, if the file at `path` can't hold the text. */
export function encode(text: string, encoding: Encoding, path: string): Buffer {
  if (encoding === "damaged" && text.includes(REPLACEMENT)) {
    throw new Error(
      `Not written: ${REPLACEMENT} stands for bytes in "${path}" that are not UTF-8, which this would destroy. Use edit_file on the text around them.`,
    );
  }
  if (encoding !== "windows-1252") return Buffer.from(text, encoding === "utf16le" ? encoding : "utf8");
  const narrow = text.replace(/[\u0100-\u{10ffff}]/gu, (char) => {
    const at = WINDOWS_BLOCK.indexOf(char);
    if (at >= 0) return String.fromCharCode(0x80 + at);
    throw new Error(`Not written: "${path}" is not UTF-8, and Windows-1252 has no "${char}". Use other characters.`);
  });
  return Buffer.from(narrow, "latin1");
}

function isMostlyUtf8(piece: Buffer): boolean {
  if (isUtf8(piece)) return true;
  // A full piece may end in the middle of a character.
  const text = piece.length < CHUNK_BYTES ? piece.toString() : new StringDecoder("utf8").write(piece);
  let lead = 0;
  for (const [char] of text.matchAll(/[\x80-\uffff]/g)) lead += char === REPLACEMENT ? -1 : 1;
  return lead >= 0;
}
