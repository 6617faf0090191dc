import type { Counter, SliceKind, SlicePlace } from "../api/types";
import { firstIndex } from "../ui/numbers";
import type { CounterRow, Row, TrackRow } from "./layout";
import type { TimeScale } from "./timeRange";
import { type Chunk, coverage, type Layers, type WindowCache } from "./windowCache";

/** How far the pointer may miss a thin slice, in pixels. */
const REACH = 4;

export interface SliceHit extends SlicePlace {
  type: "slice";
  nameId: number;
  label: string;
  kind: SliceKind;
  /** Shorter slices that share its pixel. */
  others: number;
}

export interface CounterHit {
  type: "counter";
  counter: Counter;
  time_us: number;
  value: number;
  min: number;
  max: number;
}

export type Hit = SliceHit | CounterHit;

/** What is under a point of a row. Thin faults and search hits are drawn on top, so they win. */
export function hitAt(
  { all, faults, hits }: Layers,
  row: Row,
  scale: TimeScale,
  x: number,
  y: number,
): Hit | null {
  const time = scale.time(x);
  const hitIn = (cache?: WindowCache) => {
    const data = cache?.get(row);
    const parts = data ? coverage(data, scale.range) : [];
    const part = parts.find(({ start, end }) => start <= time && time <= end);
    if (!part || row.type === "process") return null;
    if (row.type === "counter") return sampleAt(row, part.chunk, time);
    return sliceAt(row, part.chunk, scale, x, y);
  };
  const isThin = (hit: Hit | null) =>
    hit?.type === "slice" && hit.duration_us * scale.pixelsPerUs < REACH;
  return [faults, hits].map(hitIn).find(isThin) ?? hitIn(all);
}

/** The slice under a point, or else the nearest within reach. `y` is in the layout's pixels. */
export function sliceAt(
  row: TrackRow,
  chunk: Chunk,
  scale: TimeScale,
  x: number,
  y: number,
): SliceHit | null {
  const lane = row.lanes === 1 ? 0 : Math.floor((y - row.lanesTop) / row.laneHeight);
  const run = lane < row.lanes && chunk.lanes[lane];
  if (!run) return null;
  const { slices, names } = chunk.answer;
  const time = scale.time(x);
  const distance = (index: number) => {
    if (index < run.from || index >= run.to) return Number.POSITIVE_INFINITY;
    const start = slices.start_us[index];
    return Math.max(start - time, time - start - slices.duration_us[index], 0) * scale.pixelsPerUs;
  };
  const next = firstIndex(run.from, run.to, (index) => slices.start_us[index] > time);
  const nearest = distance(next) < distance(next - 1) ? next : next - 1;
  if (distance(nearest) > REACH) return null;
  const name = slices.name[nearest];
  const duration = slices.duration_us[nearest];
  const isThin = duration * scale.pixelsPerUs < REACH;
  return {
    type: "slice",
    id: slices.id[nearest],
    track: row.track.id,
    lane,
    start_us: slices.start_us[nearest],
    duration_us: duration,
    nameId: names.id[name],
    label: names.label[name],
    kind: names.kind[name],
    others: isThin ? Math.max(slices.count[nearest] - 1, 0) : 0,
  };
}

export function sampleAt(
  { counter }: CounterRow,
  { samples }: Chunk,
  us: number,
): CounterHit | null {
  if (!samples) return null;
  const { time_us, last, min, max } = samples;
  const index = firstIndex(0, time_us.length, (sample) => time_us[sample] > us) - 1;
  if (index < 0) return null;
  const sample = { time_us: time_us[index], value: last[index], min: min[index], max: max[index] };
  return { type: "counter", counter, ...sample };
}
