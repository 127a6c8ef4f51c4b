import type { Config } from "../../../config/config.js";
import { type JsonObject, listOf, objectOf, textOf } from "../../../protocol/json.js";
import { packageFile } from "../../../protocol/package-files.js";
import type { FoundPlugin } from "../discover.js";
import type { Registered } from "../local.js";
import { readChoice } from "../pickers.js";
import type { Backend, Description, PluginCommand, PluginServices } from "../plugin.js";
import type { Launch } from "./process.js";
import { Supervisor } from "./supervisor.js";

const NODE_HOST = packageFile("dist/routing/plugins/host/main.js");
const PYTHON_HOST = packageFile("python/host.py");
const MAX_WARNINGS = 100;

export interface HostOptions {
  config: Config;
  services: PluginServices;
  settings(): JsonObject;
  /** The plugins that this one requires, which it may import. */
  required: FoundPlugin[];
}

/** Loads a plugin in a process of its own, so that no other plugin shares its faults. */
export async function registerHosted(plugin: FoundPlugin, options: HostOptions): Promise<Registered> {
  const { key } = plugin.report;
  const { loadTimeoutSeconds, hostTimeoutSeconds } = options.config.plugins;
  const host = new Supervisor({
    ...commandFor(plugin, options),
    loadSeconds: loadTimeoutSeconds,
    hangSeconds: hostTimeoutSeconds,
    serve: serviceHandler(key, options),
  });
  const registered = await host.loaded.then(objectOf, async (error: unknown) => {
    await host.close();
    throw error;
  });
  const backendOf = (name: string): Backend => ({
    name,
    plugin: key,
    describe: (config) => host.call({ op: "describe", name }, config).then(descriptionOf),
    routeTask: (task, config) => host.call({ op: "route", name, task }, config),
  });
  const commandOf = ({ name, description, argsHint }: JsonObject): PluginCommand => ({
    name: textOf(name),
    plugin: key,
    description: textOf(description),
    argsHint: textOf(argsHint),
    run: (args, sessionKey) => host.call({ op: "command", name, args, sessionKey }).then(textOf),
  });
  return {
    backends: textsOf(registered.backends).map(backendOf),
    commands: listOf(registered.commands).map(objectOf).map(commandOf),
    close: () => host.close(),
  };
}

function commandFor(
  { report, entry }: FoundPlugin,
  { config, required }: HostOptions,
): Pick<Launch, "command" | "args" | "env" | "fix"> {
  const { launcher, python } = config.plugins;
  let argv = [process.execPath, NODE_HOST, report.key, entry];
  let env = process.env;
  let fix = "Check the installation of Node";
  if (report.language === "python") {
    const usual = process.platform === "win32" ? "python" : "python3";
    const imports = required.flatMap(({ report, entry }) => (report.language === "python" ? [report.key, entry] : []));
    argv = [config.env.get("RETINUE_PYTHON") ?? python ?? usual, "-Bu", PYTHON_HOST, report.key, entry, ...imports];
    // Hermes gives plugins the home's .env. The seed keeps a set's order, and so the tool's bytes, the same in each run.
    env = { ...env, ...Object.fromEntries(config.env.file), HERMES_HOME: config.home, PYTHONHASHSEED: "0" };
    fix = "Install Python 3.9 or later, or name its interpreter in plugins.host.python or RETINUE_PYTHON";
  }
  const [command = "", ...args] = [...launcher, ...argv];
  return { command, args, env, fix: launcher.length > 0 ? "Correct plugins.host.launcher" : fix };
}

function serviceHandler(key: string, { config, services, settings }: HostOptions): Launch["serve"] {
  const warned = new Set<string>();
  return (service, [first, second, third]) => {
    switch (service) {
      case "listBackends":
        return services.delegationBackends.listBackends();
      case "getSessionBackend":
        return services.delegationBackends.getSessionBackend(text(first));
      case "setSessionBackend":
        return services.delegationBackends.setSessionBackend(text(first), second === null ? null : text(second));
      case "setGlobalBackend":
        services.delegationBackends.setGlobalBackend(text(first), { sessionKey: optional(second) });
        if (third !== true) return null;
        return services.warn(
          "plugin_unsupported",
          `The plugin '${key}' switched to '${first}' with apply_now. The session routes with it from now on, but Retinue can't change the tool of a session that has begun. The model sees the backend's parameters in a new one: in a chat, use /new.`,
        );
      case "promptModelSelection":
        return services.promptModelSelection(textsOf(first), {
          currentModel: optional(second),
          title: optional(third),
        });
      case "askChoice":
        return services.askChoice(text(first), listOf(second).map(readChoice));
      case "settings":
        return settings();
      case "config": {
        const { plugins, delegation } = services.currentConfig?.() ?? config;
        return { ...plugins.document, delegation: delegation.section };
      }
      case "unsupported":
        if (warned.has(text(first)) || warned.size >= MAX_WARNINGS) return null;
        warned.add(text(first));
        return services.warn("plugin_unsupported", `The plugin '${key}' uses ${first}, which Retinue does not offer.`);
      default:
        throw new Error(`There is no service '${service}'.`);
    }
  };
}

function text(value: unknown): string {
  if (typeof value === "string") return value;
  throw new Error("A name, a session key or a question must be text.");
}

function optional(value: unknown): string | undefined {
  return textOf(value) || undefined;
}

function textsOf(value: unknown): string[] {
  return listOf(value).map(String);
}

function descriptionOf(value: unknown): Description {
  const sent = objectOf(value);
  return {
    displayName: textOf(sent.displayName),
    summary: textOf(sent.summary),
    routeKeys: textsOf(sent.routeKeys),
    available: sent.available === true,
    parameters: objectOf(sent.parameters),
    description: textOf(sent.description),
    faults: textsOf(sent.faults),
  };
}
