import type { SliceWindow } from "../../api/types";
import { firstIndex } from "../../ui/numbers";
import type { Swatch } from "../palette";
import type { TimeRange, TimeScale } from "../timeRange";

/** From this many CSS pixels a slice is a solid block, with a gap after it. */
const SOLID_WIDTH = 3;
/** From this many it is a shape of its own, with room for a label. */
const LABELLED_WIDTH = 26;
/** An instant with less room than this on either side stays a thin line, and covers nothing. */
const INSTANT_ROOM = 8;
/** The opacity of a pixel that is all but idle. A lone short slice must still be seen. */
const FAINTEST = 0.48;
const OPAQUE = 0xff << 24;

/** Receives the slices that a strip leaves out, as indexes into the answer. */
export interface StripLeftovers {
  wide(index: number): void;
  instant(index: number): void;
}

/**
 * Paints a lane into one row of device pixels, which costs a few array writes per slice where the
 * canvas would cost a call. A pixel's opacity shows how much of its time is busy, and its colour
 * is that of the slice that covers most of it.
 */
export class LaneStrip {
  private readonly busy: Float32Array;
  private readonly largestShare: Float32Array;
  private readonly colour: Uint32Array;

  constructor(readonly width: number) {
    this.busy = new Float32Array(width);
    this.largestShare = new Float32Array(width);
    this.colour = new Uint32Array(width);
  }

  /** Paints the slices of `run` that touch `part` of the view into `pixels`. */
  paint(
    pixels: Uint32Array,
    { slices, bucket_us }: SliceWindow,
    run: { from: number; to: number },
    part: TimeRange,
    scale: TimeScale,
    swatches: Swatch[],
    leftovers: StripLeftovers,
  ): void {
    const { start_us, duration_us, name, count, fill } = slices;
    const ratio = this.width / scale.width;
    const perUs = scale.pixelsPerUs * ratio;
    const origin = scale.range.start;
    const left = Math.max(0, Math.round((part.start - origin) * perUs));
    const right = Math.min(this.width, Math.round((part.end - origin) * perUs));
    const bucketWidth = bucket_us * perUs;

    const inside = firstIndex(run.from, run.to, (index) => start_us[index] >= part.start);
    for (let index = Math.max(run.from, inside - 1); index < run.to; index++) {
      const start = start_us[index];
      if (start > part.end + bucket_us) break;
      const x = (start - origin) * perUs;
      const width = duration_us[index] * perUs;
      const swatch = swatches[name[index]];
      let from = x;

      if (count[index] > 1) {
        // Only the longest of the bucket's slices is known, so the bucket stands for them all.
        const bucketX = (Math.floor(start / bucket_us) * bucket_us - origin) * perUs;
        from = bucketX + bucketWidth;
        const share = Math.max(fill[index], 1) / 255;
        this.cover(Math.max(bucketX, left), Math.min(from, right), share, swatch.thinPixel);
      }
      if (width >= LABELLED_WIDTH * ratio) {
        leftovers.wide(index);
      } else if (width >= SOLID_WIDTH * ratio) {
        const end = Math.min(Math.round(x + width) - 1, right);
        if (end > left) pixels.fill(OPAQUE | swatch.pixel, Math.max(Math.round(x), left), end);
      } else if (width > 0) {
        const end = Math.max(x + width, x + 1e-3);
        this.cover(Math.max(from, left), Math.min(end, right), 1, swatch.thinPixel);
      } else {
        this.cover(Math.max(x, left), Math.min(x + 1e-3, right), 1, swatch.thinPixel);
        const room = INSTANT_ROOM / scale.pixelsPerUs;
        const before = index - 1;
        const clearBefore =
          index === run.from || start_us[before] + duration_us[before] < start - room;
        const clearAfter = index + 1 === run.to || start_us[index + 1] > start + room;
        if (clearBefore && clearAfter) leftovers.instant(index);
      }
    }
    this.flush(pixels, left, right);
  }

  private cover(from: number, to: number, density: number, colour: number): void {
    if (to <= from) return;
    for (let pixel = Math.floor(from); pixel < to; pixel++) {
      const share = (Math.min(to, pixel + 1) - Math.max(from, pixel)) * density;
      this.busy[pixel] += share;
      if (share > this.largestShare[pixel]) {
        this.largestShare[pixel] = share;
        this.colour[pixel] = colour;
      }
    }
  }

  private flush(pixels: Uint32Array, left: number, right: number): void {
    const { busy, colour } = this;
    for (let pixel = left; pixel < right; pixel++) {
      if (busy[pixel] === 0 || pixels[pixel] !== 0) continue;
      const opacity = FAINTEST + (1 - FAINTEST) * Math.min(busy[pixel], 1);
      pixels[pixel] = (Math.round(opacity * 255) << 24) | colour[pixel];
    }
    busy.fill(0);
    this.largestShare.fill(0);
  }
}

/** Makes every painted pixel opaque, and widens each lone one by `spread` to either side. */
export function embolden(pixels: Uint32Array, spread: number): void {
  for (let pixel = 0; pixel < pixels.length; pixel++) {
    if (pixels[pixel] === 0) continue;
    pixels[pixel] |= OPAQUE;
    if (pixels[pixel - 1] || pixels[pixel + 1]) continue;
    for (let near = pixel - spread; near <= pixel + spread; near++) pixels[near] ||= pixels[pixel];
    pixel += spread;
  }
}
