import type { Snapshot } from "../shapes.js";
import { App } from "./app.js";
import { fileSource, serverSource } from "./source.js";

const data = document.getElementById("snapshot")?.textContent;
const snapshot: Snapshot | undefined = data ? JSON.parse(data) : undefined;
void new App(snapshot ? fileSource(snapshot) : serverSource(), snapshot).run();
