import {
  type ErrorCode,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  parseAllDocuments,
  Scalar,
  type YAMLMap,
} from "yaml";
import { hidesStructure, NO_BREAK_FIX, pasteFault } from "../../config/pasted.js";
import { excerpt } from "../../protocol/text.js";
import { LIMITS, MIB } from "./limits.js";
import type { Lines } from "./lines.js";
import { checkDepth, type Field, FileFault, type Node, quoted, type ScalarNode, type Sink } from "./node.js";

const MAX_CAUSE_CHARS = 160;
const QUOTE_IT = "If this is text, put it in quotes.";
const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_DQ_ESCAPE: "Write \\ as \\\\, or use single quotes.",
  RESOURCE_EXHAUSTION: "Nest values less deeply.",
  TAG_RESOLVE_FAILED: `Remove the tag. ${QUOTE_IT}`,
};
const USUAL_FIX = 'Check the indentation, and put quotes around text that holds ": " or starts with a symbol.';

const PIECE_CHARS = 16_384;

/** A list at the top is parsed a few items at a time, so it can be of any length. Anything else is parsed whole. */
export async function readYaml(lines: Lines, sink: Sink): Promise<void> {
  const anchors: Anchors = new Map();
  let inList: boolean | undefined;
  let text = "";
  let before = 0;
  let count = 0;
  for await (const line of lines) {
    const startsItem = /^-( |$)/.test(line);
    if (startsItem && inList && text.length >= PIECE_CHARS) {
      for (const node of yamlDocuments(text, before, anchors)) sink.document(node);
      if (sink.isFull) return;
      [text, before] = ["", count];
    }
    if (/^---\s*$/.test(line)) inList = undefined;
    else if (!/^\s*(#|$)/.test(line)) inList = /^\s/.test(line) ? (inList ?? false) : startsItem && inList !== false;
    text += `${line}\n`;
    count++;
    if (text.length > LIMITS.maxYamlChars) throw tooLarge(`${LIMITS.maxYamlChars / MIB} MiB`);
  }
  for (const node of yamlDocuments(text, before, anchors)) sink.document(node);
}

/** `before` is the number of lines above the text. */
export function yamlDocuments(text: string, before = 0, anchors: Anchors = new Map()): Node[] {
  checkTokens(text);
  const lines = new LineCounter();
  const lineAt = (offset: number) => before + lines.linePos(offset).line;
  const parsed = parseAllDocuments(text, {
    lineCounter: lines,
    prettyErrors: false,
    // Only JSON's types, whatever version the file declares.
    schema: "core",
    resolveKnownTags: false,
    stringKeys: true,
    // Repeats are found later, for every format, in linear time.
    uniqueKeys: false,
  });
  const converter = new Converter(text, lineAt, anchors);
  const nodes: Node[] = [];
  for (const { errors, warnings, contents } of parsed) {
    // An unknown tag is only a warning, but it would drop the first word of `goal: !important fix`.
    const error = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
    if (error) {
      const cause = error.code === "NON_STRING_KEY" ? "a field name is not text" : error.message;
      const line = lineAt(error.pos[0]);
      const pasted = pasteFault(text, line - before);
      if (pasted) throw new FileFault(before + pasted.line, `Not valid YAML. ${pasted.fix}`);
      const fix = FIXES[error.code] ?? USUAL_FIX;
      throw new FileFault(line, `Not valid YAML: ${excerpt(cause, MAX_CAUSE_CHARS)}. ${fix}`);
    }
    const node = converter.convert(contents, 1, 0);
    if (node.kind !== "scalar") nodes.push(node);
    else if (node.value !== null) {
      // YAML would fold all the lines of a text file into one goal.
      throw new FileFault(
        node.line,
        'This is plain text, not tasks in JSON Lines, JSON or YAML. Start each goal\'s line with "- ", or use --format text.',
      );
    }
  }
  return nodes;
}

function tooLarge(limit: string): FileFault {
  return new FileFault(undefined, `The file is over the limit of ${limit} for YAML. Use JSON Lines, or split it.`);
}

function checkTokens(text: string): void {
  // A character makes at most two.
  if (text.length * 2 < LIMITS.maxYamlTokens) return;
  let tokens = 0;
  for (const _token of new Lexer().lex(text)) {
    if (++tokens > LIMITS.maxYamlTokens) throw tooLarge(`${LIMITS.maxYamlTokens} tokens`);
  }
}

interface Size {
  values: number;
  chars: number;
}

type Anchors = Map<string, { node: Node; size: Size }>;

/** For one piece of a file, which may hold all its tasks. */
const MAX_EXPANDED: Size = { values: 10 * LIMITS.maxValues, chars: 4 * LIMITS.maxTextChars };

/**
 * Bounds aliases by the size that they expand to. The parser's own guard counts their uses, which would refuse a
 * hundred tasks that share one schema.
 */
class Converter {
  readonly #text: string;
  readonly #lineAt: (offset: number) => number;
  readonly #anchors: Anchors;
  readonly #size: Size = { values: 0, chars: 0 };

  constructor(text: string, lineAt: (offset: number) => number, anchors: Anchors) {
    this.#anchors = anchors;
    this.#text = text;
    this.#lineAt = lineAt;
  }

  convert(from: ParsedNode | null, parentLine: number, depth: number): Node {
    if (from === null) return { kind: "scalar", line: parentLine, value: null };
    const line = this.#lineAt(from.range[0]);
    checkDepth(depth, line);
    if (isAlias(from)) {
      const anchor = this.#anchors.get(from.source);
      if (!anchor) {
        throw new FileFault(
          line,
          `The alias ${quoted(`*${from.source}`)} names no anchor that ends above it. ${QUOTE_IT}`,
        );
      }
      this.#grow(anchor.size, line);
      return { ...anchor.node, line };
    }
    const { values, chars } = this.#size;
    this.#grow({ values: 1, chars: isScalar(from) ? from.source.length : 0 }, line);
    let node: Node;
    if (isMap(from)) node = { kind: "object", line, fields: this.#fields(from, line, depth + 1) };
    else if (isSeq(from)) node = { kind: "list", line, items: from.items.map((i) => this.convert(i, line, depth + 1)) };
    else node = this.#scalar(from, line);
    if (from.anchor) {
      const size = { values: this.#size.values - values, chars: this.#size.chars - chars };
      this.#anchors.set(from.anchor, { node, size });
    }
    return node;
  }

  #scalar({ value, source, type, tag, range }: Scalar.Parsed, line: number): ScalarNode {
    const node: ScalarNode = { kind: "scalar", line, value: value === null ? null : source };
    if (typeof value === "number" || typeof value === "boolean") {
      node.value = value;
      node.source = source;
      node.guessed = tag === undefined;
    }
    if (type !== Scalar.PLAIN) return node;
    if (hidesStructure(source)) throw new FileFault(line, `${quoted(source)} is read as one text. ${NO_BREAK_FIX}`);
    node.cutOff = /^ (#[^\s#].*)/.exec(this.#text.slice(range[1], range[2]))?.[1];
    return node;
  }

  /** A field of the object itself wins over one that `<<` merges in, and an earlier merge over a later. */
  #fields(map: YAMLMap.Parsed, mapLine: number, depth: number): Field[] {
    const own: Field[] = [];
    const merged: Node[] = [];
    for (const pair of map.items) {
      const key = this.convert(pair.key, mapLine, depth);
      const node = this.convert(pair.value, key.line, depth);
      const name = key.kind === "scalar" ? String(key.value ?? "") : "";
      if (name === "<<" && isScalar(pair.key) && pair.key.type === Scalar.PLAIN) merged.push(node);
      else own.push({ name, line: key.line, node });
    }
    if (merged.length === 0) return own;
    const names = new Set(own.map(({ name }) => name));
    for (const node of merged.flatMap((each) => (each.kind === "list" ? each.items : [each]))) {
      if (node.kind !== "object") throw new FileFault(node.line, '"<<" merges only objects. Give it the alias of one.');
      for (const field of node.fields) if (!names.has(field.name)) own.push(field);
      for (const field of node.fields) names.add(field.name);
    }
    return own;
  }

  #grow({ values, chars }: Size, line: number): void {
    this.#size.values += values;
    this.#size.chars += chars;
    if (this.#size.values > MAX_EXPANDED.values || this.#size.chars > MAX_EXPANDED.chars) {
      const limit = `${MAX_EXPANDED.values} values or ${MAX_EXPANDED.chars / MIB} MiB`;
      throw new FileFault(line, `Aliases expand the file past ${limit}. Use fewer, or split the file.`);
    }
  }
}
