import type { CounterColumns, Step } from "../../api/types";
import type { Surface } from "../../ui/Canvas";
import { formatBytes } from "../../ui/format";
import { clamp } from "../../ui/numbers";
import { markedSteps } from "../../viewer/paint/guides";
import type { TimeRange, TimeScale } from "../../viewer/timeRange";
import { byteTicks, rowAt } from "./samples";
import type { Allocator } from "./types";

const LABEL_ROOM = 22;
const PADDING = 5;
const MIN_STEP_WIDTH = 24;
const MIN_TICK_SPACING = 26;

export interface Use {
  allocator: Allocator;
  samples: CounterColumns;
  scale: TimeScale;
  steps: Step[];
  endUs: number;
  /** Only the chosen allocator has these: the moment that the table shows, and a row's block. */
  marks?: { atUs: number; block: (TimeRange & { bytes: number }) | null };
}

/** One allocator's use as a stepped area. */
export function paintUse(surface: Surface, use: Use): void {
  const { context, theme, width, height, snap } = surface;
  const { allocator, scale, marks } = use;
  const top = Math.max(allocator.peak_bytes, allocator.start_bytes, 1);
  const room = height - (marks ? LABEL_ROOM : PADDING);
  const y = (bytes: number) => snap(height - 1 - (Math.max(bytes, 0) / top) * (room - 1));
  const x = (us: number) => snap(clamp(scale.x(us), -PADDING, width + PADDING));

  paintArea(surface, use, x, y);
  const levels = marks ? byteTicks(top, room / MIN_TICK_SPACING) : [];
  context.fillStyle = theme.neutral;
  context.globalAlpha = 0.35;
  for (const level of levels) context.fillRect(0, y(level), width, 1);
  for (const step of markedSteps(use.steps, scale, MIN_STEP_WIDTH)) {
    context.fillRect(x(step.start_us), 0, 1, height);
  }
  context.globalAlpha = 1;
  if (!marks) return;

  if (marks.block) {
    const { start, end, bytes } = marks.block;
    const tall = Math.max(height - y(bytes), 3);
    context.fillStyle = theme.device;
    context.globalAlpha = 0.7;
    context.fillRect(x(start), height - tall, Math.max(x(end) - x(start), 2), tall);
    context.globalAlpha = 1;
  }
  // On the right, since the first of equal peaks is the one that is marked.
  for (const level of levels) {
    const text = formatBytes(level);
    label(surface, text, width - PADDING - context.measureText(text).width, y(level), theme.muted);
  }
  context.fillStyle = theme.text;
  context.fillRect(x(marks.atUs), LABEL_ROOM, 1, height);
  paintPeak(surface, allocator, x(allocator.peak_at_us), y(allocator.peak_bytes));
}

type Place = (value: number) => number;

function paintArea({ context, theme, height }: Surface, use: Use, x: Place, y: Place): void {
  const { allocator, samples, scale, endUs, marks } = use;
  const { time_us, min, max, last } = samples;
  const [from, to] = [rowAt(samples, scale.range.start), rowAt(samples, scale.range.end)];
  const level = (row: number) => (row < 0 ? allocator.start_bytes : last[row]);
  const eachStep = (paint: (row: number, left: number, width: number) => void) => {
    for (let row = from; row <= to; row++) {
      const left = x(row < 0 ? 0 : time_us[row]);
      paint(row, left, x(row + 1 < time_us.length ? time_us[row + 1] : endUs) - left);
    }
  };
  context.fillStyle = marks ? theme.accentSoft : theme.hover;
  eachStep((row, left, width) => {
    if (width > 0) context.fillRect(left, y(level(row)), width, height);
  });
  context.fillStyle = marks ? theme.accent : theme.muted;
  eachStep((row, left, width) => {
    if (width > 0) context.fillRect(left, y(level(row)), width, 1);
    if (row <= from) return;
    const high = y(Math.max(max[row], level(row - 1)));
    context.fillRect(left, high, 1, y(Math.min(min[row], level(row - 1))) - high + 1);
  });
}

function paintPeak(surface: Surface, { peak_bytes }: Allocator, x: number, y: number): void {
  const { context, theme, width } = surface;
  if (x < 0 || x > width) return;
  context.fillStyle = theme.slow;
  context.beginPath();
  context.arc(x + 0.5, y, 3.5, 0, 2 * Math.PI);
  context.fill();
  const text = `Peak ${formatBytes(peak_bytes)}`;
  const length = context.measureText(text).width;
  label(
    surface,
    text,
    clamp(x - length / 2, PADDING, width - length - PADDING),
    y - 12,
    theme.text,
  );
}

/** On a plate, so that the curve does not run through it. */
function label({ context, theme }: Surface, text: string, x: number, y: number, colour: string) {
  context.fillStyle = theme.surface;
  context.beginPath();
  context.roundRect(x - 3, y - 7, context.measureText(text).width + 6, 14, 3);
  context.fill();
  context.fillStyle = colour;
  context.fillText(text, x, y + 0.5);
}
