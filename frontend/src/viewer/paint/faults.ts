import type { TrackRow } from "../layout";
import { cssColour, FAULT_COLOUR } from "../palette";
import { coverage } from "../windowCache";
import type { Scene } from "./scene";

const MIN_WIDTH = 3;
/** From this width a fault is a labelled red block already. */
const BLOCK_WIDTH = 26;
const SIGN_RADIUS = 8;

/** Draws the slices in the scene's cache as alarms, however short they are. */
export function paintFaults(scene: Scene): void {
  for (const row of scene.rows) {
    const data = scene.cache.get(row);
    if (row.type !== "track" || !data) continue;
    for (const { chunk } of coverage(data, scene.scale.range)) {
      chunk.lanes.forEach((run, lane) => {
        const { start_us, duration_us } = chunk.answer.slices;
        const spans: [number, number][] = [];
        for (let index = run?.from ?? 0; index < (run?.to ?? 0); index++) {
          const left = scene.scale.x(start_us[index]);
          const width = duration_us[index] * scene.scale.pixelsPerUs;
          const isDrawn = width >= BLOCK_WIDTH && lane < row.lanes;
          if (isDrawn || left > scene.width || left + width < 0) continue;
          const right = Math.min(left + Math.max(width, MIN_WIDTH), scene.width);
          const last = spans.at(-1);
          if (last && left <= last[1]) last[1] = right;
          else spans.push([Math.max(left, 0), right]);
        }
        paintSpans(scene, row, lane, spans);
      });
    }
  }
}

function paintSpans(scene: Scene, row: TrackRow, lane: number, spans: [number, number][]): void {
  const { context, snap } = scene;
  const top = row.folded ? row.top + 3 : row.lanesTop + lane * row.laneHeight;
  const height = row.folded ? row.height - 7 : row.laneHeight - 1;
  context.fillStyle = cssColour(FAULT_COLOUR);
  for (const [left, right] of spans) context.fillRect(snap(left), top, snap(right - left), height);
  // Each cluster gets one sign, at its first fault.
  spans.forEach(([left], index) => {
    const isFirst = index === 0 || left - spans[index - 1][1] > 3 * SIGN_RADIUS;
    if (isFirst) paintSign(scene, snap(left) + MIN_WIDTH / 2, top + height / 2);
  });
}

function paintSign({ context, theme }: Scene, x: number, y: number): void {
  context.beginPath();
  context.moveTo(x, y - SIGN_RADIUS - 1);
  context.lineTo(x + SIGN_RADIUS + 1, y + SIGN_RADIUS);
  context.lineTo(x - SIGN_RADIUS - 1, y + SIGN_RADIUS);
  context.closePath();
  context.strokeStyle = theme.surface;
  context.lineWidth = 2;
  context.stroke();
  context.fillStyle = cssColour(FAULT_COLOUR);
  context.fill();
  context.fillStyle = "#fff";
  context.fillRect(x - 1, y - 3, 2, 5.5);
  context.fillRect(x - 1, y + 4, 2, 2);
}
