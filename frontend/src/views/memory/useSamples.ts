import { computed } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import type { SliceWindow } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import { contains, type TimeRange } from "../../viewer/timeRange";
import type { Viewport } from "../../viewer/viewport";
import { rangeToFetch } from "./samples";

// The fetched range is up to five windows long.
const BUCKETS_PER_PIXEL = 4;
const MAX_BUCKETS = 16_384;

/** The counters' samples: fine ones around the window, and coarse ones while those load. */
export function useSamples(profile: string, counters: number[], viewport: Viewport) {
  const useRange = (range: TimeRange | null, perPixel: number) => {
    const width = Math.min(perPixel * screen.width, MAX_BUCKETS);
    const window = range && { start_us: range.start, end_us: range.end };
    const params = window && { profile, ...window, width, tracks: [], counters };
    return useRequest("slices", params, { binary: true });
  };
  // As text, so that the view renders again only when the range changes.
  const wanted = useMemo(
    () => computed(() => JSON.stringify(rangeToFetch(viewport.range))),
    [viewport],
  );
  const whole = useRange(viewport.home, 1);
  const near = useRange(JSON.parse(wanted.value), BUCKETS_PER_PIXEL);
  const latest = useRef<SliceWindow>(undefined);
  latest.current = near.data ?? latest.current;
  const fine = latest.current;

  const samplesOf = (counter: number) => {
    const covers = fine && contains({ start: fine.start_us, end: fine.end_us }, viewport.range);
    return (covers ? fine : whole.data)?.counters.find(({ id }) => id === counter);
  };
  return { samplesOf, loaded: Boolean(whole.data), error: whole.error ?? near.error };
}
