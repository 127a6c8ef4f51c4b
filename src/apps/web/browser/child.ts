import type { Row } from "../../../protocol/feed.js";
import { dollars, duration, figure } from "../../charts/figures.js";
import { type Content, html } from "../../charts/markup.js";
import { facts } from "../../charts/page.js";
import type { Block, Transcript } from "../shapes.js";
import { stateOf } from "../totals.js";
import { element, paint } from "./dom.js";
import type { Source } from "./source.js";
import type { Tree } from "./tree.js";

const MAX_BLOCKS = 2_000;
/** Within this of the end counts as at the end, as a zoomed page scrolls by fractions. */
const END_PX = 8;

/** A tool's call holds its result. */
type Paired = Block & { result?: Block };

/** The child that is open, and as much of its transcript as has been read. */
export class OpenChild {
  readonly id: string;
  #page: Transcript | undefined;
  #blocks: Paired[] = [];
  #isCut = false;
  /** Undefined until it has been drawn. A child that had ended by then is read from its start. */
  #wasRunning: boolean | undefined;

  constructor(id: string) {
    this.id = id;
  }

  /** Reads one more page, and says whether another waits. */
  async read(source: Source): Promise<boolean> {
    this.#page = await source.transcript(this.id, this.#page?.next);
    for (const block of this.#page.blocks) {
      const isResult = block.callId !== undefined && block.kind !== "call";
      const call = isResult && this.#blocks.findLast(({ kind, callId }) => kind === "call" && callId === block.callId);
      if (call && !call.result) call.result = block;
      else this.#blocks.push({ ...block });
    }
    this.#isCut ||= this.#blocks.length > MAX_BLOCKS;
    this.#blocks = this.#blocks.slice(-MAX_BLOCKS);
    return this.#page.more;
  }

  /** A running child's transcript is followed, unless the user has scrolled away from its end. */
  draw(tree: Tree, action: Content): void {
    const row = tree.rows.get(this.id);
    if (!row) return;
    const state = stateOf(row, tree.run);
    const view = element("transcript");
    const isNew = this.#wasRunning === undefined;
    const isAtEnd = isNew || view.scrollHeight - view.scrollTop - view.clientHeight < END_PX;
    this.#wasRunning ||= tree.isRunning(this.id);
    paint(
      element("child-header"),
      html`<div><h2 class="clip">${row.userId === null ? "" : html`<bdi>${row.userId}</bdi> · `}${this.id}</h2></div><span class="pill ${state}">${state}</span>${action}<button data-close="" aria-label="Close">✕</button>`,
    );
    paint(view, this.#body(tree, row));
    if (this.#wasRunning && isAtEnd) view.scrollTop = view.scrollHeight;
    else if (isNew) view.scrollTop = 0;
  }

  #body(tree: Tree, row: Row): Content {
    const span = tree.spanOf(row);
    const { facts: route = [], error = null } = this.#page ?? {};
    const all: Transcript["facts"] = [
      ["Stage", row.stage ?? ""],
      ["Route", [row.label, row.provider, row.model].filter(Boolean).join(" · ")],
      ...route,
      ["Tokens", `${figure(row.input)} in, ${figure(row.output)} out`],
      ["Requests", figure(row.requests)],
      ["Cost", row.cost === null ? "" : dollars(row.cost)],
      ["Time", span ? `${duration(span.to - span.from)}, from ${duration(span.from)} in` : ""],
    ];
    const show = ({ kind, title, text, at, result }: Paired): Content => {
      const time = at === null ? "" : html`<time>${duration(tree.elapsedAt(at))}</time>`;
      // These two scroll, so the keyboard must reach them.
      const focus = kind === "call" || kind === "result" ? html` tabindex="0"` : "";
      return html`<div class="block ${kind}"><h3><bdi>${title}</bdi>${time}</h3>${text && html`<pre${focus}>${text}</pre>`}${result ? show(result) : ""}</div>`;
    };
    return [
      facts(all.filter(([, value]) => value !== "")),
      error === null ? "" : show({ kind: "problem", title: row.code ?? "Error", text: error, at: null }),
      this.#isCut ? html`<p class="note">The start is left out. <code>retinue log ${this.id}</code> has it.</p>` : "",
      this.#blocks.map(show),
    ];
  }
}
