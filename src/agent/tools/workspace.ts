import { readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import { codeOf } from "../../protocol/errors.js";
import type { ToolContext } from "./tool.js";

const MAX_PATH_CHARS = 4_096;
const MAX_LINKS_FOLLOWED = 40;
/** Any name that starts with `.env`, but for a file that is a template, such as `.env.example`. */
export const ENV_NAME = /(?:^|[\\/])\.env(?![^\\/]*[._-](?:example|sample|template|tmpl|dist)$)/i;

type Boundary = Pick<ToolContext, "workspace" | "closedPaths">;

/**
 * The real path that `path` names, with no link left in it. Nothing need exist there yet.
 * Throws when it is outside the workspace or closed, in words that don't depend on what exists.
 */
export function confine(path: string, boundary: Boundary): string {
  if (path.length > MAX_PATH_CHARS || path.includes("\0")) {
    throw new Error(`That is not a path. Use at most ${MAX_PATH_CHARS} characters, none of them NUL.`);
  }
  const { workspace } = boundary;
  const given = resolve(workspace, path);
  const real = realPathOf(given, boundary);
  if (real === null || !isWithin(workspace, real)) {
    throw new Error(`"${path}" is outside the workspace. Use a path inside it, relative to its root.`);
  }
  if (!isOpen(real, boundary) || (given !== real && ENV_NAME.test(relative(workspace, given)))) {
    throw new Error(`"${path}" is closed: .env files and the Retinue home can hold keys. Go on without it.`);
  }
  return real;
}

/** A real path inside the workspace, as tools name it: from the workspace, and `/`-separated. */
export function pathWithin(workspace: string, real: string): string {
  return real.slice(workspace.endsWith(sep) ? workspace.length : workspace.length + 1).replaceAll(sep, "/");
}

/** Whether tools may touch this real path. */
export function isOpen(real: string, { workspace, closedPaths }: Boundary): boolean {
  return (
    isWithin(workspace, real) &&
    !ENV_NAME.test(real.slice(workspace.length)) &&
    !closedPaths.some((closed) => isWithin(closed, real))
  );
}

/** Puts a system error in terms of the path as the model gave it. */
export function explain(error: unknown, path: string): Error {
  const code = codeOf(error);
  switch (code) {
    case "ENOENT":
    case "ENOTDIR":
      return new Error(`"${path}" does not exist. Use list_files to see what does.`);
    case "EACCES":
    case "EPERM":
      return new Error(`Permission to open "${path}" is denied. Go on without it.`);
    case "EMFILE":
    case "ENFILE":
      return new Error(`"${path}" could not be opened, as too many files are open. Try again.`);
    default:
      return new Error(`"${path}" could not be opened (${code || "unknown cause"}). Check the path with list_files.`);
  }
}

export function isWithin(folder: string, path: string): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep))
  );
}

function realPathOf(path: string, boundary: Boundary): string | null {
  try {
    return realpathSync.native(path);
  } catch {
    return followLinks(path, boundary);
  }
}

/**
 * Where a path that doesn't resolve would lead, or null for a loop of links that leaves the open part of the workspace.
 * Without this, a link out would be "missing" or "outside" according to whether its target exists.
 */
function followLinks(path: string, boundary: Boundary): string | null {
  let real = parse(path).root;
  const ahead = path.slice(real.length).split(sep).reverse();
  const links: string[] = [];
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    real = join(real, name);
    const target = targetOf(real);
    if (target === null) continue;
    if (links.push(real) > MAX_LINKS_FOLLOWED) {
      if (!links.every((link) => isOpen(link, boundary))) return null;
      throw new Error("That path is a loop of links. Use the path of a real file or folder.");
    }
    const { root } = parse(target);
    real = isAbsolute(target) ? root : dirname(real);
    ahead.push(...target.slice(root.length).split(sep).reverse());
  }
  return real;
}

function targetOf(path: string): string | null {
  try {
    return readlinkSync(path);
  } catch {
    return null;
  }
}
