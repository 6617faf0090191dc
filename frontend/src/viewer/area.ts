import { formatRange, parseRange, type TimeRange } from "./timeRange";

// Bounds what a hand-edited link can make the page do.
const MAX_TRACKS = 100_000;

/** A stretch of time on some tracks. */
export interface Area extends TimeRange {
  tracks: number[];
}

/** For links: "start_end_0-5.9". */
export function formatArea(area: Area): string {
  const runs: [number, number][] = [];
  for (const track of area.tracks.toSorted((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run?.[1] === track - 1) run[1] = track;
    else runs.push([track, track]);
  }
  const tracks = runs.map(([first, last]) => (first === last ? first : `${first}-${last}`));
  return `${formatRange(area)}_${tracks.join(".")}`;
}

export function parseArea(text: string): Area | null {
  const range = parseRange(text);
  const tracks: number[] = [];
  for (const [, first, last = first] of (text.split("_")[2] ?? "").matchAll(/(\d+)(?:-(\d+))?/g)) {
    for (let id = Number(first); id <= Number(last) && tracks.length < MAX_TRACKS; id++) {
      tracks.push(id);
    }
  }
  return range && { ...range, tracks };
}
