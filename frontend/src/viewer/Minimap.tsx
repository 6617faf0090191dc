import type { Column, Overview } from "../api/types";
import { Canvas, type Surface } from "../ui/Canvas";
import { localPoint, trackDrag } from "../ui/drag";
import { formatDuration, formatTime } from "../ui/format";
import { clamp } from "../ui/numbers";
import { cssColour, FAULT_COLOUR } from "./palette";
import { Strip } from "./Strip";
import { shifted, span, type TimeRange, TimeScale } from "./timeRange";
import type { Viewport } from "./viewport";
import { handleWheel } from "./wheel";

const HEIGHT = 40;
const PADDING = 4;
/** How near the pointer must be to take hold of an edge of the window. */
const GRIP = 5;
const KEY_PANS: Record<string, number> = { ArrowLeft: -0.25, ArrowRight: 0.25 };
const CURSORS = { start: "ew-resize", end: "ew-resize", body: "grab", outside: "crosshair" };

interface MinimapProps {
  overview: Overview;
  viewport: Viewport;
  /** Where a search has hits. */
  hitTimes?: number[];
}

/** The whole profile's activity, with the viewport as a window that can be moved and resized. */
export function Minimap({ overview, viewport, hitTimes = [] }: MinimapProps) {
  const { range, home } = viewport;

  const partAt = (event: PointerEvent): keyof typeof CURSORS => {
    const { x, width } = localPoint(event);
    const scale = new TimeScale(home, width);
    const [left, right] = [scale.x(range.start), scale.x(range.end)];
    if (range === home || x < left - GRIP || x > right + GRIP) return "outside";
    if (right - left < 3 * GRIP) return "body";
    if (x < left + GRIP) return "start";
    return x > right - GRIP ? "end" : "body";
  };

  const drag = (event: PointerEvent) => {
    const { x, width } = localPoint(event);
    const scale = new TimeScale(home, width);
    const part = partAt(event);
    const pressed = scale.time(x);
    const fixed = { start: range.end, end: range.start, body: pressed, outside: pressed }[part];
    trackDrag(event, {
      onClick: () => viewport.set(shifted(range, pressed - (range.start + range.end) / 2)),
      onMove: (dx) => {
        const moved = scale.time(clamp(x + dx, 0, width));
        if (part === "body") viewport.set(shifted(range, moved - pressed));
        else viewport.set({ start: Math.min(fixed, moved), end: Math.max(fixed, moved) });
      },
    });
  };

  const whole = formatDuration(overview.duration_us);
  const heading = (
    <>
      <span class="caption">View</span>
      <span class="ellipsis">
        {range === home ? whole : `${formatDuration(span(range))} of ${whole}`}
      </span>
    </>
  );
  return (
    <Strip
      height={HEIGHT}
      heading={heading}
      role="slider"
      tabIndex={0}
      aria-label="Visible time"
      aria-valuemin={home.start}
      aria-valuemax={home.end}
      aria-valuenow={range.start}
      data-window={`${range.start} ${range.end}`}
      aria-valuetext={`${formatTime(range.start)} to ${formatTime(range.end)}`}
      onKeyDown={(event) => event.key in KEY_PANS && viewport.pan(KEY_PANS[event.key])}
      onPointerDown={drag}
      onPointerMove={(event) => {
        if (!event.buttons) event.currentTarget.style.cursor = CURSORS[partAt(event)];
      }}
      onDblClick={() => viewport.reset()}
      onWheel={(event) => handleWheel(event, viewport, { anchor: 0.5 })}
    >
      <Canvas
        paint={(surface) => {
          const scale = new TimeScale(home, surface.width);
          paintActivities(surface, overview, scale);
          if (range !== home) paintWindow(surface, scale, range);
          paintTimes(surface, scale, hitTimes, surface.theme.text, 3);
          paintTimes(surface, scale, overview.fault_times_us, cssColour(FAULT_COLOUR), 12);
        }}
      />
    </Strip>
  );
}

function paintTimes(
  { context, snap }: Surface,
  scale: TimeScale,
  times: number[],
  colour: string,
  height: number,
): void {
  context.fillStyle = colour;
  for (const us of times) context.fillRect(snap(scale.x(us)) - 1, 0, 2, height);
}

function paintActivities(surface: Surface, overview: Overview, scale: TimeScale) {
  const { context, theme, height } = surface;
  const bands = [
    { shares: overview.activity.device, colour: theme.device },
    { shares: overview.activity.host, colour: theme.accent },
  ].filter(({ shares }) => shares.length > 0);
  const bandHeight = (height - PADDING) / bands.length;
  const [left, right] = [scale.x(0), scale.x(overview.duration_us)];
  context.globalAlpha = 0.5;
  bands.forEach(({ shares, colour }, index) => {
    context.fillStyle = colour;
    const bottom = surface.snap((index + 1) * bandHeight + PADDING / 2);
    paintActivity(surface, shares, left, right, bottom, bandHeight - 2);
  });
  context.globalAlpha = 1;
}

/** Scaled to the busiest moment, since a mean over many idle threads is always small. */
function paintActivity(
  { context, snap }: Surface,
  shares: Column,
  left: number,
  right: number,
  bottom: number,
  height: number,
): void {
  const peak = Array.from(shares).reduce((a, b) => Math.max(a, b), 0);
  const edge = (index: number) => snap(left + ((right - left) * index) / shares.length);
  for (let index = 0; index < shares.length; index++) {
    if (shares[index] === 0) continue;
    const bar = snap(Math.max(1, (height * shares[index]) / peak));
    context.fillRect(edge(index), bottom - bar, edge(index + 1) - edge(index), bar);
  }
}

function paintWindow(
  { context, theme, width, height, snap }: Surface,
  scale: TimeScale,
  range: TimeRange,
) {
  const left = snap(clamp(scale.x(range.start), 0, width - 2));
  const right = snap(clamp(scale.x(range.end), left + 2, width));
  context.globalAlpha = 0.45;
  context.fillStyle = theme.surface;
  context.fillRect(0, 0, left, height);
  context.fillRect(right, 0, width - right, height);
  context.globalAlpha = 1;

  context.strokeStyle = theme.accent;
  context.fillStyle = theme.accent;
  context.beginPath();
  context.roundRect(left + 0.5, 1.5, right - left - 1, height - 3, 3);
  context.stroke();
  context.beginPath();
  for (const x of [left + 0.5, right - 0.5]) context.roundRect(x - 2, height / 2 - 7, 4, 14, 2);
  context.fill();
}
