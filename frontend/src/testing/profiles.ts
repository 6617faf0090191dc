import type { SliceWindow, Track } from "../api/types";

/** One process for each list of tracks. */
export function overviewOf(...processes: Partial<Track>[][]) {
  const tracks = processes
    .flatMap((members, process) => members.map((track) => ({ process, ...track })))
    .map(
      (track, id): Track => ({
        id,
        name: `track ${id}`,
        side: "host",
        role: "work",
        lanes: 1,
        slices: 1,
        ...track,
      }),
    );
  return {
    processes: processes.map((_, index) => ({ name: `process ${index}`, side: "host" as const })),
    tracks,
    counters: [],
  };
}

type SliceRow = [start: number, duration: number, count?: number, fill?: number];

/** An answer with these slices in lane 0 of track 0, in buckets of one microsecond. */
export function answerOf(...rows: SliceRow[]): SliceWindow {
  return {
    start_us: 0,
    end_us: 100,
    bucket_us: 1,
    lanes: { track: [0], lane: [0], offsets: [0, rows.length] },
    slices: {
      id: rows.map((_, index) => index),
      start_us: rows.map((row) => row[0]),
      duration_us: rows.map((row) => row[1]),
      count: rows.map((row) => row[2] ?? 1),
      fill: rows.map((row) => row[3] ?? 255),
      name: rows.map(() => 0),
    },
    names: { id: [7], label: ["op"], kind: ["work"] },
    counters: [],
  };
}
