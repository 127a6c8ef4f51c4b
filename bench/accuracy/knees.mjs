// Holds the knee against seeded servers of known capacity: node bench/accuracy/knees.mjs [COUNT] [FIRST SEED]
import { check } from "./queueing.mjs";

const [count = 10_000, first = 1] = process.argv.slice(2).map(Number);
const counts = {};
for (let seed = first; seed < first + count; seed++) {
  const result = check(seed);
  const kind = `${result.mode}, ${result.isShort ? "short" : "ordinary"} runs`;
  counts[kind] ??= { exact: 0, one_below: 0, too_short: 0, missed: 0 };
  const isMiss = !(result.outcome in counts[kind]);
  counts[kind][isMiss ? "missed" : result.outcome]++;
  if (!isMiss) continue;
  process.exitCode = 1;
  console.log(`MISS  ${JSON.stringify(result)}`);
}
console.table(counts);
