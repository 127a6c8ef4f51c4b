import morphdom from "morphdom";
import { type Content, html } from "../../charts/markup.js";

const painted = new WeakMap<Element, string>();

export function element(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found;
}

export function typedIn(id: string): string {
  const input = element(id);
  return input instanceof HTMLInputElement ? input.value.trim() : "";
}

/** The only way that content gets on the page, so text is always escaped. Focus, selected text and what the user has opened stay as they are. */
export function paint(target: HTMLElement, content: Content): void {
  const source = html`<div>${content}</div>`.toString();
  if (painted.get(target) === source) return;
  painted.set(target, source);
  morphdom(target, source, { childrenOnly: true, onBeforeElUpdated: keepDisclosure });
}

function keepDisclosure(old: HTMLElement, next: HTMLElement): boolean {
  if (old instanceof HTMLDetailsElement) next.toggleAttribute("open", old.open);
  return true;
}

/** The `data-` attribute of that name, on the element that was clicked or the nearest one around it. */
export function clicked({ target }: Event, name: string): string | null {
  return target instanceof Element ? (target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? null) : null;
}

/** Leaves the box alone if it holds that text already, but for the spaces that the user is typing around it. */
export function fillIn(id: string, text: string): void {
  const input = element(id);
  if (input instanceof HTMLInputElement && input.value.trim() !== text) input.value = text;
}
