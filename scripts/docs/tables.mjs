// @ts-check
// The tables of settings, error codes and fields.
import { DELEGATION_DEFAULTS } from "../../dist/config/delegation.js";
import { policyOf } from "../../dist/protocol/error-codes.js";
import { membersOf } from "./source.mjs";

/**
 * @param {string[]} head
 * @param {string[][]} rows
 */
export function table(head, rows) {
  return [head, head.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

/** @param {"DELEGATION" | "BUDGET"} name */
export function settings(name) {
  const rows = membersOf("config/delegation.ts", name).map(({ value, text }) => {
    const key = value.split('"')[1];
    if (name === "BUDGET") return [`\`${key}\``, text];
    const written = JSON.stringify(DELEGATION_DEFAULTS[key]).replaceAll('"', "");
    return [`\`${key}\``, ["null", "", "{}", "[]"].includes(written) ? "" : `\`${written}\``, text];
  });
  return table(name === "BUDGET" ? ["Key", "Meaning"] : ["Key", "Default", "Meaning"], rows);
}

/** @param {"RAN" | "REFUSED"} name */
export function errorCodes(name) {
  const rows = membersOf("protocol/error-codes.ts", name).map(({ key, text }) => {
    const { retry, fallback, resume, concerns } = policyOf(key);
    const handling = [
      { never: "", counted: "retry", waited: "wait" }[retry],
      fallback && "fallback",
      resume !== "no" && "resume",
      concerns !== "request" && `${concerns}-wide`,
    ];
    return [`\`${key}\``, text, handling.filter(Boolean).join(", ")];
  });
  return table(["Code", "Cause", "Handling"], rows);
}

/**
 * @param {string} file
 * @param {string} name
 */
export function fields(file, name) {
  const rows = membersOf(file, name).map(({ key, isOptional, text }) => [
    isOptional ? `\`${key}\`` : `**\`${key}\`**`,
    text,
  ]);
  return table(["Field", "Meaning"], rows);
}
