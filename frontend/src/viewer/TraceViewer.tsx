import "./TraceViewer.css";
import { type Signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { errorMessage } from "../api/client";
import type { Overview, SearchQuery, Step, Track } from "../api/types";
import { Banner } from "../ui/Banner";
import { Button } from "../ui/Button";
import { type Arrangement, AS_RECORDED, toggled, uncovering, withFold } from "./arrangement";
import { HitTooltip, type Hover } from "./HitTooltip";
import { HEADER_HEIGHT, Layout, type ProcessRow, type Row, type TrackRow } from "./layout";
import type { Selection } from "./paint/selection";
import { Ruler } from "./Ruler";
import { Sight } from "./sight";
import { TrackCanvas, type TrackCanvasOptions } from "./TrackCanvas";
import { TrackNames } from "./TrackNames";
import { padded, shifted, span } from "./timeRange";
import { trackExtent } from "./trackExtent";
import { useTrackScroll } from "./useTrackScroll";
import { useWindowCache } from "./useWindowCache";
import { ViewerControls } from "./ViewerControls";

const NO_STEPS: Step[] = [];

export interface TraceViewerProps extends TrackCanvasOptions {
  /** The profile's id. Give the viewer a new `key` when the profile or its version changes. */
  profile: string;
  overview: Overview;
  /** The profile's time that is drawn at the viewport's zero. */
  offsetUs?: number;
  /** Gets the reason why slices cannot be fetched, and null while they can. */
  onError?(message: string | null): void;
  /** Its hits stand out, and all other slices are dimmed. */
  search?: SearchQuery | null;
  /** For an owner that keeps the arrangement. Tracks can then also be pinned and hidden. */
  arranged?: { arrangement: Arrangement; layout: Layout; arrange(next: Arrangement): void };
  /** For an owner that keeps the scroll position. Null is the top. */
  scrollTop?: Signal<number | null>;
  onRulerClick?(us: number): void;
}

/** The ruler and tracks of one profile. It keeps no global state, so a page may hold several. */
export function TraceViewer({
  profile,
  overview,
  offsetUs = 0,
  onError,
  search = null,
  arranged,
  scrollTop,
  onRulerClick,
  ...options
}: TraceViewerProps) {
  const { viewport, selection } = options;
  const [own, setOwn] = useState(AS_RECORDED);
  const { arrangement, arrange } = arranged ?? { arrangement: own, arrange: setOwn };
  const layout = useMemo(
    () => arranged?.layout ?? new Layout(overview, own),
    [arranged?.layout, overview, own],
  );
  const scroll = useTrackScroll(scrollTop);
  const hover = useSignal<Hover | null>(null);
  const steps = overview.has_step_markers ? overview.steps : NO_STEPS;
  const inset = () => new Sight(layout, 0, scroll.element.current?.clientHeight ?? 0).inset;

  const all = useWindowCache(profile, null);
  const faults = useWindowCache(profile, { faults: true });
  const hits = useWindowCache(profile, search);
  const layers = {
    all,
    faults: overview.fault_times_us.length > 0 ? faults : undefined,
    hits: search ? hits : undefined,
  };
  const failed = [all, faults, hits].filter((cache) => cache.error.value !== null);
  const error = failed.at(0)?.error.value ?? null;
  useLayoutEffect(() => onError?.(error), [error, onError]);

  const revealed = useRef<Selection | null | undefined>(undefined);
  useLayoutEffect(() => {
    if (selection === revealed.current) return;
    const track = selection && !selection.staysPut && overview.tracks[selection.track];
    // Unfolding renders again, and only then is there a place to scroll to.
    if (track && !layout.isOpen(track.id)) return arrange(uncovering(arrangement, overview, track));
    revealed.current = selection;
    const box = track && layout.laneBox(selection);
    if (box) scroll.bringIntoView(box, inset());
  });

  const toggle = (row: ProcessRow | TrackRow) => {
    arrange(withFold(arrangement, row.key, !row.folded));
    // A header or name that is held in sight would otherwise leave the view as its rows vanish.
    const top = row.top - inset() - (row.type === "process" ? 0 : HEADER_HEIGHT);
    if (top < scroll.top.value && !arrangement.pinned.includes(row.key)) scroll.scrollTo(top);
  };
  const move = (list: "pinned" | "hidden") => (row: Row) => {
    const pinned = arrangement.pinned.filter((key) => key !== row.key);
    arrange({ ...arrangement, pinned, [list]: toggled(arrangement[list], row.key) });
    scroll.element.current?.focus(); // The button that had the focus goes with its row.
  };

  const zoomTo = async (track: Track) => {
    try {
      const extent = await trackExtent(profile, track);
      if (!extent) return;
      const range = shifted(extent, -offsetUs);
      if (span(range) > 0) viewport.flyTo(padded(range, 0.02));
      else viewport.focus(range);
    } catch (failure) {
      all.error.value = errorMessage(failure);
    }
  };

  const controls = (
    <ViewerControls
      viewport={viewport}
      allFolded={arrangement.allFolded}
      onFoldAll={(allFolded) => arrange({ ...arrangement, allFolded, folds: new Map() })}
    />
  );
  return (
    <section class="trace-viewer" aria-label="Trace">
      <Ruler {...{ viewport, offsetUs, steps }} heading={controls} onClick={onRulerClick} />
      {error !== null && (
        <Banner severity="error" message={error}>
          <Button onClick={() => failed.map((cache) => cache.retry())}>Try again</Button>
        </Banner>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow and page keys work in it */}
      <section ref={scroll.element} class="track-scroller" aria-label="Tracks" tabIndex={0}>
        <div style={{ height: `${layout.height}px`, minHeight: "100%" }}>
          <div class="track-frame">
            <TrackCanvas
              {...options}
              {...{ offsetUs, steps, layout, layers, scroll, hover }}
              endUs={overview.duration_us}
            />
            <TrackNames
              layout={layout}
              scrollTop={scroll.top}
              height={scroll.height}
              onToggle={toggle}
              onZoomTo={zoomTo}
              onPin={arranged && move("pinned")}
              onHide={arranged && move("hidden")}
            />
            {layout.rows.length === 0 && (
              <p class="no-tracks muted" role="status">
                {arrangement.filter ? "No track matches the filter" : "All tracks are hidden"}
              </p>
            )}
          </div>
        </div>
      </section>
      <HitTooltip hover={hover} />
    </section>
  );
}
