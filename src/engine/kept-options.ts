import { isDeepStrictEqual } from "node:util";
import { type CallSettings, isMasked, storedSettings } from "../config/call-options.js";
import type { Config } from "../config/config.js";
import { DelegationError } from "../protocol/errors.js";
import { defined } from "../protocol/json.js";
import type { Secrets } from "../protocol/secrets.js";
import type { DelegationRecord } from "../store/records.js";

const MAX_REMEMBERED_CALLS = 1_000;

/** A call's options, with those of the config's that a resume must keep as they were, whatever the config says by then. */
export function optionsToKeep(given: CallSettings, { delegation }: Config): CallSettings {
  const { accept, escalateTo, reuse } = delegation;
  return {
    ...given,
    ...(Object.keys(accept).length > 0 && { accept }),
    ...(escalateTo.length > 0 && { escalateTo }),
    ...(reuse && { reuse }),
  };
}

/** A warning for each option of a resume that differs from one which the call can't change. */
export function passedOver({ id, plan }: DelegationRecord, given: CallSettings): string[] {
  const { isolation } = plan.settings;
  const fixed = [
    ["toolsets", "tools", plan.options?.toolsets],
    ["worktrees", "workspaces", isolation !== undefined],
    ["worktreeSetup", "setup", isolation?.setup],
  ] as const;
  return fixed
    .filter(([name, , own]) => given[name] !== undefined && String(given[name]) !== String(own))
    .map(([name, what]) => `${id} keeps the ${what} that it began with, so ${name} is ignored.`);
}

/** The options of the newest calls that have a key or a function among them. The store has those masked. */
export class KeptOptions {
  readonly #secrets: Secrets;
  readonly #whole = new Map<string, CallSettings>();

  constructor(secrets: Secrets) {
    this.#secrets = secrets;
  }

  remember({ id, plan }: DelegationRecord, options: CallSettings): void {
    if (!isMasked(plan.options)) return;
    this.#whole.set(id, options);
    const [oldest = id] = this.#whole.keys();
    if (this.#whole.size > MAX_REMEMBERED_CALLS) this.#whole.delete(oldest);
  }

  /** A stored call's options made whole again, with those of its resume laid over them. Throws when that can't be done. */
  recall({ id, plan }: DelegationRecord, given: CallSettings, { delegation }: Config): CallSettings {
    const stored = this.#whole.get(id) ?? plan.options ?? {};
    // What came from the config may still be there.
    const configured = { accept: delegation.accept, escalateTo: delegation.escalateTo };
    const masked = storedSettings(configured, this.#secrets);
    const whole = <Value>(kept: Value, asStored: Value, asConfigured: Value): Value =>
      isMasked(kept) && isDeepStrictEqual(kept, asStored) ? asConfigured : kept;
    const accept = stored.accept && {
      ...stored.accept,
      ...defined({
        command: whole(stored.accept.command, masked.accept?.command, configured.accept.command),
        judgeRoute: whole(stored.accept.judgeRoute, masked.accept?.judgeRoute, configured.accept.judgeRoute),
      }),
    };
    const options: CallSettings = defined({
      ...stored,
      route: "route" in given ? given.route : stored.route,
      accept: (accept ?? given.accept) && { ...accept, ...given.accept },
      escalateTo: given.escalateTo ?? whole(stored.escalateTo, masked.escalateTo, configured.escalateTo),
      reuse: given.reuse ?? stored.reuse,
    });
    if (isMasked(options.accept?.check)) {
      const message = `${id} was given a check function, which can't be stored. Pass it again, as in session.resume(id, {accept: {check}}).`;
      throw new DelegationError("missing_check", message);
    }
    for (const name of ["route", "accept", "escalateTo"] as const) {
      if (!isMasked(options[name])) continue;
      const what = name === "route" ? "a route" : name;
      const message = `${id} was given ${what} with a key or headers, which are never stored. Pass that ${name === "route" ? name : "option"} again, as in session.resume(id, {${name}}).`;
      throw new DelegationError("missing_key", message);
    }
    return options;
  }
}
