import { formatTime } from "../ui/format";
import { span, type TimeRange } from "./timeRange";

const MIN_TICK_SPACING = 84;
// Beyond this many ticks from the origin, labels would differ only in their last digits.
const MAX_TICKS_FROM_ORIGIN = 2000;

export interface Ticks {
  /** The time that the labels count from, or "" for the origin. */
  base: string;
  marks: { us: number; label: string }[];
}

/** Round times for a ruler of `width` pixels. */
export function ticks(range: TimeRange, width: number): Ticks {
  const least = (span(range) * MIN_TICK_SPACING) / width;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);

  // A whole number of microseconds, milliseconds or seconds, so that it rarely changes in a pan.
  const baseUnit = 1000 ** Math.ceil(Math.log10(span(range)) / 3);
  const isFar = Math.abs(range.start) / step > MAX_TICKS_FROM_ORIGIN;
  const baseUs = isFar ? Math.floor(range.start / baseUnit) * baseUnit : 0;

  const largest = Math.max(Math.abs(range.start - baseUs), Math.abs(range.end - baseUs));
  const marks = [];
  const last = Math.floor((range.end - baseUs) / step);
  for (let index = Math.ceil((range.start - baseUs) / step); index <= last; index++) {
    const label = formatTime(index * step, step, largest);
    marks.push({ us: baseUs + index * step, label: baseUs ? `+${label}` : label });
  }
  return { base: baseUs ? formatTime(baseUs, baseUnit) : "", marks };
}
