import type { Rgb } from "../../viewer/palette";
import type { Comparison, SideKey } from "./api";

/** From a small change to the largest. */
const SHADES = {
  light: {
    up: [0xf6c9c6, 0xef9490, 0xe0555a],
    down: [0xb9e2d9, 0x79c9b9, 0x2ea591],
    flat: 0xd8dde7,
  },
  dark: {
    up: [0x6b4043, 0x9e4a4e, 0xd9565b],
    down: [0x2f5a55, 0x2b7d70, 0x2aa792],
    flat: 0x3d4454,
  },
};

/** Colours each name by how its op changed. What is within noise, or did not run, is grey. */
export function changeColours({ ops, members }: Comparison, side: SideKey, dark: boolean) {
  const shades = SHADES[dark ? "dark" : "light"];
  const colours = new Map<number, Rgb>();
  const { row, name_id } = members[side];
  // A name may have a row for each side of the machine. The larger change is set last, and stays.
  for (const index of Array.from(row, (_, each) => each).sort((a, b) => row[b] - row[a])) {
    const delta = ops.delta_us[row[index]];
    if (ops.within_noise[row[index]]) continue;
    const share = Math.abs(delta / ops.delta_us[0]);
    const strength = [0.01, 0.1, 0.4].findLastIndex((least) => share >= least);
    if (strength >= 0) colours.set(name_id[index], shades[delta > 0 ? "up" : "down"][strength]);
  }
  return (nameId: number) => colours.get(nameId) ?? shades.flat;
}
