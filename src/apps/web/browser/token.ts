// The server's token. The browser keeps it for this address, so that every tab has it.
import { type Content, html } from "../../charts/markup.js";

const KEY = "retinue-token";

export function token(): string {
  return localStorage.getItem(KEY) ?? "";
}

export function keepToken(given: string): void {
  localStorage.setItem(KEY, given.replace(/^.*#token=/, ""));
}

/** Why the server refuses the page. `wasTyped` says that the user has just given the token. */
export function whyLocked(wasTyped: boolean): Content {
  const how = html`Open the link that <code>retinue serve</code> printed when it last started, or paste that link here.`;
  if (token() === "") return html`<h1>This server wants its token</h1><p class="note">${how}</p>`;
  if (wasTyped) return html`<h1>That is not this server's token</h1><p class="note">${how}</p>`;
  return html`<h1>The server no longer takes this token</h1>
<p class="note">It makes a new one each time it starts. ${how} To keep one token, set <code>RETINUE_TOKEN</code>.</p>`;
}
