/** Microseconds. */
export interface TimeRange {
  readonly start: number;
  readonly end: number;
}

export function span({ start, end }: TimeRange): number {
  return end - start;
}

export function rangeOf(item: { start_us: number; duration_us: number }): TimeRange {
  return { start: item.start_us, end: item.start_us + item.duration_us };
}

export function shifted({ start, end }: TimeRange, us: number): TimeRange {
  return { start: start + us, end: end + us };
}

/** Adds `share` of the range's length on each side. */
export function padded(range: TimeRange, share: number): TimeRange {
  const margin = span(range) * share;
  return { start: range.start - margin, end: range.end + margin };
}

export function union(a: TimeRange, b: TimeRange): TimeRange {
  return { start: Math.min(a.start, b.start), end: Math.max(a.end, b.end) };
}

export function contains(outer: TimeRange, inner: TimeRange): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function overlaps(a: TimeRange, b: TimeRange): boolean {
  return a.start < b.end && b.start < a.end;
}

/** The widest range to ask for: its length still fits 64 bits of picoseconds. */
export const ALL_TIME: TimeRange = { start: -4.6e12, end: 4.6e12 };

export function formatRange({ start, end }: TimeRange): string {
  return `${start}_${end}`;
}

/** Reads "start_end" from a link. */
export function parseRange(text: string, mayBeEmpty = false): TimeRange | null {
  const [start, end] = text.split("_").map(Number);
  const isOrdered = start < end || (mayBeEmpty && start === end);
  return isOrdered && contains(padded(ALL_TIME, 0.5), { start, end }) ? { start, end } : null;
}

/** Converts between time and CSS pixels from the left edge. */
export class TimeScale {
  readonly pixelsPerUs: number;

  constructor(
    readonly range: TimeRange,
    readonly width: number,
  ) {
    this.pixelsPerUs = width / span(range);
  }

  x(us: number): number {
    return (us - this.range.start) * this.pixelsPerUs;
  }

  time(x: number): number {
    return this.range.start + x / this.pixelsPerUs;
  }
}
