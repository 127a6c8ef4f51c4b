import { createHistogram } from "node:perf_hooks";
import type { Estimate, Percentiles, Spread } from "./report.js";

/** A difference of this many standard errors is not put down to chance. */
export const STANDARD_ERRORS = 3;
/** Widens a margin much as Student's t does, as the error of a few values is itself uncertain. */
const FEW_VALUES = 12;

export interface Share {
  count: number;
  of: number;
}

/** An HDR histogram of microseconds, good to three significant figures. */
export class Latencies {
  readonly #histogram = createHistogram({ figures: 3 });

  record(ms: number): void {
    this.#histogram.record(Math.max(1, Math.round(ms * 1_000)));
  }

  /** Null when nothing was recorded. */
  percentiles(): Percentiles | null {
    const { count, mean, max } = this.#histogram;
    if (count === 0) return null;
    const ms = (micros: number): number => rounded(micros / 1_000);
    const at = (percent: number): number => ms(this.#histogram.percentile(percent));
    return { count, mean: ms(mean), p50: at(50), p90: at(90), p99: at(99), max: ms(max) };
  }
}

/** The least-squares slope of `y` on `x`, and the mean of `y`, in constant memory. */
export class Trend {
  #count = 0;
  #meanX = 0;
  #meanY = 0;
  #squares = 0;
  #products = 0;
  #squaresY = 0;

  add(x: number, y: number): void {
    const fromMean = x - this.#meanX;
    const fromMeanY = y - this.#meanY;
    this.#meanX += fromMean / ++this.#count;
    this.#meanY += fromMeanY / this.#count;
    this.#squaresY += fromMeanY * (y - this.#meanY);
    this.#squares += fromMean * (x - this.#meanX);
    this.#products += fromMean * (y - this.#meanY);
  }

  get slope(): Estimate {
    if (this.#squares === 0) return this.#estimate(0, 0);
    const slope = this.#products / this.#squares;
    const unexplained = Math.max(0, this.#squaresY - slope * this.#products);
    return this.#estimate(slope, unexplained / Math.max(1, this.#count - 2) / this.#squares);
  }

  get mean(): Estimate {
    return this.#estimate(this.#meanY, this.#squaresY / Math.max(1, (this.#count - 1) * this.#count));
  }

  #estimate(value: number, variance: number): Estimate {
    return { value: rounded(value), error: rounded(Math.sqrt(variance)), count: this.#count };
  }
}

/** The mean of several means. */
export function pooled(means: readonly Estimate[]): Estimate {
  const count = means.reduce((sum, mean) => sum + mean.count, 0);
  return {
    value: means.reduce((sum, mean) => sum + mean.value * mean.count, 0) / count,
    error: Math.hypot(...means.map((mean) => mean.error * mean.count)) / count,
    count,
  };
}

/** How far the truth may be from an estimate. Two values or fewer say nothing of that. */
export function marginOf({ error, count }: Estimate): number {
  return count > 2 ? error * (STANDARD_ERRORS + FEW_VALUES / (count - 2)) : Number.POSITIVE_INFINITY;
}

/** The same, as a share of the value. */
export function doubtOf(estimate: Estimate): number {
  return marginOf(estimate) / estimate.value;
}

/** Whether the second share is higher by more than chance explains: a two-proportion z-test. */
export function hasRisen(before: Share, after: Share): boolean {
  const both = (before.count + after.count) / (before.of + after.of);
  const error = Math.sqrt(both * (1 - both) * (1 / before.of + 1 / after.of));
  return after.count / after.of - before.count / before.of > STANDARD_ERRORS * error;
}

export function spreadOf(values: readonly number[]): Spread {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (place: number): number => sorted[place] ?? 0;
  const middle = (sorted.length - 1) / 2;
  const median = (at(Math.floor(middle)) + at(Math.ceil(middle))) / 2;
  return { median: rounded(median), min: rounded(at(0)), max: rounded(at(sorted.length - 1)) };
}

/** To four significant figures. */
export function rounded(value: number): number {
  return Number(value.toPrecision(4));
}
