import type { CounterColumns } from "../../api/types";
import { clamp, firstIndex } from "../../ui/numbers";
import type { CounterRow } from "../layout";
import type { TimeRange } from "../timeRange";
import { coverage } from "../windowCache";
import type { Scene } from "./scene";

const PADDING = 5;

/** Draws each counter as a stepped area, up to `endUs`, where the profile ends. */
export function paintCounters(scene: Scene, endUs: number): void {
  for (const row of scene.rows) {
    const data = scene.cache.get(row);
    if (row.type !== "counter" || !data) continue;
    for (const { chunk, start, end } of coverage(data, scene.scale.range)) {
      const part = { start, end: Math.min(end, endUs) };
      if (chunk.samples && part.start < part.end) paintSamples(scene, row, chunk.samples, part);
    }
  }
}

function paintSamples(
  { context, scale, theme, snap }: Scene,
  { counter, top, height }: CounterRow,
  { time_us, min, max, last }: CounterColumns,
  part: TimeRange,
): void {
  const low = Math.min(counter.min, 0);
  const perUnit = (height - 2 * PADDING) / (Math.max(counter.max, 0) - low || 1);
  const y = (value: number) => top + height - PADDING - (value - low) * perUnit;
  const x = (us: number) => snap(scale.x(clamp(us, part.start, part.end)));
  const after = (us: number) => firstIndex(0, time_us.length, (index) => time_us[index] > us);
  const from = Math.max(after(part.start) - 1, 0);
  const to = after(part.end);
  if (from >= to) return;

  // Rectangles, because a path that zigzags through thousands of points is slow to fill.
  const eachStep = (paint: (index: number, left: number, width: number) => void) => {
    for (let index = from; index < to; index++) {
      const left = x(time_us[index]);
      paint(index, left, x(index + 1 < to ? time_us[index + 1] : part.end) - left);
    }
  };
  context.fillStyle = theme.accentSoft;
  eachStep((index, left, width) => {
    if (width > 0) context.fillRect(left, y(0), width, y(last[index]) - y(0));
  });
  context.fillStyle = theme.accent;
  eachStep((index, left, width) => {
    if (width > 1) context.fillRect(left, snap(y(last[index])), width, 1);
    if (time_us[index] < part.start) return;
    const before = last[Math.max(index - 1, 0)];
    const peak = snap(y(Math.max(max[index], before)));
    context.fillRect(left, peak, 1, snap(y(Math.min(min[index], before))) - peak + 1);
  });
}
