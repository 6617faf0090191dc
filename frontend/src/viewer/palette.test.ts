import { expect, test } from "vitest";
import { answerOf } from "../testing/profiles";
import { Colouring, sliceColour } from "./palette";

const light = { dark: false, surface: "#fff", muted: "#666666" };
const dark = { dark: true, surface: "#16181d", muted: "#999999" };

function luminance(css: string): number {
  const [red, green, blue] = css
    .slice(1)
    .match(/../g)
    .map((hex) => {
      const value = Number.parseInt(hex, 16) / 255;
      return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
    });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

test.each([light, dark])("every label has a contrast of 4.5 or more (dark: $dark)", (theme) => {
  const id = Array.from({ length: 2000 }, (_, index) => index);
  const kinds = ["work", "copy", "collective", "input", "mark"];
  const names = {
    id,
    label: id.map((n) => (n * 7919).toString(36)),
    kind: id.map((n) => kinds[n % 5]),
  };
  for (const { fill, text } of new Colouring(theme, {}).swatches({ names })) {
    const [low, high] = [luminance(fill), luminance(text)].sort((a, b) => a - b);
    expect((high + 0.05) / (low + 0.05)).toBeGreaterThanOrEqual(4.5);
  }
});

test("names that differ only in numbers share a colour", () => {
  expect(sliceColour("train 7", "mark", false)).toBe(sliceColour("train 812", "mark", false));
});

test("a colour function overrides the palette, and unlit names fade", () => {
  const fill = (litNames?: Set<number>) =>
    new Colouring(light, { colourOf: () => 0xff0000, litNames }).swatches(answerOf())[0].fill;
  expect([fill(), fill(new Set([7])), fill(new Set([8]))]).toEqual([
    "#ff0000",
    "#ff0000",
    "#ffcccc",
  ]);
});
