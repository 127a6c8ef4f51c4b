import { createRequire } from "node:module";
import { packageFile } from "./package-files.js";

export const { version: VERSION }: { version: string } = createRequire(import.meta.url)(packageFile("package.json"));
