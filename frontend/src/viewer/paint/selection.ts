import type { Flow, SlicePlace } from "../../api/types";
import { clamp } from "../../ui/numbers";
import type { Scene } from "./scene";

export interface Selection extends SlicePlace {
  flows?: Flow[];
  /** Keeps the viewer from unfolding and scrolling to it. */
  staysPut?: boolean;
}

const MIN_OUTLINE_WIDTH = 4;
const ARROW_LENGTH = 7;
// Canvas coordinates are single precision, so far-off ends are brought this near.
const FAR = 20_000;

function boxOf({ sight, scale }: Scene, slice: SlicePlace) {
  const lane = sight.laneBox(slice);
  if (!lane) return null;
  const x = (us: number) => clamp(scale.x(us), -FAR, FAR);
  const left = x(slice.start_us);
  const right = x(slice.start_us + slice.duration_us);
  return { ...lane, left, right, middle: lane.top + lane.height / 2 };
}

export function paintOutline(
  scene: Scene,
  slice: SlicePlace,
  colour: string,
  weight: number,
): void {
  const { context, snap } = scene;
  const box = boxOf(scene, slice);
  if (!box) return;
  const spread = Math.max(0, MIN_OUTLINE_WIDTH - (box.right - box.left)) / 2;
  const left = snap(box.left - spread);
  const width = snap(box.right + spread) - left;
  context.strokeStyle = colour;
  context.lineWidth = weight;
  context.beginPath();
  context.roundRect(
    left - weight / 2,
    box.top - weight / 2,
    width + weight,
    box.height + weight,
    3,
  );
  context.stroke();
}

/** Outlines the selected slice and draws an arrow for each of its flows. */
export function paintSelection(scene: Scene, selection: Selection): void {
  for (const flow of selection.flows ?? []) {
    paintOutline(scene, flow, scene.theme.accent, 1);
    if (flow.direction === "out") paintArrow(scene, selection, flow);
    else paintArrow(scene, flow, selection);
  }
  paintOutline(scene, selection, scene.theme.text, 2);
}

function paintArrow(scene: Scene, source: SlicePlace, target: SlicePlace): void {
  const { context, theme } = scene;
  const arrow = { line: new Path2D(), ends: new Path2D() };
  traceArrow(scene, source, target, arrow, ARROW_LENGTH);
  // A halo keeps the line visible over slices of its own colour.
  context.strokeStyle = theme.surface;
  context.lineWidth = 3;
  context.stroke(arrow.line);
  context.strokeStyle = theme.accent;
  context.lineWidth = 1.5;
  context.stroke(arrow.line);
  context.fillStyle = theme.accent;
  context.fill(arrow.ends);
}

/** Adds an arrow to the paths, unless it lies out of sight. `head` is the length of its tip. */
export function traceArrow(
  scene: Scene,
  source: SlicePlace,
  target: SlicePlace,
  { line, ends }: Record<"line" | "ends", Path2D>,
  head: number,
): void {
  const from = boxOf(scene, source);
  const to = boxOf(scene, target);
  if (!from || !to) return;
  // It leaves from the source's end, or sooner if the target has started by then.
  const startX = clamp(to.left - 2 * head, from.left, from.right);
  const endX = to.left - head;
  const misses = (a: number, b: number, low: number, size: number) =>
    Math.max(a, b) < low || Math.min(a, b) > low + size;
  if (misses(startX, to.left, 0, scene.width)) return;
  if (misses(from.middle, to.middle, scene.scrollTop, scene.height)) return;

  const bend = clamp(Math.abs(endX - startX) / 2, 16, 120);
  line.moveTo(startX, from.middle);
  line.bezierCurveTo(startX + bend, from.middle, endX - bend, to.middle, endX, to.middle);
  ends.moveTo(startX, from.middle);
  ends.arc(startX, from.middle, head * 0.35, 0, 2 * Math.PI);
  ends.moveTo(to.left, to.middle);
  ends.lineTo(endX, to.middle + head * 0.55);
  ends.lineTo(endX, to.middle - head * 0.55);
}
