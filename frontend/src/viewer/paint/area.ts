import { formatDuration } from "../../ui/format";
import { clamp } from "../../ui/numbers";
import type { Area } from "../area";
import { tracksIn } from "../layout";
import { span } from "../timeRange";
import type { Scene } from "./scene";

const LABEL_HEIGHT = 18;

/** Tints the area's rows, and writes its length above the first of them. */
export function paintArea({ context, theme, scale, sight, width, snap }: Scene, area: Area): void {
  const [left, right] = [area.start, area.end].map((us) => snap(clamp(scale.x(us), -2, width + 2)));
  const chosen = new Set(area.tracks);
  let labelTop = Number.POSITIVE_INFINITY;
  context.fillStyle = theme.accent;
  for (const band of [sight.pinned, sight.body]) {
    for (const row of band.rows) {
      if (!tracksIn(row).some(({ id }) => chosen.has(id))) continue;
      const top = Math.max(row.top, band.top);
      labelTop = Math.min(labelTop, top);
      context.globalAlpha = 0.16;
      context.fillRect(left, top, right - left, row.top + row.height - top);
    }
  }
  context.globalAlpha = 1;
  const { top } = sight.pinned;
  for (const x of [left, right]) context.fillRect(x, top, 1, sight.body.bottom - top);
  if (right < 0 || left > width || !Number.isFinite(labelTop)) return;

  const text = formatDuration(span(area));
  const half = context.measureText(text).width / 2 + 7;
  const x = clamp((left + right) / 2, half, width - half);
  const y = Math.max(labelTop - LABEL_HEIGHT - 3, top + 3);
  context.beginPath();
  context.roundRect(x - half, y, 2 * half, LABEL_HEIGHT, LABEL_HEIGHT / 2);
  context.fill();
  context.fillStyle = theme.surface;
  context.fillText(text, x - half + 7, y + LABEL_HEIGHT / 2 + 0.5);
}
