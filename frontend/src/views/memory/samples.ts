import type { CounterColumns } from "../../api/types";
import { firstIndex } from "../../ui/numbers";
import { span, type TimeRange } from "../../viewer/timeRange";

/** A range around the window that stays the same through small pans and zooms. */
export function rangeToFetch(window: TimeRange): TimeRange {
  const grid = 2 ** Math.ceil(Math.log2(span(window))) / 2;
  const start = (Math.floor(window.start / grid) - 1) * grid;
  return { start, end: start + 5 * grid };
}

/** The last row that begins at or before the time, or -1. */
export function rowAt({ time_us }: CounterColumns, us: number): number {
  return firstIndex(0, time_us.length, (index) => time_us[index] > us) - 1;
}

/** Round byte counts, at most `count` of them, above zero and up to `top`. */
export function byteTicks(top: number, count: number): number[] {
  const step = Math.max(2 ** Math.ceil(Math.log2(top / count)), 1);
  return Array.from({ length: Math.floor(top / step) }, (_, index) => (index + 1) * step);
}
