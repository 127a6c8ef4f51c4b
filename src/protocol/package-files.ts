// This code runs from src/protocol, dist/protocol or dist/bundle, which all lie two folders below the package's root.
import { fileURLToPath } from "node:url";

/** The folder that holds all of the code that is running. */
export const CODE_FOLDER = fileURLToPath(new URL("..", import.meta.url));

/** The full path of a file of this package. Threads and processes run built files, even when the source starts them. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
