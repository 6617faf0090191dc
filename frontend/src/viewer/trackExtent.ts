import { request } from "../api/client";
import type { Track } from "../api/types";
import { ALL_TIME, rangeOf, span, type TimeRange, union } from "./timeRange";

const WIDTH = 1000;

/** The time that a track's slices take up, which for stray events is outside the profile's. */
export async function trackExtent(profile: string, track: Track): Promise<TimeRange | null> {
  let range = ALL_TIME;
  // An answer places slices only to within a bucket, so close in until the buckets are fine.
  for (;;) {
    const { slices, bucket_us } = await request(
      "slices",
      {
        profile,
        start_us: range.start,
        end_us: range.end,
        width: WIDTH,
        tracks: [track.id],
        counters: [],
      },
      { binary: true },
    );
    if (slices.id.length === 0) return null;
    const extent = Array.from(slices.start_us, (start_us, index) =>
      rangeOf({ start_us, duration_us: slices.duration_us[index] }),
    ).reduce(union);
    const closer = { start: extent.start - bucket_us, end: extent.end + bucket_us };
    if (span(closer) > span(range) / 2 || span(closer) < 1) return extent;
    range = closer;
  }
}
