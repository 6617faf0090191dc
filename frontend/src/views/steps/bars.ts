import { median } from "../../ui/numbers";

// One step that compiles for a minute must not flatten all the others.
const TALLEST_RATIO = 3;

/** The duration of a bar of full height. */
export function tallestBar(durations: number[]): number {
  const longest = durations.reduce((a, b) => Math.max(a, b), 0);
  return Math.min(longest, median(durations) * TALLEST_RATIO) || longest || 1;
}

/** The index of the longest step in each of at most `limit` equal groups of neighbours. */
export function longestPerBar(durations: number[], limit: number): number[] {
  const count = Math.min(durations.length, Math.max(1, Math.floor(limit)));
  const bars: number[] = [];
  durations.forEach((duration, index) => {
    const bar = Math.floor((index * count) / durations.length);
    if (bars[bar] === undefined || duration > durations[bars[bar]]) bars[bar] = index;
  });
  return bars;
}
