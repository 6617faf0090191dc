/** Where the user is. All of it lives in the URL, and any view may use the actions. */

import { batch, signal } from "@preact/signals";
import { flagCodec, hashSignal, indexCodec, textCodec } from "../host/hash";
import { type Area, formatArea, parseArea } from "../viewer/area";
import { type Arrangement, formatArrangement, parseArrangement } from "../viewer/arrangement";
import { formatRange, padded, parseRange, type TimeRange } from "../viewer/timeRange";

const MAX_FOUND_NAME = 900;

export const profileId = hashSignal("profile", textCodec);
/** The id of a view in the registry. Null is the one that the profile opens on. */
export const tabId = hashSignal("tab", textCodec);
/** The timeline's window. Null is the whole profile. */
export const timeWindow = hashSignal<TimeRange>("window", {
  parse: parseRange,
  format: formatRange,
});
export const selectedSliceId = hashSignal("slice", indexCodec);
export const selectedArea = hashSignal<Area>("area", { parse: parseArea, format: formatArea });
/** In order of start. A mark of one moment has no length. */
export const marks = hashSignal<TimeRange[]>("marks", {
  parse: (text) => text.split("~").flatMap((mark) => parseRange(mark, true) ?? []),
  format: (ranges) => ranges.map(formatRange).join("~"),
});
export const trackArrangement = hashSignal<Arrangement>("tracks", {
  parse: parseArrangement,
  format: formatArrangement,
});
export const trackScroll = hashSignal("scroll", indexCodec);
export const searchText = hashSignal("find", textCodec);
export const searchesArguments = hashSignal("arguments", flagCodec);
export const hidesHitList = hashSignal("nolist", flagCodec);
export const showsAreaFlame = hashSignal("flame", flagCodec);
export const showsDataflow = hashSignal("dataflow", flagCodec);

/** A slice that the timeline should move to, once it knows where the slice is. */
export const sliceToShow = signal<number | null>(null);

/** Null opens the newest one. */
export function openProfile(id: string | null): void {
  if (id === profileId.value) return;
  batch(() => {
    profileId.value = id;
    const selections = [selectedSliceId, sliceToShow, selectedArea];
    const view = [timeWindow, marks, trackArrangement, trackScroll];
    for (const state of [...selections, ...view]) state.value = null;
  });
}

/** Opens the timeline with the slice selected and in view. */
export function showSlice(id: number, profile = profileId.value): void {
  batch(() => {
    openProfile(profile);
    tabId.value = "timeline";
    selectedSliceId.value = id;
    selectedArea.value = null;
    sliceToShow.value = id;
  });
}

/** Opens the timeline zoomed to the range. */
export function showTimeRange(range: TimeRange, profile = profileId.value): void {
  batch(() => {
    openProfile(profile);
    tabId.value = "timeline";
    timeWindow.value = padded(range, 0.02);
  });
}

/** Opens the timeline with a search for the slices that have exactly this name. */
export function findNamed(name: string): void {
  batch(() => {
    tabId.value = "timeline";
    // A start this long is as good as the whole, and keeps the link short.
    searchText.value = name.length > MAX_FOUND_NAME ? name.slice(0, MAX_FOUND_NAME) : `"${name}"`;
    searchesArguments.value = null;
  });
}
