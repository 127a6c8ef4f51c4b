// @ts-check
// Takes docs/serve.png: the live page, after a real run on the simulator that has failures and a spent budget.
import { withLivePage } from "../bench/shared/live-page.mjs";

const TEXTS = [
  "I was charged twice this month",
  "The export stops half way",
  "Can I get invoices in euros?",
  "The login page never loads",
  "Please add a dark theme",
  "My log is attached in full",
  "Search finds nothing since Monday",
];
const PLANS = ["free", "team", "business"];
const TOO_LONG = "This model's maximum context length is 8192 tokens.";

const rows = Array.from(
  { length: 120 },
  (_, at) => `T-${4100 + at},${PLANS[at % PLANS.length]},${TEXTS[at % TEXTS.length]}`,
);
const goal = "Label this support ticket as billing, bug or feature, and say if it is urgent.\n{{text}}";
const job = {
  csv: `id,plan,text\n${rows.join("\n")}\n`,
  args: ["--goal", goal, "--concurrency", "8", "--max-tasks", "100"],
  simulator: {
    latencyMs: 150,
    script: (/** @type {{ goal: string }} */ { goal }) =>
      goal.includes("attached")
        ? { status: 400, body: { error: { code: "context_length_exceeded", message: TOO_LONG } } }
        : { text: "bug, not urgent", usage: { input: 420, output: 12, cost: 0.0002 } },
  },
};

await withLivePage(job, async (page, link) => {
  await page.goto(link);
  await page.getByRole("treeitem").first().waitFor();
  await page.screenshot({ path: "docs/serve.png" });
});
