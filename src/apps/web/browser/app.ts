import type { Run } from "../../../protocol/feed.js";
import { figure } from "../../charts/figures.js";
import type { FleetView, Snapshot } from "../shapes.js";
import { OpenChild } from "./child.js";
import { clicked, element, paint, typedIn } from "./dom.js";
import { List } from "./list.js";
import { Address, type Place } from "./place.js";
import { runList, WELCOME } from "./runs.js";
import { explain, Refused, type Source } from "./source.js";
import { Stops } from "./stops.js";
import { summary } from "./summary.js";
import { keepToken, whyLocked } from "./token.js";
import { MAX_ROWS, Tree } from "./tree.js";
import { workerList } from "./workers.js";

const POLL_MS = 500;
/** Where a child's panel covers the page. The style has the same width. */
const NARROW = matchMedia("(max-width: 900px)");

/** Keeps the page up with its source. One round of requests is out at a time, so each answer follows the last. */
export class App {
  readonly #source: Source;
  readonly #snapshot: Snapshot | undefined;
  readonly #address = new Address(keepToken, () => this.#moved());
  readonly #list = new List((change, how) => this.#go(change, how));
  readonly #stops: Stops;
  #runs: Run[] | null = null;
  #fleet: FleetView | null = null;
  #tree: Tree | null = null;
  #child: OpenChild | null = null;
  /** Why the last round failed. */
  #trouble = "";
  #locked = false;
  #tokenWasTyped = false;
  /** Whether the last round left pages unread. */
  #isBehind = false;
  #drawnAt = 0;
  #woken = false;
  #endWait = (): void => {};

  constructor(source: Source, snapshot?: Snapshot) {
    this.#source = source;
    this.#snapshot = snapshot;
    this.#stops = new Stops(source, () => this.#moved());
    document.addEventListener("visibilitychange", () => this.#wake());
    // Another tab has been given a token.
    addEventListener("storage", () => this.#wake());
    NARROW.addEventListener("change", () => this.#draw());
    document.addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && !this.#stops.isAsking) this.#go({ child: "" }, "step");
    });
    document.addEventListener("click", (event) => {
      const cause = clicked(event, "cause");
      if (cause !== null) this.#showCause(cause);
      if (clicked(event, "close") !== null) this.#go({ child: "" }, "step");
    });
    element("skip").addEventListener("click", () => element("search").focus());
    element("sign-in").addEventListener("submit", (event) => {
      event.preventDefault();
      keepToken(typedIn("token"));
      this.#tokenWasTyped = true;
      this.#wake();
    });
  }

  /** Runs for as long as the page is open. It rests while the page is hidden or has no token. */
  async run(): Promise<never> {
    for (;;) {
      this.#woken = false;
      this.#isBehind = await this.#read().catch((error: unknown) => this.#failed(error));
      if (!this.#isBehind || performance.now() - this.#drawnAt > POLL_MS) this.#draw();
      if (this.#isBehind || this.#woken) continue;
      await new Promise<void>((resolve) => {
        this.#endWait = resolve;
        if (!this.#snapshot && !this.#locked && !document.hidden) setTimeout(resolve, POLL_MS);
      });
    }
  }

  #wake(): void {
    this.#woken = true;
    this.#endWait();
  }

  /** A `step` is one that the back button undoes. A `move`, as by an arrow key or in the search box, is not. */
  #go(change: Partial<Place>, how: "step" | "move"): void {
    if (how === "step") this.#address.push(change);
    else if (change.child === undefined || !NARROW.matches) this.#address.replace(change);
    this.#moved();
  }

  #showCause(code: string): void {
    this.#go({ cause: code === this.#address.place.cause ? "" : code, show: "", find: "" }, "step");
    element("children").scrollIntoView({ block: "nearest" });
  }

  #moved(): void {
    this.#draw();
    this.#wake();
  }

  /** Drops what was read for another place. */
  #followAddress(): void {
    const { run, child } = this.#address.place;
    if (run !== this.#tree?.run.id) this.#tree = null;
    if (!this.#tree?.rows.has(child)) this.#child = null;
    else if (child !== this.#child?.id) this.#child = new OpenChild(child);
  }

  /** Whether more is waiting to be read. */
  async #read(): Promise<boolean> {
    if (!this.#isBehind)
      [this.#runs, this.#fleet = null] = await Promise.all([this.#source.runs(), this.#source.fleet?.()]);
    // The page opens on the newest run, and stays there until the user chooses another.
    const newest = this.#runs?.[0]?.id;
    if (newest && (this.#snapshot || this.#address.place.run === "")) this.#address.replace({ run: newest });
    this.#followAddress();
    const { run } = this.#address.place;
    let more = false;
    if (run !== "") {
      const tree = this.#tree;
      const update = await this.#source.changes(run, tree?.cursor ?? "");
      if (tree) tree.apply(update);
      this.#tree = tree ?? new Tree(update, this.#snapshot?.totals);
      this.#followAddress();
      more = (await this.#child?.read(this.#source)) === true || update.more;
    }
    if (this.#trouble !== "") this.#stops.error = "";
    [this.#trouble, this.#locked, this.#tokenWasTyped] = ["", false, false];
    return more;
  }

  #failed(error: unknown): false {
    const status = error instanceof Refused ? error.status : 0;
    this.#locked = status === 401;
    if (this.#locked) this.#runs = null;
    if (status !== 404) this.#fleet = null;
    if (this.#locked || status === 404) this.#tree = null;
    this.#trouble = this.#locked ? "" : explain(error);
    return false;
  }

  #draw(): void {
    this.#followAddress();
    const [tree, stops, { place }] = [this.#tree, this.#stops, this.#address];
    stops.follow(tree);
    const overflow = tree?.overflows ? `The list and the totals cover the first ${figure(MAX_ROWS)} children.` : "";
    paint(element("notice"), stops.error || this.#trouble || overflow || (this.#snapshot?.cut ?? ""));
    element("sign-in").hidden = !this.#locked;
    if (this.#locked) paint(element("why-locked"), whyLocked(this.#tokenWasTyped));
    paint(element("runs"), runList(this.#runs ?? [], tree?.run));
    const view = {
      action: tree ? stops.button(tree.run.id) : "",
      cause: place.cause,
      isReport: Boolean(this.#snapshot),
    };
    paint(element("summary"), tree ? summary(tree, view) : this.#runs?.length === 0 ? WELCOME : "");
    element("workers").hidden = !this.#fleet;
    paint(element("workers"), this.#fleet ? workerList(this.#fleet) : "");
    element("skip").hidden = !tree;
    this.#list.show(tree, place);
    this.#drawChild();
    const { run } = tree ?? {};
    document.title = run ? `${run.counts.completed}/${run.tasks} ${run.status} · Retinue` : "Retinue";
    this.#drawnAt = performance.now();
  }

  /** The keyboard's focus goes into a panel that covers the page, and back to the list when the panel closes. */
  #drawChild(): void {
    const [panel, child] = [element("child"), this.#child];
    const hadFocus = panel.contains(document.activeElement);
    const covers = child !== null && NARROW.matches;
    panel.hidden = child === null;
    for (const part of document.querySelectorAll<HTMLElement>("#skip, nav, main")) part.inert = covers;
    if (this.#tree) child?.draw(this.#tree, this.#stops.button(child.id));
    if (covers && !hadFocus && !this.#stops.isAsking) element("transcript").focus();
    else if (hadFocus && !child) element("list").focus();
  }
}
