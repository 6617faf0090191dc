/** Stacks processes, tracks and counters into rows. All sizes are CSS pixels. */

import type { Counter, Overview, Side, SlicePlace, Track } from "../api/types";
import { firstIndex } from "../ui/numbers";
import { type Arrangement, counterKey, passesFilter, processKey, trackKey } from "./arrangement";

export const HEADER_HEIGHT = 26;
export const MIN_TRACK_HEIGHT = 26;
const LANE_HEIGHT = 19;
const TRACK_PADDING = 4;
const COUNTER_HEIGHT = 44;
// A folded track keeps a miniature of its top lanes.
const FOLDED_LANES = 6;
const FOLDED_LANE_HEIGHT = 3;
const PARKED_RATIO = 50;

interface RowBase {
  key: string;
  name: string;
  top: number;
  height: number;
}

export interface ProcessRow extends RowBase {
  type: "process";
  side: Side;
  folded: boolean;
  members: number;
  tracks: Track[];
  /** Where the last of its rows ends. */
  bottom: number;
}

export interface TrackRow extends RowBase {
  type: "track";
  track: Track;
  folded: boolean;
  lanes: number;
  lanesTop: number;
  laneHeight: number;
  /** For a pinned row, the name of its process. */
  pinnedFrom?: string;
}

export interface CounterRow extends RowBase {
  type: "counter";
  counter: Counter;
  pinnedFrom?: string;
}

export type Row = ProcessRow | TrackRow | CounterRow;

/** The tracks that a row stands for. */
export function tracksIn(row: Row): Track[] {
  if (row.type === "track") return [row.track];
  return row.type === "process" && row.folded ? row.tracks : [];
}

const isTrack = (member: Track | Counter) => "role" in member;
const keyOf = (member: Track | Counter) => (isTrack(member) ? trackKey : counterKey)(member.id);

export class Layout {
  /** The pinned rows come first. */
  readonly rows: Row[] = [];
  readonly pinned: Row[];
  readonly pinnedHeight: number;
  readonly processes: ProcessRow[] = [];
  height = 0;
  /** Each track's row, or that of its process where the process is folded. */
  private readonly rowOfTrack = new Map<number, TrackRow | ProcessRow>();
  /** The number of slices on the fullest track that is not bookkeeping. */
  private readonly mostSlices: number;

  constructor(
    { processes, tracks, counters }: Pick<Overview, "processes" | "tracks" | "counters">,
    private readonly arrangement: Arrangement,
  ) {
    const { folds, filter, lifetimes } = arrangement;
    this.mostSlices = tracks.reduce(
      (most, { role, slices }) => (role === "bookkeeping" ? most : Math.max(most, slices)),
      0,
    );
    const offered = [
      ...tracks.filter((each) => lifetimes || each.role !== "lifetimes"),
      ...counters,
    ];
    const members = new Map(offered.map((member) => [keyOf(member), member]));

    for (const key of arrangement.pinned) {
      const member = members.get(key);
      if (member) this.addMember(member).pinnedFrom = processes[member.process].name || "?";
      members.delete(key);
    }
    this.pinned = [...this.rows];
    this.pinnedHeight = this.height;

    const hidden = new Set(arrangement.hidden);
    const groups = processes.map((): (Track | Counter)[] => []);
    for (const [key, member] of members) {
      const { process, name } = member;
      if (hidden.has(key) || hidden.has(processKey(process))) continue;
      if (passesFilter(filter, processes[process].name, name)) groups[process].push(member);
    }
    const rank = (group: (Track | Counter)[]) => Number(group.every((each) => this.isMinor(each)));
    for (const [index, group] of [...groups.entries()].sort((a, b) => rank(a[1]) - rank(b[1]))) {
      if (group.length === 0) continue;
      group.sort((a, b) => rank([a]) - rank([b]));
      const key = processKey(index);
      const folded = folds.get(key) ?? (!filter && rank(group) === 1);
      const header = this.add<ProcessRow>({
        ...processes[index],
        type: "process",
        key,
        top: this.height,
        height: HEADER_HEIGHT,
        folded,
        members: group.length,
        tracks: group.filter(isTrack),
        bottom: 0,
      });
      this.processes.push(header);
      if (folded) for (const { id } of header.tracks) this.rowOfTrack.set(id, header);
      else for (const member of group) this.addMember(member);
      header.bottom = this.height;
    }
  }

  /** The rows that reach into the range from `top` to `bottom`. */
  between(top: number, bottom: number): Row[] {
    const { rows } = this;
    const first = firstIndex(0, rows.length, (index) => rows[index].top + rows[index].height > top);
    return rows.slice(
      first,
      firstIndex(first, rows.length, (index) => rows[index].top > bottom),
    );
  }

  processAt(y: number): ProcessRow | undefined {
    const { processes } = this;
    return processes[firstIndex(0, processes.length, (index) => processes[index].bottom > y)];
  }

  isOpen(track: number): boolean {
    return this.rowOfTrack.get(track)?.folded === false;
  }

  /** Where a lane is drawn. One that is folded away gets the nearest place that is not. */
  laneBox({ track, lane }: Pick<SlicePlace, "track" | "lane">) {
    const row = this.rowOfTrack.get(track);
    if (row?.type !== "track") return row && { top: row.top, height: row.height };
    const top = row.lanesTop + Math.min(lane, row.lanes - 1) * row.laneHeight;
    return { top, height: row.laneHeight - 1 };
  }

  private add<R extends Row>(row: R): R {
    this.rows.push(row);
    this.height += row.height;
    return row;
  }

  /** Bookkeeping, and threads that sit in one call stack, unless the profile has little else. */
  private isMinor(member: Track | Counter): boolean {
    if (!isTrack(member) || this.mostSlices === 0) return false;
    const { role, side, lanes, slices } = member;
    const isParked = side === "host" && role === "work" && lanes > 2 && slices === lanes;
    return role === "bookkeeping" || (isParked && slices * PARKED_RATIO < this.mostSlices);
  }

  private addMember(member: Track | Counter): TrackRow | CounterRow {
    return isTrack(member) ? this.addTrack(member) : this.addCounter(member);
  }

  private addTrack(track: Track): TrackRow {
    const key = trackKey(track.id);
    const { folds, allFolded } = this.arrangement;
    const folded = folds.get(key) ?? (this.isMinor(track) || (allFolded && track.lanes > 1));
    const lanes = Math.max(1, folded ? Math.min(track.lanes, FOLDED_LANES) : track.lanes);
    const laneHeight = folded ? FOLDED_LANE_HEIGHT * (lanes > 3 ? 1 : 2) : LANE_HEIGHT;
    const height = Math.max(MIN_TRACK_HEIGHT, lanes * laneHeight + 2 * TRACK_PADDING - 1);
    const top = this.height;
    const lanesTop = top + Math.floor((height - lanes * laneHeight + 1) / 2);
    const { name } = track;
    const place = { top, height, lanes, lanesTop, laneHeight };
    const row = this.add<TrackRow>({ type: "track", key, name, track, folded, ...place });
    this.rowOfTrack.set(track.id, row);
    return row;
  }

  private addCounter(counter: Counter): CounterRow {
    const { id, name } = counter;
    const place = { top: this.height, height: COUNTER_HEIGHT };
    return this.add({ type: "counter", key: counterKey(id), name, counter, ...place });
  }
}
