import { batch } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../api/client";
import type { Flow, SliceDetails } from "../../api/types";
import { useRequest } from "../../api/useRequest";
import {
  selectedArea,
  selectedSliceId,
  showSlice,
  sliceToShow,
  trackArrangement,
  trackScroll,
} from "../../state/navigation";
import type { Area } from "../../viewer/area";
import type { Selection } from "../../viewer/paint/selection";
import { rangeOf } from "../../viewer/timeRange";
import type { Viewport } from "../../viewer/viewport";

/** More arrows than this from an operator to its kernels would hide the slices. */
const MAX_LAUNCH_ARROWS = 32;
/** A held key repeats faster than a far server answers. */
const MAX_WAITING_MOVES = 3;

/** Says where to go from the selected slice. Null or undefined stays there. */
export type Move = (from: number | null) => Promise<number | null | undefined>;

/** The selected slice or area, and the ways to change it. */
export function useSelection(profile: string, viewport: Viewport) {
  const id = selectedSliceId.value;
  const details = useRequest("slice", id === null ? null : { profile, id });
  const slice = details.data;
  // Set at once by a click, and again, with its flows, when the details arrive.
  const [drawn, setDrawn] = useState<Selection | null>(null);
  useLayoutEffect(() => {
    // A link may have been made after scrolling or folding its slice away.
    const staysPut = trackScroll.peek() !== null || trackArrangement.peek() !== null;
    setDrawn((clicked) => {
      if (slice) return { ...withArrows(slice), staysPut };
      return clicked?.id === id ? clicked : null;
    });
  }, [slice, id]);

  const toShow = sliceToShow.value;
  useLayoutEffect(() => {
    if (slice?.id !== toShow) return;
    sliceToShow.value = null;
    viewport.reveal(rangeOf(slice));
    setDrawn(withArrows(slice));
  }, [slice, toShow, viewport]);

  /** The slices that links were followed from, the latest last. */
  const [trail, setTrail] = useState<number[]>([]);
  const [error, setError] = useState<string | null>(null);
  const moves = useRef({ last: Promise.resolve(), waiting: 0, isMounted: true });
  useLayoutEffect(
    () => () => {
      moves.current.isMounted = false;
    },
    [],
  );

  const select = (clicked: Selection | null, area: Area | null = null) => {
    batch(() => {
      selectedArea.value = area;
      selectedSliceId.value = clicked?.id ?? null;
    });
    setTrail([]);
    if (clicked?.id !== id) setDrawn(clicked);
  };

  const follow = (to: number) => {
    const from = selectedSliceId.peek();
    if (from !== null && from !== to) setTrail((before) => [...before, from]);
    showSlice(to);
  };

  const back = () => {
    if (trail.length > 0) showSlice(trail[trail.length - 1]);
    setTrail(trail.slice(0, -1));
  };

  /** Moves take turns, so that each of several quick key presses starts where the last ended. */
  const move = (find: Move, go: (to: number) => void = showSlice) => {
    const queue = moves.current;
    if (queue.waiting >= MAX_WAITING_MOVES) return;
    queue.waiting++;
    queue.last = queue.last
      .then(() => find(selectedSliceId.peek()))
      .then((to) => {
        if (typeof to === "number" && queue.isMounted) go(to);
        setError(null);
      })
      .catch((failure) => setError(errorMessage(failure)))
      .finally(() => queue.waiting--);
  };

  const area = selectedArea.value;
  const range = area ?? (drawn && rangeOf(drawn));
  const focus = () => {
    if (range) viewport.focus(range);
    if (drawn) setDrawn({ ...drawn, staysPut: false }); // A new object makes the viewer scroll.
  };
  return { id, details, drawn, area, range, trail, error, select, follow, back, move, focus };
}

export type TimelineSelection = ReturnType<typeof useSelection>;

/** The slice's own flows, and those to the kernels that slices inside it launched. */
export function linksOf({ flows, launched }: SliceDetails): Flow[] {
  const linked = new Set(flows.map(({ id }) => id));
  const further = launched.slices.filter(({ id }) => !linked.has(id));
  return [
    ...flows,
    ...further.map((each): Flow => ({ ...each, direction: "out", kind: "launch" })),
  ];
}

function withArrows(slice: SliceDetails): Selection {
  return {
    ...slice,
    flows: slice.launched.count > MAX_LAUNCH_ARROWS ? slice.flows : linksOf(slice),
  };
}
