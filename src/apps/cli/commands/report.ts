import { writeFileSync } from "node:fs";
import { type Runs, withRuns } from "../../../engine/api/runs.js";
import { messageOf, RetinueError } from "../../../protocol/errors.js";
import { documentOf } from "../../web/document.js";
import { snapshotOf } from "../../web/snapshot.js";
import { nextSteps } from "../display/next-steps.js";
import type { HomeFlag } from "../grammar/flags.js";
import { withTarget } from "../home.js";
import { note, print, warn } from "../output.js";

const MAX_MATCHES_SHOWN = 5;

export async function report(given: string | undefined, flags: HomeFlag & { out?: string }): Promise<void> {
  // So that a slip of the shell's completion can't replace a task file.
  if (flags.out !== undefined && !/^-$|\.html?$/i.test(flags.out)) {
    throw new RetinueError("bad_usage", "--out takes a name that ends in .html, or - for standard output.");
  }
  const id = given && (await withRuns(flags.home, warn, (runs) => wholeId(runs, given)));
  const snapshot = await withTarget(flags, id, ({ record }, runs) =>
    snapshotOf(runs, record.root, (run) => nextSteps(run, flags)),
  );
  const { text } = documentOf(snapshot);
  const path = flags.out ?? `${snapshot.changes.run.id}.html`;
  if (path === "-") process.stdout.write(text);
  else {
    try {
      // Transcripts hold whatever children read, so it is as private as the store.
      writeFileSync(path, text, { mode: 0o600 });
    } catch (error) {
      throw new RetinueError("bad_usage", `${path} can't be written (${messageOf(error)}). Choose another with --out.`);
    }
    print(path);
  }
  if (snapshot.cut) note(snapshot.cut);
}

/** Completes a part of a delegation's id. Any other text is left as it is. */
function wholeId(runs: Runs | null, given: string): string {
  if (!runs || runs.find(given)) return given;
  const matches = runs.idsLike(given, MAX_MATCHES_SHOWN);
  if (matches.length <= 1) return matches[0] ?? given;
  throw new RetinueError("bad_usage", `Several delegations match, such as ${matches.join(", ")}. Give more of the id.`);
}
