import type { Row } from "../../../protocol/feed.js";
import { lane, timeAxis } from "../../charts/bars.js";
import { compact, dollars, duration, figure } from "../../charts/figures.js";
import { type Content, html, type Markup } from "../../charts/markup.js";
import { MARKS, ROW_PX, STATES } from "../shapes.js";
import { stateOf } from "../totals.js";
import { clicked, element, fillIn, paint, typedIn } from "./dom.js";
import { type Filter, type Line, linesOf } from "./lines.js";
import type { Place } from "./place.js";
import type { Tree } from "./tree.js";

const SPARE_ROWS = 8;
const MAX_CELLS = 4;
const REPEATED_CHARS = 12;

type Go = (change: Partial<Place>, how: "step" | "move") => void;

/** The children on their timeline. Only the rows in view are in the document. */
export class List {
  readonly #view = element("list");
  readonly #go: Go;
  /** Children whose own are hidden. A new filter opens them all, so that no match is out of sight. */
  readonly #folded = new Set<string>();
  #tree: Tree | null = null;
  #filter: Filter = { show: "", cause: "", find: "" };
  /** The child whose panel is open, and the one that the keyboard is on. */
  #selected = "";
  #active = "";
  #lines: Line[] = [];
  /** The tree's version that `#lines` was made from, or -1. */
  #version = -1;

  constructor(go: Go) {
    this.#go = go;
    this.#view.addEventListener("scroll", () => this.#drawRows());
    new ResizeObserver(() => this.#drawRows()).observe(this.#view);
    this.#view.addEventListener("keydown", (event) => this.#press(event));
    this.#view.addEventListener("click", (event) => {
      const [fold, child] = [clicked(event, "fold"), clicked(event, "child")];
      if (fold !== null) this.#fold(fold, !this.#folded.has(fold));
      else if (child !== null) go({ child }, "step");
    });
    element("filters").addEventListener("click", (event) => {
      const show = clicked(event, "show");
      if (show !== null) go({ show: show === "all" ? "" : show, cause: "" }, "step");
    });
    element("search").addEventListener("input", () => go({ find: typedIn("search") }, "move"));
  }

  show(tree: Tree | null, { child, show, cause, find }: Place): void {
    const old = this.#filter;
    if (tree !== this.#tree || show !== old.show || cause !== old.cause || find !== old.find) {
      [this.#tree, this.#filter, this.#version] = [tree, { show, cause, find }, -1];
      this.#folded.clear();
      this.#view.scrollTop = 0;
    }
    fillIn("search", find);
    element("children").hidden = tree === null;
    this.#draw();
    const selected = tree?.rows.has(child) ? child : "";
    if (selected !== this.#selected && selected !== "") this.#moveTo(selected);
    this.#selected = selected;
    this.#drawRows();
  }

  #fold(id: string, folded: boolean): void {
    this.#folded[folded ? "add" : "delete"](id);
    this.#version = -1;
    this.#draw();
    this.#drawRows();
  }

  #moveTo(id: string): void {
    this.#active = id;
    const at = this.#lines.findIndex(({ row }) => row.id === id);
    const { scrollTop, clientHeight } = this.#view;
    if (at >= 0) this.#view.scrollTop = Math.min(at * ROW_PX, Math.max(scrollTop, (at + 1) * ROW_PX - clientHeight));
  }

  #press(event: KeyboardEvent): void {
    if (event.altKey || event.metaKey) return;
    const at = this.#lines.findIndex(({ row }) => row.id === this.#active);
    const [page, last] = [Math.floor(this.#view.clientHeight / ROW_PX), this.#lines.length - 1];
    const moves: Record<string, number> = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + page,
      PageUp: at - page,
      Home: 0,
      End: last,
    };
    const to = moves[event.key];
    const line = this.#lines[Math.max(0, Math.min(last, to ?? at))];
    if (!line) return;
    const child = line.row.id;
    if (to !== undefined) {
      this.#moveTo(child);
      this.#go({ child }, "move");
    } else if (event.key === "Enter" || event.key === " ") this.#go({ child }, "step");
    else if (event.key === "ArrowLeft" || event.key === "ArrowRight") this.#fold(child, event.key === "ArrowLeft");
    else return;
    event.preventDefault();
  }

  #draw(): void {
    const tree = this.#tree;
    if (!tree) return;
    paint(element("filters"), filterButtons(tree, this.#filter));
    const figures = ["Tokens", "Cost", "Time"].map(figureCell);
    const columns = tree.totals.hasColumns ? html`<span class="cells">Columns</span>` : "";
    element("children").classList.toggle("with-columns", tree.totals.hasColumns);
    paint(
      element("columns"),
      html`<span>Task</span>${columns}<span>Status</span><span class="wide">Route</span>${figures}${timeAxis(tree.period)}`,
    );
    if (this.#version === tree.version) return;
    const { lines, matches } = linesOf(tree, this.#filter, this.#folded);
    [this.#lines, this.#version] = [lines, tree.version];
    const isFiltered = Object.values(this.#filter).some((value) => value !== "");
    const count =
      matches === 0 ? "No child matches." : matches === 1 ? "1 child matches." : `${figure(matches)} children match.`;
    paint(element("matches"), isFiltered ? count : "");
    this.#view.hidden = lines.length === 0;
    element("extent").style.height = `${lines.length * ROW_PX}px`;
  }

  #drawRows(): void {
    const tree = this.#tree;
    if (!tree) return;
    const first = Math.max(0, Math.floor(this.#view.scrollTop / ROW_PX) - SPARE_ROWS);
    const shown = this.#lines.slice(first, first + Math.ceil(this.#view.clientHeight / ROW_PX) + 2 * SPARE_ROWS);
    element("rows").style.transform = `translateY(${first * ROW_PX}px)`;
    paint(
      element("rows"),
      shown.map((line) => lineOf(tree, line, this.#selected, this.#active)),
    );
    if (shown.some(({ row }) => row.id === this.#active))
      this.#view.setAttribute("aria-activedescendant", this.#active);
    else this.#view.removeAttribute("aria-activedescendant");
  }
}

function filterButtons({ totals }: Tree, { show, cause }: Filter): Content {
  const chosen = show || (cause === "" ? "all" : "");
  const button = (name: string, count: number, dot: Content = ""): Content =>
    count > 0 || name === chosen
      ? html`<button id="only-${name}" data-show="${name}" aria-pressed="${String(name === chosen)}">${dot}${name} <span class="soft">${figure(count)}</span></button>`
      : "";
  return [
    button("all", totals.children),
    STATES.map((state) => button(state, totals.states[state] ?? 0, html`<i class="dot ${state}"></i> `)),
    MARKS.map((mark) => button(mark, totals[mark])),
    cause === "" ? "" : html`<button data-cause="${cause}" aria-pressed="true"><bdi>${cause}</bdi> ✕</button>`,
  ];
}

/** The first figure is the last to go as the page narrows. */
function figureCell(text: string, at: number): Markup {
  return html`<span class="number ${at === 0 ? "wide" : "widest"}">${text}</span>`;
}

/** A value that the goal shows already is left out. */
function columnsCell({ columns, goal }: Row): Markup {
  const title = columns.map(([name, value]) => `${name}: ${value}`).join("\n");
  const others = columns.filter(
    ([, value]) => value.length < REPEATED_CHARS || !goal.includes(value.slice(0, REPEATED_CHARS)),
  );
  const cells = others.slice(0, MAX_CELLS).map(([, value]) => html`<bdi class="clip">${value}</bdi>`);
  return html`<span class="cells" title="${title}">${cells}</span>`;
}

function lineOf(tree: Tree, { row, depth, open }: Line, selected: string, active: string): Markup {
  const state = stateOf(row, tree.run);
  const span = tree.spanOf(row);
  const tokens = row.input + row.output;
  const indent = Array.from({ length: depth }, () => html`<i></i>`);
  const fold =
    open === undefined
      ? html`<span class="fold"></span>`
      : html`<span class="fold" data-fold="${row.id}" aria-hidden="true">${open ? "▾" : "▸"}</span>`;
  const tags = [row.userId, row.stage].map((text) => (text === null ? "" : html`<bdi class="tag clip">${text}</bdi>`));
  const expanded = open === undefined ? "" : html` aria-expanded="${String(open)}"`;
  const figures = [
    tokens > 0 ? compact(tokens) : "",
    row.cost ? dollars(row.cost) : "",
    span ? duration(span.to - span.from) : "",
  ].map(figureCell);
  const route = [row.escalated ? "↑" : "", row.label, row.model].filter(Boolean).join(" ");
  return html`<div class="row${row.id === active ? " active" : ""}" id="${row.id}" data-child="${row.id}" role="treeitem" aria-level="${depth + 1}" aria-selected="${String(row.id === selected)}"${expanded}>
<span class="goal">${indent}${fold}<span class="index">${row.task}</span>${tags}<bdi class="text clip" title="${row.goal}">${row.goal}</bdi></span>${tree.totals.hasColumns ? columnsCell(row) : ""}
<span title="${row.code ?? ""}"><i class="dot ${state}"></i> ${row.reused ? "reused" : state}</span>
<span class="wide clip soft" title="${row.escalated ? "Escalated to this model" : ""}">${route}</span>${figures}${lane(tree.period, state, span)}</div>`;
}
