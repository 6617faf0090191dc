import { expect, test } from "vitest";
import { answerOf } from "../../testing/profiles";
import { TimeScale } from "../timeRange";
import { LaneStrip } from "./laneStrip";

/** Paints 0 to 100 µs into 100 pixels. */
function paint(...rows: Parameters<typeof answerOf>) {
  const pixels = new Uint32Array(100);
  const scale = new TimeScale({ start: 0, end: 100 }, 100);
  const wide: number[] = [];
  const instants: number[] = [];
  const run = { from: 0, to: rows.length };
  new LaneStrip(100).paint(
    pixels,
    answerOf(...rows),
    run,
    scale.range,
    scale,
    [{ pixel: 1, thinPixel: 2 }],
    {
      wide: (index) => wide.push(index),
      instant: (index) => instants.push(index),
    },
  );
  return { opacity: Array.from(pixels, (pixel) => pixel >>> 24), wide, instants };
}

test("a busy pixel is solid, a nearly idle one faint, and an idle one clear", () => {
  const { opacity } = paint([10.2, 0.01, 90, 255], [11.2, 0.01, 2, 5], [13.5, 1e-6]);
  expect(opacity[10]).toBe(255);
  expect(opacity[11]).toBeLessThan(128);
  expect(opacity[12]).toBe(0);
  expect(opacity[13]).toBeGreaterThan(50);
});

test("neighbouring blocks have a gap between them", () => {
  expect(paint([-2, 5], [3, 4]).opacity.slice(0, 8)).toEqual([255, 255, 0, 255, 255, 255, 0, 0]);
});

test("wide slices and instants are left to be drawn as shapes", () => {
  const { wide, instants } = paint([-900, 50], [-500, 540], [50, 0], [300, 50]);
  expect({ wide, instants }).toEqual({ wide: [1], instants: [2] });
});
