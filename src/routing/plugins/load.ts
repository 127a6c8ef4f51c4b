import type { Config } from "../../config/config.js";
import { codeOf, messageOf } from "../../protocol/errors.js";
import type { JsonObject } from "../../protocol/json.js";
import { type FoundPlugin, findPlugins, isNamed } from "./discover.js";
import type { Registered } from "./local.js";
import type { PluginServices, Plugins } from "./plugin.js";

/**
 * Loads the home's enabled plugins. One that fails registers nothing, and is told of in its report and in a warning.
 * `bundled` has the keys and names that may be enabled without being in the home.
 */
export async function loadPlugins(
  config: Config,
  services: PluginServices,
  bundled: readonly string[] = [],
): Promise<Plugins> {
  const { enabled, disabled } = config.plugins;
  const found = findPlugins(config, (message) => services.warn("plugin_failed", message));
  for (const name of new Set(enabled)) {
    if ([...bundled, ...disabled].includes(name) || found.some(({ report }) => isNamed(report, [name]))) continue;
    const message = `plugins.enabled names '${name}', which is not installed. Put its folder, with a plugin.yaml, in ${config.home}/plugins, or take it off the list.`;
    services.warn("plugin_missing", message);
  }

  const loaded: Registered[] = [];
  for (const plugin of inOrder(found, bundled, services)) {
    const { report } = plugin;
    try {
      if (report.status === "loaded") loaded.push(await load(plugin, found, config, services));
    } catch (error) {
      report.status = "failed";
      const cause = messageOf(error).replace(/\.$/, "");
      const fix = codeOf(error) === "no_host" ? "" : ". Repair it";
      report.error = `${plugin.entry}: ${cause}${fix}, or run \`retinue plugins disable ${report.key}\`.`;
    }
    if (report.error) services.warn("plugin_failed", `The plugin '${report.key}' was not loaded. ${report.error}`);
  }
  return {
    reports: found.map(({ report }) => report),
    backends: loaded.flatMap(({ backends }) => backends),
    commands: loaded.flatMap(({ commands }) => commands),
    close: async () => void (await Promise.all(loaded.map((plugin) => plugin.close?.()))),
  };
}

/** The enabled plugins, each after those that it requires, and otherwise by key. */
function inOrder(found: FoundPlugin[], bundled: readonly string[], services: PluginServices): FoundPlugin[] {
  const waiting = found.filter(({ report }) => report.status === "loaded" || report.status === "failed");
  for (const { report, requires } of waiting) {
    for (const name of requires) {
      if (bundled.includes(name) || waiting.some((other) => isNamed(other.report, [name]))) continue;
      const message = `The plugin '${report.key}' requires '${name}', which is not enabled. Install it, and run \`retinue plugins enable ${name}\`.`;
      services.warn("plugin_missing", message);
    }
  }
  const ordered: FoundPlugin[] = [];
  while (waiting.length > 0) {
    const next = waiting.findIndex(({ requires }) => !waiting.some(({ report }) => isNamed(report, requires)));
    if (next < 0) {
      const keys = waiting.map(({ report }) => report.key).join(", ");
      services.warn(
        "plugin_order",
        `These plugins require each other in requires_plugins, so they load in this order: ${keys}.`,
      );
    }
    ordered.push(...(next < 0 ? waiting.splice(0) : waiting.splice(next, 1)));
  }
  return ordered;
}

async function load(
  plugin: FoundPlugin,
  found: FoundPlugin[],
  config: Config,
  services: PluginServices,
): Promise<Registered> {
  const { key, name, language } = plugin.report;
  const settings = (): JsonObject => {
    const { settings } = (services.currentConfig?.() ?? config).plugins;
    return settings.get(key) ?? settings.get(name) ?? {};
  };
  if (language === "python" || config.plugins.isolated) {
    const { registerHosted } = await import("./host/proxy.js");
    const required = found.filter(({ report }) => report.status === "loaded" && isNamed(report, plugin.requires));
    return registerHosted(plugin, { config, services, settings, required });
  }
  const { registerModule, withinSeconds } = await import("./module.js");
  return withinSeconds(config.plugins.loadTimeoutSeconds, () => registerModule(key, plugin.entry, services, settings));
}
