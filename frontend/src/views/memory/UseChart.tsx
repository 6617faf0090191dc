import { useState } from "preact/hooks";
import type { CounterColumns } from "../../api/types";
import { Canvas, type Surface } from "../../ui/Canvas";
import { localPoint, trackDrag } from "../../ui/drag";
import { formatBytes, formatCountOf, formatTime } from "../../ui/format";
import { type PointerPosition, Tooltip } from "../../ui/Tooltip";
import { shifted, span, TimeScale } from "../../viewer/timeRange";
import type { Viewport } from "../../viewer/viewport";
import { handleWheel } from "../../viewer/wheel";
import { formatGrowth } from "./GrowthTable";
import { paintUse, type Use } from "./paintUse";
import { rowAt } from "./samples";

interface UseChartProps extends Omit<Use, "samples" | "scale"> {
  viewport: Viewport;
  /** Reads the viewport, so a painter that calls it follows the window. */
  samples(): CounterColumns | undefined;
  /** Whether the wheel has other charts to scroll to. */
  scrolls: boolean;
  /** Null is the peak. */
  onChoose(atUs: number | null): void;
}

// A click this near the peak means the peak.
const SNAP_PIXELS = 4;

export function UseChart({ viewport, samples, scrolls, onChoose, ...use }: UseChartProps) {
  const { allocator, marks } = use;
  const [hover, setHover] = useState<(PointerPosition & { us: number; bytes: number }) | null>(
    null,
  );

  const paint = (surface: Surface) => {
    const scale = new TimeScale(viewport.range, surface.width);
    const columns = samples();
    if (columns) paintUse(surface, { ...use, samples: columns, scale });
  };
  const timeAt = (event: PointerEvent) => {
    const { x, width } = localPoint(event);
    const scale = new TimeScale(viewport.range, width);
    return Math.abs(scale.x(allocator.peak_at_us) - x) <= SNAP_PIXELS ? null : scale.time(x);
  };
  const press = (event: PointerEvent) => {
    const { range } = viewport;
    const usPerPixel = span(range) / localPoint(event).width;
    const atUs = timeAt(event);
    trackDrag(event, {
      onMove: (dx) => viewport.set(shifted(range, -dx * usPerPixel)),
      onClick: () => onChoose(atUs),
    });
  };
  const move = (event: PointerEvent) => {
    const { x, width } = localPoint(event);
    viewport.anchor = x / width;
    const [columns, us] = [samples(), timeAt(event)];
    if (!columns || event.buttons) return setHover(null);
    const bytes =
      us === null
        ? allocator.peak_bytes
        : (columns.last[rowAt(columns, us)] ?? allocator.start_bytes);
    const { clientX, clientY } = event;
    setHover({ clientX, clientY, bytes, us: us ?? allocator.peak_at_us });
  };

  const peak = formatBytes(allocator.peak_bytes);
  const growth = allocator.growth_per_step_bytes;
  return (
    <div class="memory-chart" data-chosen={Boolean(marks)}>
      <button type="button" aria-pressed={Boolean(marks)} onClick={() => onChoose(null)}>
        <strong class="ellipsis" title={allocator.allocator}>
          {allocator.allocator}
        </strong>
        <span class={marks ? "memory-peak" : "muted"}>
          {peak} <small class="muted">peak</small>
        </span>
        {marks && <span class="muted">{formatCountOf(allocator.allocations, "allocation")}</span>}
        {marks && allocator.keeps_growing && growth !== null && (
          <span class="memory-growing">{formatGrowth(growth)} a step</span>
        )}
      </button>
      <div
        class="memory-plot"
        role="img"
        aria-label={`Memory in use on ${allocator.allocator}, peaking at ${peak}`}
        onPointerDown={press}
        onPointerMove={move}
        onPointerLeave={() => setHover(null)}
        onWheel={(event) => handleWheel(event, viewport, { scrolls })}
      >
        <Canvas paint={paint} />
      </div>
      {hover && (
        <Tooltip at={hover} title={`${formatBytes(hover.bytes)} in use`}>
          <span class="muted">
            at {formatTime(hover.us, span(viewport.range) / 1000)} · click to list it
          </span>
        </Tooltip>
      )}
    </div>
  );
}
