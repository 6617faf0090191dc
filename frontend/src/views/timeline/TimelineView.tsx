import { signal } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import {
  hidesHitList,
  marks,
  searchText,
  showsDataflow,
  timeWindow,
  trackArrangement,
  trackScroll,
} from "../../state/navigation";
import { usePageState } from "../../state/pageState";
import { Banner } from "../../ui/Banner";
import { BottomPanel } from "../../ui/BottomPanel";
import { formatDuration, formatTime } from "../../ui/format";
import { Message } from "../../ui/Message";
import { useShortcuts } from "../../ui/shortcuts";
import { type Arrangement, AS_RECORDED, formatArrangement } from "../../viewer/arrangement";
import { Layout, tracksIn } from "../../viewer/layout";
import { Minimap } from "../../viewer/Minimap";
import type { Scene } from "../../viewer/paint/scene";
import { TraceViewer } from "../../viewer/TraceViewer";
import { span } from "../../viewer/timeRange";
import { useViewportKeys } from "../../viewer/useViewportKeys";
import { Viewport } from "../../viewer/viewport";
import type { ViewProps } from "../registry";
import { AreaPanel } from "./AreaPanel";
import { ArrowCache } from "./dataflow";
import { HitList } from "./HitList";
import { MarkStrip } from "./MarkStrip";
import { markMoment, paintMarks, toggleMark } from "./marks";
import { SlicePanel } from "./SlicePanel";
import { StepStrip } from "./StepStrip";
import { Toolbar } from "./Toolbar";
import { useSearch } from "./useSearch";
import { type TimelineSelection, useSelection } from "./useSelection";
import { useSliceKeys } from "./useSliceKeys";

const panelHeight = signal(236);

export function TimelineView(props: ViewProps) {
  if (props.overview.slices > 0 || props.overview.counters.length > 0)
    return <Timeline {...props} />;
  return (
    <Message state="empty" title="This profile holds no events">
      <p class="muted">
        Check that the program does its work between the profiler's start and stop.
      </p>
    </Message>
  );
}

function arrange(next: Arrangement): void {
  trackArrangement.value = formatArrangement(next) ? next : null;
}

function Timeline({ profile: { id: profile }, overview }: ViewProps) {
  const viewport = useMemo(
    () => new Viewport({ start: 0, end: overview.duration_us }, timeWindow),
    [overview],
  );
  const arrangement = trackArrangement.value ?? AS_RECORDED;
  const layout = useMemo(() => new Layout(overview, arrangement), [overview, arrangement]);
  const [painted, setPainted] = useState(false);
  const [error, setError] = useState<string | null>(null);
  usePageState(error !== null ? "error" : painted ? "ready" : "loading");

  const selection = useSelection(profile, viewport);
  const search = useSearch(profile, viewport, selection);
  const [arrows] = useState(() => new ArrowCache(profile));
  const { area, range, select, focus } = selection;

  useViewportKeys(viewport);
  useSliceKeys({ profile, overview, layout, viewport, selection });
  useShortcuts({
    f: focus,
    escape: () => {
      if (selection.id === null && !area) searchText.value = null;
      select(null);
    },
    r: () => {
      const { start, end } = range && span(range) > 0 ? range : viewport.range;
      select(null, { start, end, tracks: layout.rows.flatMap(tracksIn).map(({ id }) => id) });
    },
    m: ({ shiftKey }) => {
      if (shiftKey) marks.value = null;
      else if (range) toggleMark(range);
      else markMoment(viewport.range.start + span(viewport.range) * viewport.anchor);
    },
  });

  const paintOverlay = (scene: Scene) => {
    if (showsDataflow.value && overview.data_flows > 0) arrows.paint(scene);
    paintMarks(scene);
  };
  const page = search.page?.count ? search.page : undefined;
  const listsHits = page && !hidesHitList.value;
  const warning = selection.error ?? search.error ?? arrows.error.value;
  return (
    <>
      <Toolbar {...{ overview, arrangement, arrange, search, arrows }} />
      {warning && <Banner severity="warning" message={warning} />}
      {overview.has_step_markers && overview.steps.length > 0 && (
        <StepStrip steps={overview.steps} viewport={viewport} />
      )}
      <Minimap overview={overview} viewport={viewport} hitTimes={page?.times_us} />
      <MarkStrip viewport={viewport} />
      <TraceViewer
        {...{ profile, overview, viewport, area, paintOverlay }}
        arranged={{ arrangement, layout, arrange }}
        scrollTop={trackScroll}
        search={page && search.query}
        selection={selection.drawn}
        onSelect={select}
        onArea={(dragged) => select(null, dragged)}
        onRulerClick={markMoment}
        onPainted={() => setPainted(true)}
        onError={setError}
      />
      <p class="spoken" aria-live="polite">
        {announcement(selection, overview)}
      </p>
      {(listsHits || area || selection.id !== null) && (
        <BottomPanel label="Details" height={panelHeight}>
          <div class="panel-parts">
            {listsHits && <HitList page={page} overview={overview} selectedId={selection.id} />}
            {area ? (
              <AreaPanel
                {...{ profile, overview, area }}
                onFocus={focus}
                onClose={() => select(null)}
              />
            ) : (
              selection.id !== null && <SlicePanel selection={selection} overview={overview} />
            )}
          </div>
        </BottomPanel>
      )}
    </>
  );
}

function announcement({ area, details }: TimelineSelection, { tracks }: ViewProps["overview"]) {
  if (area) return `An area of ${formatDuration(span(area))} is selected`;
  if (!details.data) return "";
  const { label, duration_us, start_us, track } = details.data;
  return `${label}, ${formatDuration(duration_us)}, at ${formatTime(start_us, 1)} on ${tracks[track].name}`;
}
