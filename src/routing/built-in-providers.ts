import type { ApiMode } from "../protocol/route.js";

export type ModelModes = readonly [models: RegExp, mode: ApiMode][];

export interface BuiltInProvider {
  name: string;
  aliases?: string[];
  /** Empty where each customer has an address of their own. */
  baseUrl: string;
  /** The variable that can replace `baseUrl`. */
  urlVariable?: string;
  /** The first that is set holds the key. */
  keyVariables: string[];
  /** A variable that is often set for other programs. It serves only where there would otherwise be no key. */
  lastKeyVariable?: string;
  keyOptional?: true;
  /** Detected from the address unless given. */
  apiMode?: ApiMode;
  /** For one that serves some models on another protocol than Chat Completions. */
  modelModes?: ModelModes;
  /** Its models are named `vendor/model`, so such a name does not choose a provider. */
  aggregator?: true;
  /**
   * It gives way to the user's own settings: an entry of its name with an address needs no key, its key can be passed
   * to commands, and that key chooses it only if no provider without this mark has one.
   */
  secondary?: true;
}

export const CODEX = "openai-codex";
const CODEX_URL = "https://chatgpt.com/backend-api/codex";
/** Where Kimi serves the keys of its coding plan. */
export const KIMI_CODING = { provider: "kimi-coding", keyPrefix: "sk-kimi-", baseUrl: "https://api.kimi.com/coding" };

/** A provider whose variables are `<prefix>_API_KEY` and `<prefix>_BASE_URL`, unless `more` names others. */
function provider(name: string, baseUrl: string, prefix: string, more?: Partial<BuiltInProvider>): BuiltInProvider {
  return { name, baseUrl, urlVariable: `${prefix}_BASE_URL`, keyVariables: [`${prefix}_API_KEY`], ...more };
}

const OPENCODE_RESPONSES: ModelModes[number] = [/^(gpt-|grok-|muse-)/i, "codex_responses"];

const SECONDARY_PROVIDERS: readonly BuiltInProvider[] = [
  provider("azure-foundry", "", "AZURE_FOUNDRY", {
    aliases: ["azure", "azure-ai", "azure-ai-foundry"],
    modelModes: [[/^(codex|gpt-5|o[134])/i, "codex_responses"]],
  }),
  provider("alibaba-coding-plan", "https://coding-intl.dashscope.aliyuncs.com/v1", "ALIBABA_CODING_PLAN", {
    aliases: ["alibaba-coding"],
    lastKeyVariable: "DASHSCOPE_API_KEY",
  }),
  provider("arcee", "https://api.arcee.ai/api/v1", "ARCEE", {
    aliases: ["arcee-ai"],
    keyVariables: ["ARCEEAI_API_KEY"],
  }),
  provider("cerebras", "https://api.cerebras.ai/v1", "CEREBRAS"),
  provider("copilot", "https://api.githubcopilot.com", "COPILOT_API", {
    aliases: ["github-copilot"],
    keyVariables: ["COPILOT_GITHUB_TOKEN"],
    modelModes: [[/^gpt-(?!5-mini)([5-9]|\d\d)/i, "codex_responses"]],
  }),
  provider("deepinfra", "https://api.deepinfra.com/v1/openai", "DEEPINFRA", { aggregator: true }),
  provider("gmi", "https://api.gmi-serving.com/v1", "GMI", { aliases: ["gmi-cloud"], aggregator: true }),
  provider("kilocode", "https://api.kilo.ai/api/gateway", "KILOCODE", { aliases: ["kilo"], aggregator: true }),
  provider("kimi-coding-cn", "https://api.moonshot.cn/v1", "KIMI_CN", { aliases: ["kimi-cn", "moonshot-cn"] }),
  provider("minimax-cn", "https://api.minimaxi.com/anthropic", "MINIMAX_CN", { apiMode: "anthropic_messages" }),
  provider("novita", "https://api.novita.ai/openai/v1", "NOVITA", { aliases: ["novita-ai"], aggregator: true }),
  provider("stepfun", "https://api.stepfun.ai/step_plan/v1", "STEPFUN"),
  provider("tencent-tokenhub", "https://tokenhub.tencentmaas.com/v1", "TOKENHUB", { aliases: ["tencent", "tokenhub"] }),
  provider("together", "https://api.together.xyz/v1", "TOGETHER", { aggregator: true }),
  provider("upstage", "https://api.upstage.ai/v1", "UPSTAGE"),
  provider("xiaomi", "https://api.xiaomimimo.com/v1", "XIAOMI", { aliases: ["mimo"] }),
];

export const BUILT_IN_PROVIDERS: readonly BuiltInProvider[] = [
  provider("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER", { aggregator: true }),
  provider("anthropic", "https://api.anthropic.com", "ANTHROPIC", {
    aliases: ["claude"],
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
    lastKeyVariable: "ANTHROPIC_AUTH_TOKEN",
    apiMode: "anthropic_messages",
  }),
  provider("openai", "https://api.openai.com/v1", "OPENAI", { apiMode: "codex_responses" }),
  provider("openai-api", "https://api.openai.com/v1", "OPENAI", { apiMode: "codex_responses" }),
  { name: CODEX, aliases: ["chatgpt"], baseUrl: CODEX_URL, keyVariables: [], apiMode: "codex_responses" },
  provider("gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI", {
    aliases: ["google"],
    keyVariables: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
  }),
  provider("deepseek", "https://api.deepseek.com/v1", "DEEPSEEK"),
  provider("xai", "https://api.x.ai/v1", "XAI", { aliases: ["grok", "x-ai"], apiMode: "codex_responses" }),
  provider("zai", "https://api.z.ai/api/paas/v4", "GLM", {
    aliases: ["glm", "zhipu"],
    keyVariables: ["GLM_API_KEY", "ZAI_API_KEY", "Z_AI_API_KEY"],
  }),
  provider(KIMI_CODING.provider, "https://api.moonshot.ai/v1", "KIMI", {
    aliases: ["kimi", "moonshot"],
    keyVariables: ["KIMI_API_KEY", "KIMI_CODING_API_KEY"],
    lastKeyVariable: "MOONSHOT_API_KEY",
  }),
  provider("minimax", "https://api.minimax.io/anthropic", "MINIMAX", { apiMode: "anthropic_messages" }),
  provider("alibaba", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE", {
    aliases: ["dashscope", "qwen"],
  }),
  provider("nvidia", "https://integrate.api.nvidia.com/v1", "NVIDIA", { aliases: ["nim"], aggregator: true }),
  provider("huggingface", "https://router.huggingface.co/v1", "HF", {
    aliases: ["hf"],
    keyVariables: ["HF_TOKEN"],
    aggregator: true,
  }),
  provider("ai-gateway", "https://ai-gateway.vercel.sh/v1", "AI_GATEWAY", { aliases: ["vercel"], aggregator: true }),
  {
    name: "opencode-zen",
    baseUrl: "https://opencode.ai/zen/v1",
    keyVariables: ["OPENCODE_ZEN_API_KEY"],
    lastKeyVariable: "OPENCODE_API_KEY",
    modelModes: [OPENCODE_RESPONSES, [/^(claude-|qwen3\.)/i, "anthropic_messages"]],
  },
  {
    name: "opencode-go",
    baseUrl: "https://opencode.ai/zen/go/v1",
    keyVariables: ["OPENCODE_GO_API_KEY"],
    lastKeyVariable: "OPENCODE_API_KEY",
    modelModes: [OPENCODE_RESPONSES, [/^(claude-|qwen3\.|minimax-)/i, "anthropic_messages"]],
  },
  { name: "fireworks", baseUrl: "https://api.fireworks.ai/inference/v1", keyVariables: ["FIREWORKS_API_KEY"] },
  { name: "groq", baseUrl: "https://api.groq.com/openai/v1", keyVariables: ["GROQ_API_KEY"], aggregator: true },
  { name: "mistral", baseUrl: "https://api.mistral.ai/v1", keyVariables: ["MISTRAL_API_KEY"] },
  provider("ollama-cloud", "https://ollama.com/v1", "OLLAMA"),
  { name: "ollama", baseUrl: "http://127.0.0.1:11434/v1", keyVariables: [], keyOptional: true },
  provider("lmstudio", "http://127.0.0.1:1234/v1", "LM", { keyOptional: true, aggregator: true }),
  ...SECONDARY_PROVIDERS.map((entry): BuiltInProvider => ({ ...entry, secondary: true })),
];

/** Every variable in which a built-in provider looks for its key. */
export const KEY_VARIABLES = keyVariablesOf(BUILT_IN_PROVIDERS);
/** Those that no command gets, even if `terminal.env_passthrough` names them. */
export const WITHHELD_VARIABLES = keyVariablesOf(BUILT_IN_PROVIDERS.filter(({ secondary }) => !secondary));

function keyVariablesOf(providers: readonly BuiltInProvider[]): ReadonlySet<string> {
  return new Set(providers.flatMap(({ keyVariables, lastKeyVariable }) => keyVariables.concat(lastKeyVariable ?? [])));
}

export function builtInProvider(name: string): BuiltInProvider | undefined {
  return BUILT_IN_PROVIDERS.find((entry) => entry.name === name || entry.aliases?.includes(name));
}

const RESPONSES_HOST = /^((us\.|eu\.)?api\.openai\.com|api\.x\.ai|api\.meta\.ai|api\.router\.com)$/;

/** The protocol that an address is known to speak, and Chat Completions for any other. */
export function detectApiMode(baseUrl: string): ApiMode {
  const { hostname, pathname } = new URL(baseUrl);
  if (RESPONSES_HOST.test(hostname) || baseUrl.startsWith(CODEX_URL)) return "codex_responses";
  const anthropic =
    hostname === "api.anthropic.com" ||
    /\/anthropic(\/v1)?\/?$/.test(pathname) ||
    (hostname === "api.kimi.com" && pathname.startsWith("/coding"));
  return anthropic ? "anthropic_messages" : "chat_completions";
}

/** The protocols by model of the built-in provider at this address, if it has several. */
export function detectModelModes(baseUrl: string): ModelModes | undefined {
  return BUILT_IN_PROVIDERS.find((entry) => entry.baseUrl === baseUrl.replace(/\/$/, ""))?.modelModes;
}

/** What a bare address is called in results. */
export function directProviderName(baseUrl: string): string {
  if (baseUrl.startsWith(CODEX_URL)) return CODEX;
  return new URL(baseUrl).hostname === "api.anthropic.com" ? "anthropic" : "custom";
}
