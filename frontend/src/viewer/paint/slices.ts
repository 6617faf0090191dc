import { LabelFitter } from "../labels";
import type { TrackRow } from "../layout";
import type { Colouring, Swatch } from "../palette";
import { coverage } from "../windowCache";
import { embolden, LaneStrip } from "./laneStrip";
import type { Scene } from "./scene";

const CORNER_RADIUS = 3;
const LABEL_PADDING = 4;
const MIN_LABELLED_HEIGHT = 12;
const INSTANT_RADIUS = 4;

interface VisibleLane {
  row: TrackRow;
  lane: number;
  top: number;
  height: number;
}

/** A slice that gets a shape of its own. */
interface Shape {
  lane: VisibleLane;
  left: number;
  right: number;
  swatch: Swatch;
  label: string;
}

/** Paints the slices of all visible lanes, keeping its buffers from frame to frame. */
export class SlicePainter {
  /** One row of pixels per lane, each stretched to the lane's height when drawn. */
  private readonly sheet = document.createElement("canvas");
  private image = new ImageData(1, 1);
  private strip = new LaneStrip(1);
  private labels?: LabelFitter;

  /** With `bold`, even the shortest slice is opaque and a few pixels wide. */
  paint(scene: Scene, colouring: Colouring, bold = false): void {
    const { context, ratio } = scene;
    const lanes = visibleLanes(scene);
    const width = context.canvas.width;
    const pixels = this.clearedPixels(width, lanes.length);
    const blocks: Shape[] = [];
    const instants: Shape[] = [];

    lanes.forEach((lane, index) => {
      const lanePixels = pixels.subarray(index * width, (index + 1) * width);
      this.paintLane(scene, lane, colouring, lanePixels, blocks, instants);
      if (bold) embolden(lanePixels, Math.round(ratio));
    });
    this.sheet.getContext("2d")?.putImageData(this.image, 0, 0);
    context.imageSmoothingEnabled = false;
    lanes.forEach(({ top, height }, index) => {
      context.drawImage(this.sheet, 0, index, width, 1, 0, top, width / ratio, height);
    });
    for (const instant of instants) paintInstant(scene, instant);
    for (const block of blocks) this.paintBlock(scene, block);
  }

  private paintLane(
    { cache, scale }: Scene,
    lane: VisibleLane,
    colouring: Colouring,
    pixels: Uint32Array,
    blocks: Shape[],
    instants: Shape[],
  ): void {
    const data = cache.get(lane.row);
    for (const part of data ? coverage(data, scale.range) : []) {
      const run = part.chunk.lanes[lane.lane];
      if (!run) continue;
      const { answer } = part.chunk;
      const { slices, names } = answer;
      const swatches = colouring.swatches(answer);
      const shape = (index: number): Shape => ({
        lane,
        left: scale.x(slices.start_us[index]),
        right: scale.x(slices.start_us[index] + slices.duration_us[index]),
        swatch: swatches[slices.name[index]],
        label: names.label[slices.name[index]],
      });
      this.strip.paint(pixels, answer, run, part, scale, swatches, {
        wide: (index) => blocks.push(shape(index)),
        instant: (index) => {
          if (lane.height >= MIN_LABELLED_HEIGHT) instants.push(shape(index));
        },
      });
    }
  }

  private paintBlock({ context, width, ratio, snap }: Scene, shape: Shape): void {
    const { top, height } = shape.lane;
    if (shape.right < 0 || shape.left > width) return;
    // Canvas coordinates are single precision, so far-off edges are brought near.
    const left = snap(Math.max(shape.left, -CORNER_RADIUS));
    const right = snap(Math.min(shape.right, width + CORNER_RADIUS + 1)) - 1 / ratio;
    context.fillStyle = shape.swatch.fill;
    if (height < MIN_LABELLED_HEIGHT) {
      context.fillRect(left, top, right - left, height);
      return;
    }
    context.beginPath();
    context.roundRect(left, top, right - left, height, CORNER_RADIUS);
    context.fill();

    this.labels ??= new LabelFitter((text) => context.measureText(text).width);
    const textLeft = Math.max(left, 0) + LABEL_PADDING;
    const text = this.labels.fit(shape.label, Math.min(right, width) - textLeft - 1);
    context.fillStyle = shape.swatch.text;
    context.fillText(text, textLeft, top + height / 2 + 0.5);
  }

  private clearedPixels(width: number, lanes: number): Uint32Array {
    if (this.image.width !== width || this.image.height < lanes) {
      this.image = new ImageData(width, lanes + 16);
      this.sheet.width = width;
      this.sheet.height = this.image.height;
      this.strip = new LaneStrip(width);
    }
    return new Uint32Array(this.image.data.buffer).fill(0);
  }
}

function visibleLanes({ rows, scrollTop, height, snap }: Scene): VisibleLane[] {
  const lanes: VisibleLane[] = [];
  for (const row of rows) {
    if (row.type !== "track") continue;
    const first = Math.max(0, Math.floor((scrollTop - row.lanesTop) / row.laneHeight));
    for (let lane = first; lane < row.lanes; lane++) {
      const top = row.lanesTop + lane * row.laneHeight;
      if (top > scrollTop + height) break;
      lanes.push({ row, lane, top: snap(top), height: snap(row.laneHeight - 1) });
    }
  }
  return lanes;
}

function paintInstant({ context, theme }: Scene, { lane, left: x, swatch }: Shape): void {
  const y = lane.top + lane.height / 2;
  context.beginPath();
  context.moveTo(x, y - INSTANT_RADIUS - 1);
  context.lineTo(x + INSTANT_RADIUS, y);
  context.lineTo(x, y + INSTANT_RADIUS + 1);
  context.lineTo(x - INSTANT_RADIUS, y);
  context.closePath();
  context.fillStyle = swatch.fill;
  context.fill();
  context.strokeStyle = theme.muted;
  context.lineWidth = 0.75;
  context.stroke();
}
