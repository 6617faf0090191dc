import type { ComponentChildren } from "preact";
import type { Step } from "../api/types";
import { Canvas, type Surface } from "../ui/Canvas";
import { localPoint, trackDrag } from "../ui/drag";
import { formatDuration } from "../ui/format";
import { markedSteps } from "./paint/guides";
import { Strip } from "./Strip";
import { ticks } from "./ticks";
import { shifted, span, TimeScale } from "./timeRange";
import type { Viewport } from "./viewport";
import { handleWheel } from "./wheel";

const TICKS_HEIGHT = 22;
const STEPS_HEIGHT = 19;
const PADDING = 5;
const MIN_STEP_WIDTH = 4;
const MIN_LABELLED_WIDTH = 14;

interface RulerProps {
  viewport: Viewport;
  offsetUs: number;
  steps: Step[];
  heading: ComponentChildren;
  onClick?(us: number): void;
}

/** Times, and under them the steps in view. */
export function Ruler({ viewport, offsetUs, steps, heading, onClick }: RulerProps) {
  const paint = (surface: Surface) => {
    const { range } = viewport;
    paintTicks(surface, new TimeScale(range, surface.width));
    paintSteps(surface, new TimeScale(shifted(range, offsetUs), surface.width), steps);
  };
  const pan = (event: PointerEvent) => {
    const { range } = viewport;
    const { x, width } = localPoint(event);
    const usPerPixel = span(range) / width;
    trackDrag(event, {
      onMove: (dx) => viewport.set(shifted(range, -dx * usPerPixel)),
      onClick: () => onClick?.(range.start + x * usPerPixel + offsetUs),
    });
  };
  return (
    <Strip
      height={steps.length > 0 ? TICKS_HEIGHT + STEPS_HEIGHT : TICKS_HEIGHT + 8}
      heading={heading}
      role="img"
      aria-label="Time ruler"
      onPointerDown={pan}
      onWheel={(event) => handleWheel(event, viewport)}
    >
      <Canvas paint={paint} />
    </Strip>
  );
}

function paintTicks({ context, theme, width, height, snap }: Surface, scale: TimeScale): void {
  const { base, marks } = ticks(scale.range, width);
  const middle = TICKS_HEIGHT / 2 + 1;
  const baseEnd = base ? context.measureText(base).width + 2 * PADDING : 0;
  context.fillStyle = theme.text;
  context.fillText(base, PADDING, middle);
  for (const { us, label } of marks) {
    const x = snap(scale.x(us));
    if (x < baseEnd) continue;
    context.fillStyle = theme.border;
    context.fillRect(x, PADDING, 1, height);
    context.fillStyle = theme.muted;
    const fits = x + PADDING + context.measureText(label).width <= width;
    if (fits) context.fillText(label, x + PADDING, middle);
  }
}

function paintSteps(
  { context, theme, width, snap }: Surface,
  scale: TimeScale,
  steps: Step[],
): void {
  const height = STEPS_HEIGHT - 3;
  for (const { step, start_us, duration_us } of markedSteps(steps, scale, MIN_STEP_WIDTH)) {
    const left = snap(Math.max(scale.x(start_us), -PADDING));
    const right = snap(Math.min(scale.x(start_us + duration_us), width + PADDING)) - 1;
    context.fillStyle = theme.hover;
    context.beginPath();
    context.roundRect(left, TICKS_HEIGHT, right - left, height, 3);
    context.fill();
    if (right - left < MIN_LABELLED_WIDTH) continue;

    const textLeft = Math.max(left, 0) + PADDING;
    const forms = [`Step ${step} · ${formatDuration(duration_us)}`, `${step}`];
    const text = forms.find((form) => textLeft + context.measureText(form).width < right - 2);
    context.fillStyle = theme.text;
    context.fillText(text ?? "", textLeft, TICKS_HEIGHT + height / 2 + 0.5);
  }
}
