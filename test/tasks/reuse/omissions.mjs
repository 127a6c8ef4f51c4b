// Each leaves one thing out of a key or a basis, as [file under dist/, its text, what takes its place, an edit that shows it].
const KEY = "tasks/reuse/key.js";
const READS = "tasks/reuse/reads.js";
const SENT = "sortedEntries(sent)";
const CHECKED = "for (const [name, args, digest] of reads)";
const skipping = (tool) => `for (const [name, args, digest] of reads.filter(([name]) => name !== "${tool}"))`;

export const OMISSIONS = {
  goal: [KEY, "task.goal,", "task.goal.split(' ')[0],", "a goal"],
  "task's context": [KEY, "task.context,", "", "a task's context"],
  "inline images": [KEY, "task.images,", "", "an inline image"],
  "call's context": [KEY, "prefix, text,", "prefix,", "the call's context"],
  "system prompt": [KEY, "route, prefix,", "route, prefix.tools,", "AGENTS.md"],
  "tool definitions": [KEY, "route, prefix,", "route, prefix.system,", "toolsets"],
  max_iterations: [KEY, " maxIterations, files, judging", " files, judging", "max_iterations"],
  checks: [KEY, "files, judging]", "files]", "the rubric"],
  model: [KEY, SENT, "sortedEntries({ ...sent, model: '' })", "the model"],
  effort: [KEY, SENT, "sortedEntries({ ...sent, effort: '' })", "the effort"],
  overrides: [KEY, SENT, "sortedEntries({ ...sent, body: '' })", "a request override"],
  headers: [KEY, "!CREDENTIAL_HEADER.test", "!SECRET_NAME.test", "a header whose name only looks secret"],
  "file reads": [READS, CHECKED, skipping("read_file"), "a file, at the same size and time"],
  listings: [READS, CHECKED, skipping("list_files"), "a new file in a listing"],
  searches: [READS, CHECKED, skipping("search_files"), "a new match of a search"],
  skills: [READS, CHECKED, skipping("skill_view"), "a skill's text"],
  images: [READS, CHECKED, skipping("image"), "an image's bytes"],
  "failed reads": [
    "protocol/work.js",
    "result && call.broken",
    "result && !result.failed && call.broken",
    "a missing file that appears",
  ],
  "judge's reads": [
    "protocol/work.js",
    "result && call.broken",
    "result && !judging && call.broken",
    "a file that the judge reads",
  ],
  escalation: ["tasks/reuse/finder.js", "!escalatesAlike(answer.basis, wanted.acceptance)", "false", "escalation"],
  "second check": ["tasks/reuse/finder.js", "if (!passed)", "if (false)", "what a check looks at"],
};
