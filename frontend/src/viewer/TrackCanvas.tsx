import "./TrackCanvas.css";
import { type Signal, useComputed, useSignal, useSignalEffect } from "@preact/signals";
import { useMemo, useState } from "preact/hooks";
import type { Step } from "../api/types";
import { Canvas, type Surface } from "../ui/Canvas";
import { canvasTheme } from "../ui/canvasTheme";
import { localPoint, trackDrag } from "../ui/drag";
import { clamp } from "../ui/numbers";
import type { Area } from "./area";
import type { Hover } from "./HitTooltip";
import { hitAt, type SliceHit } from "./hitTest";
import { type Layout, type Row, tracksIn } from "./layout";
import { paintArea } from "./paint/area";
import { paintCounters } from "./paint/counters";
import { paintFaults } from "./paint/faults";
import { paintGuides } from "./paint/guides";
import type { Scene } from "./paint/scene";
import { paintOutline, paintSelection, type Selection } from "./paint/selection";
import { SlicePainter } from "./paint/slices";
import { Colouring, type ColourOptions } from "./palette";
import { type Band, Sight } from "./sight";
import { rangeOf, shifted, span, TimeScale } from "./timeRange";
import type { useTrackScroll } from "./useTrackScroll";
import type { Viewport } from "./viewport";
import { handleWheel } from "./wheel";
import type { Layers, WindowCache } from "./windowCache";

/** Rows this many pixels above and below the view are fetched with it, ready for a scroll. */
const NEARBY = 200;
const NO_NAMES = new Set<number>();

/** The props that a viewer passes on to its canvas. */
export interface TrackCanvasOptions extends ColourOptions {
  viewport: Viewport;
  /** Outlined, with arrows for its flows. Each new object is scrolled into view. */
  selection?: Selection | null;
  /** Gets null for a click on nothing. */
  onSelect?(slice: SliceHit | null): void;
  area?: Area | null;
  /** Where given, a drag selects an area, and it takes Shift or a finger to pan. */
  onArea?(area: Area): void;
  /** Called after each frame in which nothing was missing. */
  onPainted?(): void;
  /** Draws on top of the slices. */
  paintOverlay?(scene: Scene): void;
}

interface TrackCanvasProps extends TrackCanvasOptions {
  offsetUs: number;
  endUs: number;
  steps: Step[];
  layout: Layout;
  layers: Layers;
  scroll: ReturnType<typeof useTrackScroll>;
  hover: Signal<Hover | null>;
}

type Point = ReturnType<typeof localPoint>;

/** Paints the rows in view, and turns the pointer into pans, hovers and selections. */
export function TrackCanvas(props: TrackCanvasProps) {
  const { viewport, offsetUs, layout, layers, scroll, hover, colourOf, litNames } = props;
  const [slices] = useState(() => new SlicePainter());
  const theme = canvasTheme.value;
  const colourings = useMemo(
    () => ({
      usual: new Colouring(theme, { colourOf, litNames }),
      dimmed: new Colouring(theme, { colourOf, litNames: NO_NAMES }),
    }),
    [theme, colourOf, litNames],
  );
  const draggedArea = useSignal<Area | null>(null);
  // Only a change of slice repaints, not every move of the pointer within one.
  const hoveredId = useComputed(() =>
    hover.value?.hit.type === "slice" ? hover.value.hit.id : null,
  );
  const scaleFor = (width: number) => new TimeScale(shifted(viewport.range, offsetUs), width);
  const currentSight = () => new Sight(layout, scroll.top.value, scroll.height.value);

  useSignalEffect(() => {
    // What was under the pointer has moved away.
    viewport.range;
    scroll.top.value;
    hover.value = null;
  });

  const paintBand = (whole: Scene, { top, bottom, rows }: Band) => {
    if (rows.length === 0) return;
    const scene = { ...whole, rows };
    const { context } = scene;
    context.save();
    context.beginPath();
    context.rect(0, top, scene.width, bottom - top);
    context.clip();
    paintGuides(scene, props.steps, offsetUs);
    paintCounters(scene, props.endUs);
    slices.paint(scene, layers.hits ? colourings.dimmed : colourings.usual);
    if (layers.hits) slices.paint({ ...scene, cache: layers.hits }, colourings.usual, true);
    if (layers.faults) paintFaults({ ...scene, cache: layers.faults });
    context.restore();
  };

  const paint = (surface: Surface) => {
    const scrollTop = surface.snap(scroll.top.value);
    const scale = scaleFor(surface.width);
    const sight = new Sight(layout, scrollTop, surface.height);
    const { rows, body } = sight;
    const nearby = [
      ...sight.pinned.rows,
      ...layout.between(Math.max(body.top - NEARBY, sight.inset), body.bottom + NEARBY),
    ];
    const isFilled = (cache: WindowCache | undefined, wanted: (row: Row) => boolean) => {
      cache?.revision.value;
      return cache?.ensure(rows.filter(wanted), nearby.filter(wanted), scale) ?? true;
    };
    const filled = [
      isFilled(layers.all, () => true),
      ...[layers.faults, layers.hits].map((each) => isFilled(each, (row) => row.type === "track")),
    ];
    const scene: Scene = { ...surface, scale, layout, sight, rows, scrollTop, cache: layers.all };

    surface.context.translate(0, -scrollTop);
    paintBand(scene, body);
    paintBand(scene, sight.pinned);
    const hovered = hoveredId.value === null ? null : hover.peek()?.hit;
    if (hovered?.type === "slice") paintOutline(scene, hovered, theme.muted, 1);
    if (props.selection) paintSelection(scene, props.selection);
    props.paintOverlay?.(scene);
    const area = draggedArea.value ?? props.area;
    if (area) paintArea(scene, area);
    if (filled.every(Boolean)) props.onPainted?.();
  };

  const hitUnder = ({ x, y, width }: Point) => {
    const row = currentSight().rowAt(y + scroll.top.value);
    const hit = row ? hitAt(layers, row, scaleFor(width), x, y + scroll.top.value) : null;
    return hit?.type === "counter" && scaleFor(width).time(x) > props.endUs ? null : hit;
  };

  const panFrom = (point: Point) => {
    const { range } = viewport;
    const top = scroll.top.value;
    return (dx: number, dy: number) => {
      viewport.set(shifted(range, (-dx * span(range)) / point.width));
      scroll.scrollTo(top - dy);
    };
  };

  // The corner is kept as a time and a place in the layout, since keys and the wheel still work.
  const selectFrom = (point: Point) => {
    const time = scaleFor(point.width).time(point.x);
    const isPinned = point.y < currentSight().inset;
    const pressedTop = scroll.top.value;
    return (dx: number, dy: number) => {
      const times = [time, scaleFor(point.width).time(clamp(point.x + dx, 0, point.width))];
      const top = scroll.top.value;
      const ys = [point.y + (isPinned ? top : pressedTop), Math.max(point.y + dy, 0) + top];
      const rows = currentSight().between(Math.min(...ys), Math.max(...ys));
      const tracks = rows.flatMap(tracksIn).map(({ id }) => id);
      draggedArea.value = { start: Math.min(...times), end: Math.max(...times), tracks };
    };
  };

  const press = (event: PointerEvent) => {
    const point = localPoint(event);
    const selects = props.onArea && !event.shiftKey && event.pointerType !== "touch";
    trackDrag(event, {
      onMove: selects ? selectFrom(point) : panFrom(point),
      onClick: () => {
        const hit = hitUnder(point);
        props.onSelect?.(hit?.type === "slice" ? hit : null);
      },
      onEnd: () => {
        const area = draggedArea.value;
        if (area && span(area) > 0 && area.tracks.length > 0) props.onArea?.(area);
        draggedArea.value = null;
      },
    });
  };

  const move = (event: PointerEvent) => {
    const point = localPoint(event);
    const hit = event.buttons ? null : hitUnder(point);
    viewport.anchor = point.x / point.width;
    hover.value = hit && { hit, at: { clientX: event.clientX, clientY: event.clientY } };
  };

  return (
    <div
      class="track-canvas"
      role="img"
      aria-label="Slices over time"
      data-over-slice={useComputed(() => hoveredId.value !== null)}
      data-selecting={useComputed(() => draggedArea.value !== null)}
      onPointerDown={press}
      onPointerMove={move}
      onPointerLeave={() => {
        viewport.anchor = 0.5;
        hover.value = null;
      }}
      onDblClick={(event) => {
        const hit = hitUnder(localPoint(event));
        if (hit?.type === "slice") viewport.focus(shifted(rangeOf(hit), -offsetUs));
      }}
      onWheel={(event) =>
        handleWheel(event, viewport, { scrolls: layout.height > scroll.height.value })
      }
    >
      <Canvas paint={paint} />
    </div>
  );
}
