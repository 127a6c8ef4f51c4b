import { figure } from "../../charts/figures.js";
import { type Content, html } from "../../charts/markup.js";
import { clicked, element, paint } from "./dom.js";
import { explain, type Source } from "./source.js";
import type { Tree } from "./tree.js";

/** Stops a run or a child once the user has confirmed it by name, and says how that is going. */
export class Stops {
  /** Why the last stop did not go through, for as long as that matters. */
  error = "";
  readonly #source: Source;
  readonly #changed: () => void;
  readonly #dialog = document.querySelector("dialog");
  /** The ids that are being asked about, that are being stopped, and that `error` is about. */
  #asked = "";
  readonly #stopping = new Set<string>();
  #failed = "";
  /** Tells one run, and each resume of it, from the others. */
  #stretch = "";
  #tree: Tree | null = null;

  constructor(source: Source, changed: () => void) {
    this.#source = source;
    this.#changed = changed;
    document.addEventListener("click", (event) => {
      const [id, answer] = [clicked(event, "stop"), clicked(event, "answer")];
      if (id !== null) this.#ask(id);
      if (answer !== null) this.#dialog?.close();
      if (answer === "stop") void this.#stop(this.#asked);
    });
  }

  get isAsking(): boolean {
    return this.#dialog?.open ?? false;
  }

  /** Forgets what concerns work that is no longer in view, or no longer running. */
  follow(tree: Tree | null): void {
    const stretch = `${tree?.run.id} ${tree?.run.pauses.at(-1)}`;
    const isOver = (id: string): boolean => stretch !== this.#stretch || !tree?.isRunning(id);
    for (const id of this.#stopping) if (isOver(id)) this.#stopping.delete(id);
    if (isOver(this.#failed)) this.error = "";
    if (isOver(this.#asked)) this.#dialog?.close();
    [this.#tree, this.#stretch] = [tree, stretch];
  }

  button(id: string): Content {
    if (!this.#source.stop || !this.#tree?.isRunning(id)) return "";
    // Not `disabled`, which would take the keyboard's focus away.
    return this.#stopping.has(id)
      ? html`<button class="stop" aria-disabled="true">Stopping…</button>`
      : html`<button class="stop" data-stop="${id}">Stop</button>`;
  }

  #ask(id: string): void {
    if (!this.#tree) return;
    const { run, rows, left } = this.#tree;
    const child = rows.get(id);
    const effect = child
      ? "The other tasks go on."
      : `This interrupts the ${figure(left)} of its ${figure(run.tasks)} tasks that have not ended.`;
    this.#asked = id;
    paint(
      element("confirm"),
      html`<h2 id="question">Stop <bdi>${(child ?? run).goal || id}</bdi>?</h2>
<p><code>${id}</code></p><p>${effect} What is done is kept, and the rest can be resumed.</p>
<div class="buttons"><button data-answer="keep" autofocus>Keep running</button><button class="stop" data-answer="stop">Stop ${child ? "this child" : "this run"}</button></div>`,
    );
    this.#dialog?.showModal();
  }

  async #stop(id: string): Promise<void> {
    this.#stopping.add(id);
    this.error = "";
    this.#changed();
    try {
      const answer = await this.#source.stop?.(id);
      if (!answer?.stopped) this.#stopping.delete(id);
    } catch (error) {
      this.#stopping.delete(id);
      [this.#failed, this.error] = [id, `${id} was not stopped. ${explain(error)}`];
    }
    this.#changed();
  }
}
