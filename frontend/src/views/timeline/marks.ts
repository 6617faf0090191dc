import { marks } from "../../state/navigation";
import type { Scene } from "../../viewer/paint/scene";
import type { TimeRange } from "../../viewer/timeRange";

/** Adds the mark, or removes it if it is there. */
export function toggleMark({ start, end }: TimeRange): void {
  const before = marks.value ?? [];
  const others = before.filter((mark) => mark.start !== start || mark.end !== end);
  if (others.length === before.length) others.push({ start, end });
  marks.value = others.length > 0 ? others.sort((a, b) => a.start - b.start) : null;
}

/** Marks a moment, to the picosecond, which keeps links short. */
export function markMoment(us: number): void {
  const time = Number(us.toFixed(6));
  toggleMark({ start: time, end: time });
}

/** The stretches that lie between marks, which come in order of start. */
export function gapsBetween(ranges: readonly TimeRange[]): TimeRange[] {
  let reached = Number.POSITIVE_INFINITY;
  return ranges.flatMap(({ start, end }, index) => {
    const gap = start > reached ? [{ start: reached, end: start }] : [];
    reached = index === 0 ? end : Math.max(reached, end);
    return gap;
  });
}

export function paintMarks({ context, theme, scale, scrollTop, height, snap }: Scene): void {
  context.fillStyle = theme.slow;
  for (const us of (marks.value ?? []).flatMap(({ start, end }) => [start, end])) {
    context.fillRect(snap(scale.x(us)), scrollTop, 1, height);
  }
}
