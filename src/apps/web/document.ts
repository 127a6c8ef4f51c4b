import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { packageFile } from "../../protocol/package-files.js";
import { html, Markup } from "../charts/markup.js";
import { STYLE } from "../charts/style.js";
import type { Snapshot } from "./shapes.js";
import { PAGE_STYLE } from "./style.js";

/**
 * The page as one file, and the Content-Security-Policy that lets its own script and style run and nothing else. With a
 * snapshot it fetches nothing. Without one it holds no data, and asks the server that it came from.
 */
export function documentOf(snapshot?: Snapshot): { text: string; policy: string } {
  // The build bundles browser/ into this file.
  const script = readFileSync(packageFile("dist/apps/web/browser.js"), "utf8");
  const style = `${STYLE}${PAGE_STYLE}`;
  const hash = (text: string): string => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    `connect-src ${snapshot ? "'none'" : "'self'"}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const data = snapshot
    ? html`<script type="application/json" id="snapshot">${new Markup(scriptJson(snapshot))}</script>`
    : "";
  const text = html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<title>Retinue</title>
<style>${new Markup(style)}</style>
</head>
<body class="${snapshot ? "report" : "live"}">
<button id="skip">Skip to the children</button>
<nav aria-label="Delegations"><p class="brand">${new Markup(ICON)}Retinue</p><div id="runs"></div></nav>
<main id="main">
<p id="notice" role="status"></p>
<form id="sign-in" class="card" hidden><div id="why-locked" role="status"></div>
<input id="token" type="password" aria-label="Token" autocomplete="off" required><button>Open</button></form>
<div id="summary"></div>
<section id="workers" class="card" tabindex="0" aria-label="Workers" hidden></section>
<section id="children" class="card" hidden>
<div class="tools"><div id="filters" role="group" aria-label="Show only"></div><input id="search" type="search" placeholder="Find an id, a column or a goal" aria-label="Find"></div>
<p id="matches" class="note" role="status"></p>
<div id="columns" class="row" aria-hidden="true"></div>
<div id="list" role="tree" aria-label="Children" tabindex="0"><div id="extent"><div id="rows"></div></div></div>
</section>
</main>
<aside id="child" aria-label="Child" hidden><header id="child-header"></header>
<div id="transcript" role="region" aria-label="Transcript" tabindex="0"></div></aside>
<dialog id="confirm" aria-labelledby="question"></dialog>
<noscript>This page needs JavaScript.</noscript>
${data}<script type="module">${new Markup(script)}</script>
</body>
</html>
`;
  return { text: text.toString(), policy };
}

/** JSON that no text inside it can end the element of. */
export function scriptJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

const ICON =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="6" fill="#4f46e5"/><path d="M6 7h8M9 12h9M12 17h4" stroke="#fff" stroke-width="2.6" stroke-linecap="round"/></svg>';
