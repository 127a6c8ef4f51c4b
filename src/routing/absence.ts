import type { Problem } from "../protocol/errors.js";
import { excerpt } from "../protocol/text.js";
import type { Backend, Description, PluginReport } from "./plugins/plugin.js";

const MAX_PLUGINS_NAMED = 5;

/** Why a backend can't run, and the fix. */
export function unavailable({ name, plugin }: Backend, { faults }: Description): Problem {
  const cause = faults.length > 0 ? ` (${excerpt(faults.join(" "), 500)})` : "";
  const fix =
    plugin === null
      ? "Check the settings and keys that its provider needs."
      : `Check the settings and keys that the plugin '${plugin}' needs.`;
  return {
    code: "backend_unavailable",
    message: `The delegation backend '${name}' is unavailable${cause}. ${fix}${switchBackHint(name)}`,
  };
}

/** `disabled` is the key of a disabled plugin that is known to hold the backend. */
export function missing(name: string, disabled: string | undefined, reports: readonly PluginReport[]): Problem {
  const cause = disabled
    ? `is off, because its plugin '${disabled}' is disabled. Run \`retinue plugins enable ${disabled}\`.`
    : `is not installed. ${possibleHolders(name, reports)}`;
  return {
    code: "backend_missing",
    message: `The delegation backend '${excerpt(name, 100)}' ${cause}${switchBackHint(name)}`,
  };
}

/** Which backends a plugin holds is known only once it has run, so any that didn't may be the one. */
function possibleHolders(name: string, reports: readonly PluginReport[]): string {
  const bare = (text: string): string => text.toLowerCase().replace(/[^a-z0-9]/g, "");
  const idle = reports.filter(({ status }) => status !== "loaded");
  const alike = idle.filter((report) => bare(report.key + report.name).includes(bare(name)));
  const sentences = (alike.length > 0 ? alike : idle).slice(0, MAX_PLUGINS_NAMED).map(({ key, status, error }) => {
    if (status === "failed")
      return `The plugin '${key}' may provide it, but failed to load: ${excerpt(error ?? "", 500)}`;
    const state = status === "disabled" ? "disabled" : "not enabled";
    return `The plugin '${key}' may provide it, but is ${state}: run \`retinue plugins enable ${key}\`.`;
  });
  return sentences.join(" ") || "`retinue delegation` lists the backends, and `retinue plugins list` the plugins.";
}

function switchBackHint(name: string): string {
  return name === "default" ? "" : " To do without it, run `retinue config set delegation.backend default`.";
}
