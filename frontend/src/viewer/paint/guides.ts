import type { Step } from "../../api/types";
import { ticks } from "../ticks";
import { overlaps, rangeOf, shifted, type TimeScale } from "../timeRange";
import type { Scene } from "./scene";

// Closer than this, step boundaries would be a wash of lines.
const MIN_STEP_WIDTH = 24;

/** The steps in view that are wide enough to mark. */
export function markedSteps(steps: Step[], scale: TimeScale, minWidth: number): Step[] {
  return steps.filter(
    (step) =>
      step.duration_us * scale.pixelsPerUs >= minWidth && overlaps(rangeOf(step), scale.range),
  );
}

/** What lies behind the slices: ruler ticks, row borders, step boundaries and headers. */
export function paintGuides(scene: Scene, steps: Step[], offsetUs: number): void {
  const { context, scale, theme, width, height, scrollTop, snap } = scene;
  const depth = Math.min(height, scene.layout.height - scrollTop);
  const vertical = (us: number) => context.fillRect(snap(scale.x(us)), scrollTop, 1, depth);

  context.fillStyle = theme.grid;
  for (const { us } of ticks(shifted(scale.range, -offsetUs), width).marks) vertical(us + offsetUs);
  for (const row of scene.rows) context.fillRect(0, snap(row.top + row.height - 1), width, 1);

  context.fillStyle = theme.neutral;
  for (const step of markedSteps(steps, scale, MIN_STEP_WIDTH)) vertical(step.start_us);

  context.fillStyle = theme.hover;
  for (const row of scene.rows) {
    if (row.type === "process") context.fillRect(0, row.top, width, row.height);
  }
}
