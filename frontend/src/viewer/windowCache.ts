import { batch, signal } from "@preact/signals";
import { errorMessage } from "../api/client";
import type { CounterColumns, Params, SliceWindow } from "../api/types";
import type { Row } from "./layout";
import { contains, padded, span, type TimeRange, type TimeScale } from "./timeRange";

const PS_PER_US = 1e6;
/** Fetched beyond each side of the view, as a share of its width. */
const MARGIN = 0.5;
const MAX_CACHED_ROWS = 400;

/** One row's part of an answer. */
export interface Chunk {
  range: TimeRange;
  /** The resolution asked for: buckets of 2 ** level picoseconds. */
  level: number;
  answer: SliceWindow;
  /** By lane, the run of `answer.slices` that lies in it. Empty lanes are holes. */
  lanes: ({ from: number; to: number } | undefined)[];
  samples?: CounterColumns;
}

export interface RowData {
  latest: Chunk;
  /** Fills in around `latest` while the answer to a zoom out or a long pan is on its way. */
  widest: Chunk;
}

/** Subsets have caches of their own, so that their slices show however short they are. */
export interface Layers {
  all: WindowCache;
  faults?: WindowCache;
  hits?: WindowCache;
}

export type FetchWindow = (
  params: Omit<Params<"slices">, "profile">,
  signal: AbortSignal,
) => Promise<SliceWindow>;

/**
 * Holds what has been fetched for each row, and fetches what the view lacks. One request runs at
 * a time and the next is made for wherever the view is by then, so a gesture never builds a queue.
 */
export class WindowCache {
  /** Changes whenever data arrives. */
  readonly revision = signal(0);
  readonly error = signal<string | null>(null);
  private readonly rows = new Map<string, RowData>();
  private readonly lifetime = new AbortController();
  private fetching = false;

  constructor(private readonly fetchWindow: FetchWindow) {}

  get(row: Row): RowData | undefined {
    return this.rows.get(row.key);
  }

  /**
   * Returns whether the `visible` rows are complete at this scale. If they are not, it fetches
   * them along with the `nearby` ones; call it again when `revision` changes.
   */
  ensure(visible: Row[], nearby: Row[], scale: TimeScale): boolean {
    const level = Math.max(0, Math.floor(Math.log2(PS_PER_US / scale.pixelsPerUs)));
    const serves = (chunk: Chunk) => chunk.level === level && contains(chunk.range, scale.range);
    const isMissing = (row: Row) => {
      const data = this.get(row);
      if (!data) return row.type !== "process";
      if (!serves(data.latest) && serves(data.widest)) data.latest = data.widest;
      return !serves(data.latest);
    };
    if (visible.filter(isMissing).length === 0) return true;
    if (!this.fetching && this.error.peek() === null) {
      this.fetch(nearby.filter(isMissing), padded(scale.range, MARGIN), level);
    }
    return false;
  }

  retry(): void {
    this.announce(null);
  }

  dispose(): void {
    this.lifetime.abort();
  }

  private async fetch(rows: Row[], range: TimeRange, level: number): Promise<void> {
    const buckets = (span(range) * PS_PER_US) / 2 ** level;
    const params = {
      start_us: range.start,
      end_us: range.end,
      // The server rounds its bucket down to a power of two, so aim between two of them.
      width: Math.ceil(buckets * 0.6),
      tracks: rows.flatMap((row) => (row.type === "track" ? row.track.id : [])),
      counters: rows.flatMap((row) => (row.type === "counter" ? row.counter.id : [])),
    };
    let failure = null;
    this.fetching = true;
    try {
      const answer = await this.fetchWindow(params, this.lifetime.signal);
      const lanes = lanesByTrack(answer);
      for (const row of rows) {
        const chunk: Chunk = { range, level, answer, lanes: [] };
        if (row.type === "track") chunk.lanes = lanes.get(row.track.id) ?? [];
        if (row.type === "counter") {
          chunk.samples = answer.counters.find(({ id }) => id === row.counter.id);
        }
        this.store(row, chunk);
      }
    } catch (error) {
      failure = errorMessage(error);
    }
    this.fetching = false;
    if (!this.lifetime.signal.aborted) this.announce(failure);
  }

  private announce(error: string | null): void {
    batch(() => {
      this.error.value = error;
      this.revision.value++;
    });
  }

  private store(row: Row, chunk: Chunk): void {
    const before = this.get(row)?.widest;
    const widest = before && before.level > chunk.level ? before : chunk;
    // A Map keeps the order of insertion, so the first key is the one fetched longest ago.
    this.rows.delete(row.key);
    this.rows.set(row.key, { latest: chunk, widest });
    for (const key of this.rows.keys()) {
      if (this.rows.size <= MAX_CACHED_ROWS) break;
      this.rows.delete(key);
    }
  }
}

function lanesByTrack({ lanes }: SliceWindow): Map<number, Chunk["lanes"]> {
  const byTrack = new Map<number, Chunk["lanes"]>();
  for (let index = 0; index < lanes.track.length; index++) {
    const runs = byTrack.get(lanes.track[index]) ?? [];
    runs[lanes.lane[index]] = { from: lanes.offsets[index], to: lanes.offsets[index + 1] };
    byTrack.set(lanes.track[index], runs);
  }
  return byTrack;
}

/** Splits the view into parts, each with the best chunk there is for it. */
export function coverage({ latest, widest }: RowData, view: TimeRange) {
  const part = (chunk: Chunk, start: number, end: number) => ({
    chunk,
    start: Math.max(start, view.start, chunk.range.start),
    end: Math.min(end, view.end, chunk.range.end),
  });
  return [
    part(widest, view.start, latest.range.start),
    part(latest, view.start, view.end),
    part(widest, latest.range.end, view.end),
  ].filter(({ start, end }) => start < end);
}
