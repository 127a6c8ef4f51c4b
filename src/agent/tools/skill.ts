import { textOf } from "../../protocol/json.js";
import type { Skill } from "../../protocol/route.js";
import { readFileTool } from "./read-file.js";
import type { Tool } from "./tool.js";

export const SKILL_TOOL = "skill_view";

/** Reads as `read_file` does, with the skill's folder for a workspace. */
export function skillTool(skills: readonly Skill[]): Tool {
  return {
    name: SKILL_TOOL,
    description: "Load a skill's instructions, or one of the files that they mention.",
    parameters: {
      type: "object",
      properties: {
        name: { type: "string", description: "The skill's name." },
        file_path: { type: "string", description: "A file in the skill's folder. The default is SKILL.md." },
        offset: { type: "integer", minimum: 1, description: "The line to start from." },
      },
      required: ["name"],
    },
    sideEffects: false,
    run({ name, file_path, offset }, context) {
      const skill = skills.find((skill) => skill.name === name);
      if (!skill) throw new Error(`There is no such skill. Use ${skills.map((skill) => skill.name).join(", ")}.`);
      const { redact, callHost, signal } = context;
      const within = { workspace: skill.folder, closedPaths: [], redact, callHost, signal };
      return readFileTool.run({ path: textOf(file_path) || "SKILL.md", offset }, within);
    },
  };
}
