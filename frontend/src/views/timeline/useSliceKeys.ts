import { request } from "../../api/client";
import type { Direction, Overview, SliceDetails } from "../../api/types";
import { trackScroll } from "../../state/navigation";
import { useShortcuts } from "../../ui/shortcuts";
import { HEADER_HEIGHT, type Layout, type TrackRow } from "../../viewer/layout";
import { contains, padded, rangeOf, span, type TimeRange } from "../../viewer/timeRange";
import type { Viewport } from "../../viewer/viewport";
import { linksOf, type TimelineSelection } from "./useSelection";

interface Timeline {
  profile: string;
  overview: Overview;
  layout: Layout;
  viewport: Viewport;
  selection: TimelineSelection;
}

/** The keys that lead from slice to slice, along flows, and from step to step. */
export function useSliceKeys({ profile, overview, layout, viewport, selection }: Timeline): void {
  const tracks = () => layout.rows.filter((row) => row.type === "track");
  const nearest = async (row: TrackRow | undefined, { start, end }: TimeRange) => {
    const params = row && { profile, track: row.track.id, start_us: start, end_us: end };
    return params && (await request("nearest", params)).slice?.id;
  };

  const beside = async (id: number | null, direction: Direction) => {
    if (id === null) {
      const top = (trackScroll.peek() ?? 0) + HEADER_HEIGHT;
      const first = tracks().find((row) => row.pinnedFrom || row.top + row.height > top);
      return nearest(first, viewport.range);
    }
    const { slice } = await request("neighbour", { profile, id, direction });
    if (slice || direction === "left" || direction === "right") return slice?.id;
    const from = await request("slice", { profile, id });
    const index = tracks().findIndex(({ track }) => track.id === from.track);
    const range = contains(rangeOf(from), viewport.range) ? viewport.range : rangeOf(from);
    return nearest(tracks()[index + (direction === "up" ? -1 : 1)], range);
  };
  const arrow = (direction: Direction) => (event: KeyboardEvent) => {
    // Lists, sliders and panels have their own use for these keys.
    const { target } = event;
    if (target instanceof Element && target.closest(OWN_ARROWS)) return;
    event.preventDefault();
    selection.move((id) => beside(id, direction));
  };

  const link = (choose: (slice: SliceDetails) => { id: number } | null | undefined) => () =>
    selection.move(
      async (id) => (id === null ? null : choose(await request("slice", { profile, id }))?.id),
      selection.follow,
    );
  const flow = (direction: "in" | "out") =>
    link((slice) => {
      const links = linksOf(slice).filter((each) => each.direction === direction);
      const cameFrom = links.find(({ id }) => id === selection.trail.at(-1));
      return cameFrom ?? links.find(({ kind }) => kind === "launch") ?? links.at(0);
    });

  const step = (by: 1 | -1) => () => {
    const steps = overview.has_step_markers ? overview.steps : [];
    const view = viewport.destination;
    const middle = (view.start + view.end) / 2;
    const index = steps.findLastIndex(({ start_us }) => start_us <= middle);
    // From further out, the first press picks the step in the middle.
    const isAtStep = index >= 0 && span(view) < 1.5 * steps[index].duration_us;
    const to = steps[view === viewport.home ? 0 : isAtStep ? index + by : Math.max(index, 0)];
    if (to) viewport.flyTo(padded(rangeOf(to), 0.02));
  };

  useShortcuts({
    arrowleft: arrow("left"),
    arrowright: arrow("right"),
    arrowup: arrow("up"),
    arrowdown: arrow("down"),
    "[": flow("in"),
    "]": flow("out"),
    l: link(({ origin }) => origin.launch),
    o: link(({ origin }) => origin.operator),
    p: link(({ origin }) => origin.python),
    backspace: selection.back,
    ",": step(-1),
    ".": step(1),
  });
}

const OWN_ARROWS = '[role="slider"], [role="tree"], [role="grid"], [popover], hr';
